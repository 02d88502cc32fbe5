-- The command line of a tracking program: frames and points in, tracks and a picture out.
local frames = require "imaging.frames"
local iris = require "iris"
local points = require "imaging.points"
local progress = require "iris.text.progress"
local system = require "imaging.system"

local command = {}

---@class imaging.Scene a synthetic sequence of square frames
---@field side integer
---@field frames integer how many, by default
---@field points number[][]
---@field known fun(point: number[], t: integer): number[] where that point is in frame t
---@field paint fun(kernels: table, frame: iris.Dmem, t: integer, settings: table)

---Takes frame `t`, which is `slot` of a batch, and writes each point's x and y in that slot of
---`track`. Both count from 0. It writes nothing for frame 0. Returns one of its tasks.
---@alias imaging.Step fun(batch: iris.Dmem, slot: integer, t: integer, track: iris.Dmem):iris.Task?

---@class imaging.Program
---@field name string
---@field about string
---@field example string arguments, for --help
---@field most_points integer
---@field options table[] each a name, a default (a whole number or a pair), help, least and most
---@field source string
---@field kernels fun(settings: table): table<string, iris.Kernel>
---@field tracker fun(kernels, points, width, height, settings): imaging.Step
---@field scene imaging.Scene

local function whole_number(flag, least, most)
  return function(text)
    local number = points.number(text)
    if number and number % 1 == 0 and number >= least and number <= most then
      return math.floor(number)
    end
    return nil,
      ("--%s takes a whole number from %d to %.0f, not '%s'"):format(flag, least, most, text)
  end
end

local function pair(flag, least, most)
  return function(text)
    local x, y = text:match("^(.*),(.*)$")
    x, y = points.number(x or ""), points.number(y or "")
    if x and y and math.min(x, y) >= least and math.max(x, y) <= most then
      return { x, y }
    end
    return nil, ("--%s takes x,y, each from %d to %d, not '%s'"):format(flag, least, most, text)
  end
end

local function add_option(parser, name, default, help, least, most)
  local is_pair = type(default) == "table"
  local text = is_pair and table.concat(default, ",") or tostring(default)
  local option = parser:option("--" .. name, help, text):argname(is_pair and "<x,y>" or "<n>")
  option:convert((is_pair and pair or whole_number)(name, least, most))
end

---@param program imaging.Program
local function add_common_options(parser, program)
  parser:argument("input", "A .npy file or a video. Without it, a synthetic sequence."):args("?")
  parser:option("--points", "A CSV file of start points: x and y."):argname("<file>")
  parser
    :option("--point", "A start point.")
    :count("*")
    :argname("<x,y>")
    :convert(pair("point", 0, 1e6))
  parser:option("--tracks", "The CSV file, or -.", program.name .. ".csv"):argname("<file>")
  parser:option("--picture", "The PNG file to write.", program.name .. ".png"):argname("<file>")
  local frames_help = ("How many to take (default: all), or to make (%d)."):format(
    program.scene.frames
  )
  local count = parser:option("--frames", frames_help):argname("<n>")
  count:convert(whole_number("frames", 1, 2 ^ 31 - 1))
  parser
    :option("--on", "A device, kind or back end, such as cuda:0, gpu or openmp.")
    :argname("<device>")
end

---@param program imaging.Program
---@param argv string[]
---@return table settings
function command.parse(program, argv)
  local found, argparse = pcall(require, "argparse")
  if not found then
    system.fail("the rock argparse is missing: `luarocks install argparse`")
  end
  local epilog = "x is the column and y the row, in pixels from 0 at the top left. "
    .. "A value that starts with a minus sign needs =, as in --flag=-1,2.\n\n"
    .. ("Example:\n   lua scripts/%s.lua %s"):format(program.name, program.example)
  local parser = argparse(program.name .. ".lua", program.about, epilog):help_max_width(80)
  add_common_options(parser, program)
  for _, option in ipairs(program.options) do
    add_option(parser, (table.unpack or unpack)(option))
  end
  local settings = parser:parse(argv)
  settings.input = settings.input == "-" and "/dev/stdin" or settings.input
  settings.tracks = settings.tracks == "-" and "/dev/stdout" or settings.tracks
  return settings
end

local function check_outputs(settings)
  if not settings.picture:lower():find("%.png$") and not settings.picture:find("^/dev/") then
    system.fail("the picture is a PNG file, so %s should end in .png", settings.picture)
  end
  for _, output in ipairs { "tracks", "picture" } do
    for _, other in ipairs { "input", "points", output == "picture" and "tracks" or nil } do
      local path = settings[output]
      if path ~= "/dev/null" and settings[other] and system.is_same_file(path, settings[other]) then
        system.fail("cannot write the %s to %s: it is also the %s", output, path, other)
      end
    end
  end
end

local function start_points(program, settings)
  local starts = settings.points and points.read(settings.points) or {}
  for _, point in ipairs(settings.point) do
    starts[#starts + 1] = point
  end
  if #starts > program.most_points then
    system.fail("%d start points are over the limit of %d", #starts, program.most_points)
  elseif #starts == 0 and settings.input then
    system.fail("say where to start in %s, with --point x,y or --points file.csv", settings.input)
  end
  return starts[1] and starts or program.scene.points
end

---@param source imaging.Frames
local function check_inside(starts, source)
  for _, point in ipairs(starts) do
    local x, y = point[1], point[2]
    if x < -0.5 or y < -0.5 or x >= source.width - 0.5 or y >= source.height - 0.5 then
      local format = "the point x = %g, y = %g is outside the frames, which are %d wide and %d high"
      system.fail(format, x, y, source.width, source.height)
    end
  end
end

local LEAST_PREFETCH = 2 ^ 20 -- bytes; a smaller upload costs less than the events that hide it
local fetch ---@type iris.Kernel?

---An empty kernel makes a batch go to the device now, and not when the tracking reaches it.
local function prefetch(batch, on)
  fetch = fetch or iris.kernel "kernel void fetch(global const uchar *frames) {}"
  fetch:with { on = on, priority = 1 }(1, batch)
end

---Calls `visit` for each point in each frame. While one batch is tracked, the next is uploaded and
---the one before is reported.
---@param source imaging.Frames
---@param step imaging.Step
---@param starts number[][]
---@param visit fun(t: integer, point: integer, x: number, y: number)
---@param on? string|iris.Device where `step` runs; by default, where it last did
---@return integer frames, iris.Dmem last the last batch
function command.follow(source, step, starts, visit, on)
  local count, earlier, device = 0, nil, nil
  local function report(done)
    local values = done.track:totable()
    for entry = 0, #values / 2 - 1 do
      local t, point = done.first + math.floor(entry / #starts), entry % #starts + 1
      local x, y = values[2 * entry + 1], values[2 * entry + 2]
      visit(t, point, t == 0 and starts[point][1] or x, t == 0 and starts[point][2] or y)
    end
  end
  local batch = source.next()
  while batch do
    local length, coming, task = batch.shape[1], source.next(), nil
    local track = iris.dmem("float", { length, #starts, 2 })
    for slot = 0, length - 1 do
      task = step(batch, slot, count + slot, track)
    end
    if coming and #coming >= LEAST_PREFETCH and (on or device) then
      prefetch(coming, on or device)
    end
    track:flush()
    if earlier then
      report(earlier)
      device = earlier.task and earlier.task:device()
    end
    earlier, count = { first = count, batch = batch, track = track, task = task }, count + length
    progress.count("%d frames", count)
    batch = coming
  end
  local last = assert(earlier)
  report(last)
  return count, last.batch
end

---@param program imaging.Program
local function run(program, settings)
  check_outputs(settings)
  local scene, starts = program.scene, start_points(program, settings)
  local kernels = program.kernels(settings)
  local source = settings.input and frames.open(settings.input, settings.frames)
    or frames.synthetic(scene, settings.frames or scene.frames, kernels, settings)
  check_inside(starts, source)
  local step = program.tracker(kernels, starts, source.width, source.height, settings)
  local picture, count, worst = require "imaging.picture"(source.width, source.height), 0, 0
  if settings.tracks ~= "/dev/stdout" then
    progress.start "Following"
  end
  system.write(settings.tracks, function(put_text)
    system.write(settings.picture, function(put_picture)
      local last
      put_text("frame,point,x,y\n")
      count, last = command.follow(source, step, starts, function(t, point, x, y)
        put_text(("%d,%d,%.2f,%.2f\n"):format(t, point - 1, x, y))
        picture:extend(point, x, y)
        local known = starts == scene.points and scene.known(starts[point], t) or { x, y }
        worst = math.max(worst, math.sqrt((x - known[1]) ^ 2 + (y - known[2]) ^ 2))
      end, settings.on)
      put_picture(picture:render(last:bytes():sub(-source.width * source.height)))
    end)
  end)
  progress.stop()
  local check = starts == scene.points and (", within %.2f pixels of the known track"):format(worst)
  local summary = "Followed %d point(s) through %d frame(s)%s. Wrote %s and %s.\n"
  io.stderr:write(summary:format(#starts, count, check or "", settings.tracks, settings.picture))
end

---Runs `program` if the calling file is the script. One that requires it gets only its parts.
---@param program imaging.Program
function command.main(program)
  if debug.getinfo(2, "S").source ~= "@" .. arg[0] then
    return
  end
  local succeeded, problem = pcall(function()
    run(program, command.parse(program, arg))
  end)
  if not succeeded then
    progress.stop()
    io.stderr:write(program.name, ": ", (tostring(problem):gsub("^[^\n]-%.lua:%d+: ", "")), "\n")
    os.exit(1)
  end
end

return command

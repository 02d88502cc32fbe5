-- The public interface, as sets of names. Each has a `title`, the names that are `real`, those that
-- are `documented`, and the LuaLS `class` that declares them. Where the code cannot list its names,
-- the class stands for it.
local annotations = require "spec.docs.annotations"
local core = require "iris.core"
local hunter = require "iris.hunter"
local iris = require "iris"
local linalg = require "iris.linalg"
local markdown = require "spec.docs.markdown"
local mpi = require "iris.mpi"
local sdr = require "iris.sdr"
local tables = require "iris.kernel.tables"

local public = {}

-- Takes lists, and strings of words. A word that starts with "-" takes that name out.
local function names(...)
  local set = {}
  for _, part in ipairs { ... } do
    local words = type(part) == "table" and table.concat(part, " ") or part
    for sign, name in words:gmatch "(%-?)([%w_]+)" do
      set[name] = sign == "" or nil
    end
  end
  return tables.sorted_keys(set)
end

local function add(title, class, real, ...)
  public[#public + 1] = {
    title = title,
    class = class,
    real = names(real or annotations.fields(class)),
    documented = names(...),
    declared = names(annotations.fields(class)),
  }
end

---- What the code has ----

local function keys(...)
  local list = {}
  for _, map in ipairs { ... } do
    for key in pairs(map) do
      list[#list + 1] = type(key) == "string" and not key:find "^__" and key or nil
    end
  end
  return list
end

local UNKNOWN = { no_such_option = true }

-- A call that is given UNKNOWN says what it takes.
local function options(action, ...)
  local _, message = pcall(action, ...)
  return message:match "%(it takes (.*)%)"
    or message:match "%(the keys are (.*)%)"
    or error(message)
end

local function methods(object)
  return debug.getmetatable(object).__index
end

---- What the pages say ----

local function page(name)
  return markdown.prose("docs/" .. name .. ".md")
end

local function in_code(text, pattern)
  local list = {}
  for span in text:gmatch "`([^`]*)`" do
    for name in (" " .. span):gmatch(pattern) do
      list[#list + 1] = name
    end
  end
  return list
end

-- `owner.name` and `owner:name`
local function members(text, owner)
  return in_code(text, "[^%w_.]" .. owner .. "[.:]([%w_]+)")
end

-- What each piece of code starts with.
local function leading(text)
  return names(in_code(text:gsub("`([^`]*)`", "`@%1`"), "@:?([%a_][%w_]*)"))
end

local function column(text, heading, number)
  local list = {}
  for index, row in ipairs(markdown.rows(text, heading)) do
    list[index] = row[number or 1]
  end
  return leading(table.concat(list))
end

-- The words in the first braces after `start`.
local function braces(text, start)
  return text:match("{(.-)}", (assert(text:find(start, 1, true), start)))
end

---- iris ----

local function add_runtime(api)
  local init = options(iris.init, UNKNOWN)
  add("iris.init's options", "iris.InitOptions", init, column(api, "| Key | Variable"))
  iris.init { archs = "openmp" }
  add("iris", "iris", keys(iris), members(api, "iris"), "-hunter -linalg -mpi -sdr")
  add("a device", "iris.Device", nil, braces(api, "`iris.devices("))
  add("an absence", "iris.Absence", nil, braces(api, "`iris.absent("))
  local counts = api:match "`iris.stats%(%)` |([^\n]*)"
  add("iris.stats", "iris.Stats", keys(iris.stats()), leading(counts))
end

local function add_data(api)
  add("a DMEM", "iris.Dmem", names(keys(core.dmem_methods), "shape type"), members(api, "x"))
  local wrap = options(iris.wrap, nil, nil, nil, UNKNOWN)
  add("iris.wrap's options", "iris.WrapOptions", wrap, braces(api, "`iris.wrap("))
end

local function add_kernels(api)
  local kernel, manual = iris.kernel "kernel void k() {}", page "kernels"
  add("a kernel", "iris.Kernel", keys(core.kernel_methods), members(api, "k"))
  add(
    "iris.kernel's keys",
    "iris.KernelSpec",
    options(iris.kernel, UNKNOWN),
    column(manual, "| Key |")
  )
  local with = options(kernel.with, kernel, UNKNOWN)
  add("with's options", "iris.KernelOptions", with, column(api, "| Option |"))
end

local function add_tasks(api)
  local task, builder = iris.dmem("int", 1):fill(0), iris.task()
  add("a task", "iris.Task", keys(methods(task)), members(api, "t"))
  add(
    "iris.task",
    "iris.TaskBuilder",
    keys(methods(builder)),
    members(api, "t"),
    column(api, "| Method |")
  )
  add(
    "iris.task's options",
    "iris.TaskOptions",
    options(iris.task, UNKNOWN),
    braces(api, "`iris.task{")
  )
  local submit = options(builder.submit, builder, UNKNOWN)
  add("submit's options", "iris.SubmitOptions", submit, braces(api, "`:submit{"))
end

local function add_tiling(manual)
  local x = iris.dmem("int", 4)
  local tiling = iris.tiling(x, 2)
  add("a tiling", "iris.Tiling", keys(tiling, methods(tiling)), members(manual, "T"))
  local cutting = options(iris.tiling, x, 2, UNKNOWN)
  add("iris.tiling's options", "iris.TilingOptions", cutting, braces(manual, "`iris.tiling("))
  local walking = options(tiling.tiles, tiling, UNKNOWN)
  add("tiles' options", "iris.WalkOptions", walking, column(manual, "| Option |"))
end

local function add_graphs(manual)
  local graph = iris.graph(function() end)
  add("iris.graph", "iris.graph", keys(iris.graph), members(manual, "iris%.graph"))
  add("a graph", "iris.Graph", keys(core.graph_methods), members(manual, "g"))
  local passes = options(graph.optimize, graph, UNKNOWN)
  add("optimize's options", "iris.graph.Passes", passes, column(manual, "| Pass |"))
  local path = os.tmpname()
  graph:save(path)
  local loading = options(iris.graph.load, path, {}, UNKNOWN)
  os.remove(path)
  add("load's options", "iris.graph.LoadOptions", loading, braces(manual, "`iris.graph.load("))
end

local function add_policies(manual, api)
  add("iris.policy", "iris.policy", keys(iris.policy), members(manual, "iris%.policy"))
  local loading = options(iris.policy.load, "name", "file.lua", UNKNOWN)
  add("policy.load's options", "iris.PolicyFileOptions", loading, column(manual, "| Option |"))
  local defining = options(iris.policy.define, "name", function() end, UNKNOWN)
  add("define's options", "iris.PolicyOptions", defining, braces(api, "`iris.policy.define("))
  local parts = options(iris.policy.define, "name", UNKNOWN)
  add("a policy", "iris.policy.Definition", parts, column(manual, "| Function |"))
  add(
    "a policy's task",
    "iris.policy.Task",
    nil,
    column(manual, "| Task |"),
    members(manual:match "\n## Writing.*", "task"),
    "-task"
  )
  add("a policy's argument", "iris.policy.Argument", nil, column(manual, "| Argument |"))
  add("a policy's device", "iris.policy.Device", nil, column(manual, "| Device |"))
end

---- The other modules ----

local function add_linalg(manual)
  local common, x = column(manual, "| Option of all |"), iris.dmem("double", 1)
  add("iris.linalg", "iris.linalg", keys(linalg), column(manual, "| Call |"))
  for _, row in ipairs(markdown.rows(manual, "| Call |")) do
    local name, own = leading(row[1])[1], leading(row[3])
    local arguments = { x, x, x }
    arguments[select(2, row[1]:gsub(",", "")) + 2] = UNKNOWN
    local class = ("iris.linalg.%sOptions"):format(own[1] and name:gsub("^.", string.upper) or "")
    local real = options(linalg[name], arguments[1], arguments[2], arguments[3], arguments[4])
    add("linalg." .. name .. "'s options", class, real, own, common)
  end
end

local function add_mpi(manual)
  add("iris.mpi", "iris.mpi", keys(mpi), members(manual, "mpi"))
  local dealing = options(mpi.distribute, iris.dmem("int", 1), "block", UNKNOWN)
  add("distribute's options", "iris.mpi.Options", dealing, braces(manual, "`mpi.distribute("))
  local counts = manual:match "`mpi.stats%(%)` |([^\n]*)"
  add("mpi.stats", "iris.mpi.Stats", keys(mpi.stats()), leading(counts))
end

local function add_hunter(manual)
  local schedule
  local result = hunter.simulate({ costs = { { 1 } }, edges = {} }, {
    scheduler = function(given)
      schedule = given
      given:place(1, 1)
    end,
  })
  add("iris.hunter", "iris.hunter", keys(hunter), members(manual, "hunter"))
  local simulating, flags = options(hunter.simulate, {}, UNKNOWN), column(manual, "| Flag |", 2)
  add("simulate's options", "iris.hunter.Options", simulating, flags, "-result")
  local loading = options(hunter.load, {}, UNKNOWN)
  add("hunter.load's options", "iris.hunter.LoadOptions", loading, braces(manual, "`hunter.load("))
  local fields = names(keys(result, methods(result)), "network nodes")
  add(
    "a result",
    "iris.hunter.Result",
    fields,
    column(manual, "| Field |"),
    members(manual, "result")
  )
  local running = options(result.run, result, UNKNOWN)
  add("result:run's options", "iris.hunter.RunOptions", running, braces(manual, "`result:run{"))
  add(
    "a schedule",
    "iris.hunter.Schedule",
    keys(schedule, methods(schedule)),
    members(manual, "schedule")
  )
end

local function add_block(kind, ...)
  local class = annotations.options_of("iris.sdr", kind)
  add("sdr." .. kind .. "'s options", class, options(sdr[kind], UNKNOWN), "name on", ...)
end

local function add_blocks(manual)
  local kinds = {}
  for _, heading in ipairs { "| Source |", "| Sink |", "| Block | Options" } do
    for _, row in ipairs(markdown.rows(manual, heading)) do
      for _, kind in ipairs(leading(row[1])) do
        kinds[#kinds + 1] = kind
        add_block(kind, leading(row[2]))
      end
    end
  end
  add_block("block", column(manual, "| Key of `sdr.block` |"))
  add_block("compound", braces(manual, "`sdr.compound{"))
  add("iris.sdr", "iris.sdr", keys(sdr), kinds, members(manual, "sdr"))
end

local function add_taps(manual)
  add("sdr.taps", "iris.sdr.taps", keys(sdr.taps), column(manual, "| Designer |"))
  for _, row in ipairs(markdown.rows(manual, "| Designer |")) do
    for _, name in ipairs(leading(row[1])) do
      local class = annotations.options_of("iris.sdr.taps", name)
      local real, gain = options(sdr.taps[name], UNKNOWN), name == "hilbert" and "" or "gain"
      add("taps." .. name .. "'s options", class, real, leading(row[2]), gain)
    end
  end
end

local function add_flowgraphs(manual)
  local flow = sdr.flowgraph()
  add(
    "a flowgraph",
    "iris.sdr.Flowgraph",
    names(keys(methods(flow)), "-add -check -new"),
    members(manual, "flow")
  )
  local running = options(flow.run, flow, UNKNOWN)
  add("flow:run's options", "iris.sdr.RunOptions", running, column(manual, "| Option of `run` |"))
  add("a run's report", "iris.sdr.Report", nil, braces(manual, "The report is"))
end

local api = page "api"
add_runtime(api)
add_data(api)
add_kernels(api)
add_tasks(api)
add_tiling(page "tiling")
add_graphs(page "graphs")
add_policies(page "policies", api)
add_linalg(page "linalg")
add_mpi(page "mpi")
add_hunter(page "hunter")
add_blocks(page "sdr")
add_taps(page "sdr")
add_flowgraphs(page "sdr")
iris.finalize()

return public

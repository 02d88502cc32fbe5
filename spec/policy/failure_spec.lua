-- A policy's mistakes cost one task each.
local expect = require "spec.support.expect"
local files = require "spec.support.files"
local iris = require "iris"
local support = require "spec.policy.support"

local TEMPLATE = [[
local function spin() while true do end end
return function(task, devices, state)
  if task.name == "bad" then %s end
  state.task, state.arg = task, task:arg(1)
  return devices[#devices]
end]]

local STOPPED, TOO_LARGE = "(time_limit)", "it needs more than 1 MiB of memory"

-- Whether the stack or the memory runs out first depends on the Lua.
local DEEP = "policy 'p': "

local MISTAKES = {
  { 'error("no good")', "p.lua:3: no good" },
  { "error({})", "it raised a table value" },
  { "error()", "it raised a nil value" },
  { 'error(setmetatable({}, { __tostring = function() return "worded" end }))', "worded" },
  { "local function f() return 1 + f() end f()", DEEP },
  { "local function f() return 1 + coroutine.wrap(f)() end f()", DEEP },
  { 'local function f() return (("x"):gsub(".", f)) end f()', DEEP },
  { "coroutine.yield()", "yield" },

  { "while true do end", "p.lua:3: it was stopped after" },
  { "repeat until false", "p.lua:3: it was stopped after" },
  { "for _ = 1, math.huge do end", STOPPED },
  { "for _ in os.clock do end", STOPPED },
  { "local function f() return f() end f()", STOPPED },
  { "local function f(n) return n > 0 and f(n - 1) + f(n - 1) or 0 end f(60)", STOPPED },
  { "while true do pcall(spin) end", STOPPED },
  { "pcall(spin) return devices[1]", STOPPED },
  { "local function f() pcall(f) f() end f()", DEEP, loops = true },
  { "local function f() pcall(coroutine.wrap(f)) f() end f()", DEEP, loops = true },
  { "return pcall(spin)", STOPPED },
  { "while true do xpcall(spin, spin) end", STOPPED },
  { "while true do xpcall(error, spin) end", STOPPED },
  { "while true do coroutine.resume(coroutine.create(spin)) end", STOPPED },
  {
    "while true do pcall(coroutine.wrap(function() while true do pcall(spin) end end)) end",
    STOPPED,
  },
  { "error(setmetatable({}, { __tostring = spin }))", STOPPED },
  { "table.sort({ 1, 2, 3 }, spin)", STOPPED },

  { "local t = {} while true do t = { t } end", TOO_LARGE },
  { "local t = {} while true do t[#t + 1] = 1 end", TOO_LARGE },
  { 'local s = "x" while true do s = s .. s end', TOO_LARGE },
  { 'local _ = ("x"):rep(2 ^ 30)', TOO_LARGE },
  { "local t while true do pcall(function() while true do t = { t } end end) end", TOO_LARGE },

  { "os.exit(3)", "p.lua:3: a policy cannot use os.exit" },
  { 'os.execute("true")', "cannot use os.execute" },
  { "io.read()", "cannot use io.read" },
  { "for _ in io.lines() do end", "must give io.lines a path" },
  { "debug.sethook()", "sethook" },
  { "setmetatable({}, { __gc = spin })", "p.lua:3: a policy cannot use __gc" },
  { 'require "iris"', 'cannot require "iris"' },
  { 'require "ffi"', "'ffi' not found" },

  { "return", "a list of those, not nil" },
  { "return 1", "a list of those, not a number" },
  { "return {}", "not an empty list" },
  { "return task.meta.first", "chose openmp:0, which was not offered (the offer was openmp:1, o" },
  { "return { devices[1], task.meta.first }", "chose openmp:0, which was not offered" },
  { 'return "gpu"', 'chose "gpu", which was not offered' },

  { "return task.nmae", "p.lua:3: a task has no field 'nmae' (it has number, name," },
  { "return task:arg(1).size", "an argument has no field 'size'" },
  { "return devices[1].queue", "p.lua:3: a device has no field 'queue'" },
  { "task.seen = true", "cannot set 'seen' of a task" },
  { "devices[1].queued = 0", "cannot set 'queued' of a device" },
  { "task.missing_bytes(devices[1])", "with . instead of :" },
  { "task:missing_bytes(1)", "missing_bytes takes a device" },
  { "return state.task.name", "p.lua:3: a task or its argument was used after the call" },
  { "return state.arg.bytes", "was used after the call" },
  { "task.missing_bytes(state.task, devices[1])", "was used after the call" },
}

local PREFACES = { "" }

if _VERSION >= "Lua 5.4" then
  local closes = "local _ <close> = setmetatable({}, { __close = spin }) spin()"
  MISTAKES[#MISTAKES + 1] = { "coroutine.wrap(function() " .. closes .. " end)()", STOPPED }
  MISTAKES[#MISTAKES + 1] = { "::again:: goto again", STOPPED }
  MISTAKES[#MISTAKES + 1] = { 'load "while true do end"()', STOPPED }
  MISTAKES[#MISTAKES + 1] = { '_ENV["lo" .. "ad"] "while true do end"()', STOPPED }
  MISTAKES[#MISTAKES + 1] = { "local iris_ring = {} while true do end", STOPPED }
  -- From this version on, only a policy that can load code runs under the hook.
  PREFACES[2] = "local _ = load "
end

describe("a policy", function()
  local add, dir

  setup(function()
    support.restart_on_host()
    local first = iris.devices()[1]
    add = support.add_kernel():with { on = { "openmp:1", "openmp:2" }, meta = { first = first } }
    dir = files.temp_dir()
  end)

  teardown(function()
    iris.finalize()
    files.remove(dir)
  end)

  local function load_source(source, options)
    iris.policy.load("p", files.write(dir .. "/p.lua", source), options)
  end

  local function submit(name)
    return support.submit(add, { policy = "p", name = name })
  end

  local function fails_one_task(code, expected, loops)
    load_source(TEMPLATE:format(code), { time_limit = loops and 0.02 or 30, memory_limit = 2 ^ 20 })
    assert.equal("openmp:2", support.ran_on(submit("before")))
    local message = support.failure(submit("bad"))
    expect.contains(message, "task 'bad': kernel 'add': policy 'p': ")
    expect.contains(message, expected)
    assert.equal("openmp:2", support.ran_on(submit("after")))
  end

  for _, mistake in ipairs(MISTAKES) do
    local code, expected = mistake[1], mistake[2]
    local loops = expected:find("stopped") or expected == STOPPED or mistake.loops
    it("fails one task with: " .. code, function()
      for _, preface in ipairs(PREFACES) do
        fails_one_task(preface .. code, expected, loops)
      end
    end)
  end

  it("gets no further once it has caught an overrun", function()
    load_source(TEMPLATE:format("pcall(spin) state.went_on = true"), { time_limit = 0.02 })
    expect.contains(support.failure(submit("bad")), STOPPED)
    assert.is_nil(iris.policy.state("p").went_on)
  end)

  it("fails the task whose done raises", function()
    load_source [[return { select = function(_, devices) return devices end,
      done = function(task) assert(task.name ~= "bad", "unwelcome") end }]]
    expect.contains(support.failure(submit("bad")), "unwelcome")
    assert.matches("^openmp", support.ran_on(submit("good")))
  end)

  it("gets less time for each runaway in a row, and all of it again after an answer", function()
    load_source(TEMPLATE:format("spin()"), { time_limit = 0.2 })
    local first, second = submit("bad"), submit("bad")
    submit("good"):wait()
    expect.contains(support.failure(first), "after 0.2 s")
    expect.contains(support.failure(second), "after 0.1 s")
    expect.contains(support.failure(submit("bad")), "after 0.2 s")
  end)

  it("is not charged for its garbage", function()
    local source = [[
      local kept = {}
      for i = 1, 600 do kept[i] = ("x"):rep(1000) .. i end
      return function(_, devices)
        for i = 1, 5000 do kept[1] = ("y"):rep(1000) .. i end
        return devices[1]
      end]]
    load_source(source, { memory_limit = 2 ^ 20, time_limit = 30 })
    assert.equal("openmp:1", support.ran_on(submit()))
  end)

  it("that has filled its memory can be replaced", function()
    local options = { memory_limit = 2 ^ 20, time_limit = 30 }
    load_source(TEMPLATE:format("while true do state.hoard = { state.hoard } end"), options)
    expect.contains(support.failure(submit("bad")), TOO_LARGE)
    load_source("return function(_, devices) return { devices[1] } end", options)
    assert.equal("openmp:1", support.ran_on(submit()))
  end)

  it("poisons what its failed task would have written", function()
    load_source(TEMPLATE:format('error("no good")'))
    local x = iris.dmem("int", 1)
    add:with { policy = "p", name = "bad" }(1, x, 1)
    expect.contains(select(2, pcall(x.totable, x)), "no good")
    assert.is_false(pcall(iris.synchronize))
  end)
end)

-- What happens to a process that has tasks. spec/api has the errors for waiting in a host task or
-- on a task that was never submitted, and spec/graph those for cycles in files.
local files = require "spec.support.files"
local iris = require "iris"
local json = require "iris.text.json"
local shell = require "spec.support.shell"
local support = require "spec.api.support"

local ABANDONED = "iris: the program ended before its tasks, which were abandoned\n"

local dir = files.temp_dir()
local library = dir .. "/process.so"

local PRELUDE = ([[
  local iris = require "iris"
  local LIBRARY = %q
  local function c(name) return assert(package.loadlib(LIBRARY, name)) end
  local function c_kernel(name)
    local version = { library = LIBRARY, symbol = name }
    return iris.kernel { openmp = version, signature = "void " .. name .. "(int *x)" }
  end
  local function increment()
    return iris.kernel "kernel void up(global int *x) { x[get_global_id(0)]++; }"
  end
  local function endless()
    return iris.kernel "kernel void spin(global volatile int *x) { while (*x >= 0) {} }"
  end
]]):format(library)

-- A hang ends with status 124.
local function run(script, env)
  env = env or {}
  env.IRIS_ARCHS, env.IRIS_THREADS = env.IRIS_ARCHS or "openmp", "2"
  return shell.run({ "timeout", "60", shell.interpreter, "-e", PRELUDE .. script }, { env = env })
end

local function output(script, env)
  local result = run(script, env)
  assert.same({ 0, "" }, { result.status, result.stderr })
  return result.stdout
end

local function count_tasks_named(name, trace)
  local count = 0
  for _, event in ipairs(json.decode(files.read(trace)).traceEvents) do
    count = count + (event.ph == "X" and event.name == name and 1 or 0)
  end
  return count
end

setup(function()
  shell.library("spec/faults/fixtures/process.c", library)
end)

teardown(function()
  iris.finalize()
  files.remove(dir)
end)

describe("a Lua error with tasks in flight", function()
  it("lets them finish, and leaves a whole trace", function()
    local env = { IRIS_TRACE = dir .. "/error.json", IRIS_ARCHS = "openmp:cuda" }
    local result = run(
      [[
      local x, up = iris.dmem("int", 1), increment()
      for i = 1, 100 do up:with { on = i % 2 == 0 and "openmp" or "cuda:0" }(1, x) end
      iris.host(function() io.write(x[1]) end, x)
      error "out of coffee"]],
      env
    )
    assert.same({ 1, "100" }, { result.status, result.stdout })
    assert.matches("out of coffee", result.stderr)
    assert.equal(100, count_tasks_named("up", env.IRIS_TRACE))
  end)
end)

describe("os.exit", function()
  it("says nothing if the tasks have finished", function()
    assert.equal(
      "1",
      output 'local x = iris.dmem("int", 1) increment()(1, x) io.write(x[1]) os.exit(0)'
    )
  end)

  local function exit_with_mapped_wrap(ending)
    local env = { MAPPED = files.write(dir .. "/mapped", "aaaa"), IRIS_ARCHS = "openmp:cuda" }
    env.IRIS_TRACE = dir .. "/mapped.json"
    local start = [[
      local x = iris.wrap(c "map_file"(), "int", 1)
      increment():with { on = "cuda:0" }(1, x):wait()
    ]]
    local result = run(start .. ending, env)
    assert.equal(0, result.status)
    assert.equal(1, count_tasks_named("up", env.IRIS_TRACE))
    return files.read(env.MAPPED), result.stderr
  end

  it("writes back what a finished task left on a device", function()
    assert.same({ "baaa", "" }, { exit_with_mapped_wrap "os.exit(0)" })
  end)

  for name, ending in pairs {
    ["an abandoned task would have written"] = "iris.host(print, iris.rw(x)) os.exit(0)",
    ["a host task leaves behind"] = "iris.host(function() os.exit(0) end):wait()",
    ["a host task closes Lua on"] = "iris.host(function() os.exit(0, true) end):wait()",
  } do
    it("tells of a wrap that " .. name, function()
      local _, complaint = exit_with_mapped_wrap(ending)
      assert.matches("borrowed memory was not wholly written back", complaint)
    end)
  end

  it("abandons a kernel that never ends, says so, and leaves whole files", function()
    local env = { IRIS_TRACE = "/dev/stdout", IRIS_RECORD = dir .. "/graph.json" }
    local result = run(
      [[
      local x = iris.dmem("int", 1)
      increment()(1, x):wait()
      local task = endless()(1, x)
      iris.host(print, x)
      while task:status() ~= "running" do iris.sleep(0.001) end
      os.exit(7)]],
      env
    )
    assert.same({ 7, ABANDONED }, { result.status, result.stderr })
    assert.equal(1, count_tasks_named("up", files.write(dir .. "/exit.json", result.stdout)))
    assert.matches("spin", files.read(env.IRIS_RECORD))
    assert.is_table(json.decode(files.read(env.IRIS_RECORD)))
  end)

  it("lets a library's call end before the library's exit handler, and starts no other", function()
    local result = run [[
      local x, slow = iris.dmem("int", 1), c_kernel "slow_call"
      for _ = 1, 1000 do slow(nil, x) end
      c "wait_until_inside"()
      os.exit(0)]]
    assert.same({ 0, ABANDONED }, { result.status, result.stderr })
  end)

  it("leaves no compiler running, and none of its files", function()
    local temporary, started = files.make_dir(dir .. "/tmp"), dir .. "/started"
    local compiler = files.write(dir .. "/cc", '#!/bin/sh\n: >"$STARTED"; sleep 0.2; exit 1\n')
    shell.output { "chmod", "+x", compiler }
    local result = run(
      [[
      increment()(1, iris.dmem("int", 1))
      while not io.open(os.getenv "STARTED") do iris.sleep(0.001) end
      os.exit(0)]],
      { TMPDIR = temporary, IRIS_CC = compiler, STARTED = started }
    )
    assert.same({ 0, {} }, { result.status, files.list(temporary) })
  end)

  it("ends cleanly while accelerators are fed", function()
    local result = run(
      [[
      local x, up = iris.dmem("int", 1000), increment()
      local kernels = { up:with { on = "cuda:0" }:prepare(), up:with { on = "opencl:0" }:prepare() }
      for i = 1, 2000 do kernels[i % 2 + 1](1000, x) end
      iris.host(print, x)
      os.exit(0)]],
      { IRIS_ARCHS = "cuda:opencl" }
    )
    assert.same({ 0, ABANDONED }, { result.status, result.stderr })
  end)
end)

describe("starting and ending the runtime", function()
  it("a thousand times leaves no thread, descriptor or memory behind", function()
    local env = { IRIS_TRACE = "/dev/null", IRIS_ARCHS = "openmp:cuda" }
    output(
      [[
      local function measure()
        collectgarbage()
        c "return_free_pages"()
        local file = io.open "/proc/self/status"
        local status = file:read "*a"
        file:close()
        local function field(name) return tonumber(status:match(name .. ":%s*(%d+)")) end
        return field "FDSize", field "Threads", field "VmRSS"
      end
      local function cycle(count)
        for i = 1, count do
          iris.init { policy = i % 100 == 0 and "scripts/policies/locality.lua" or nil }
          local x = iris.dmem("int", 2 ^ 14)
          x:fill(i)
          iris.host(function() assert(x[1] == i) end, x)
          local on = i % 2 == 0 and "openmp" or "cuda:0"
          if i % 25 == 0 then increment():with { on = on }(#x, x) end
          iris.finalize()
        end
        return measure()
      end
      local descriptors, threads, kibibytes = cycle(100)
      local later = { cycle(900) }
      assert(later[1] == descriptors and later[2] <= threads + 2, "descriptors or threads leak")
      assert(os.getenv "LD_PRELOAD" or later[3] < kibibytes + 4096, "memory leaks")]],
      env
    )
  end)
end)

describe("a forked child", function()
  it("gets an error for all that is its parent's", function()
    output [[
      local x, up = iris.dmem("int", 2), increment()
      local graph = iris.graph(function() up(1, x) end)
      iris.policy.define("first", function(_, devices) return devices[1] end)
      local task = c_kernel "add_after_gate"(nil, x)
      c "wait_until_inside"()
      if c "fork_process"() then
        for index, use in ipairs {
          iris.synchronize, iris.poll, iris.stats, increment,
          function() return x[1] end,
          function() x[1] = 1 end,
          function() x:totable() end,
          function() x:view { 1, 1 } end,
          function() x:free() end,
          function() up(1, x) end,
          function() up:prepare() end,
          function() task:wait() end,
          function() graph:run() end,
          function() iris.dmem("int", 1) end,
          function() iris.host(print) end,
          function() iris.policy.state "first" end,
          function() error(select(2, task:status())) end,
        } do
          local succeeded, message = pcall(use)
          assert(not succeeded and message:find "belongs to the parent", index)
        end
        return
      end
      assert(c "wait_for_child"() == 0)
      c "open_gate"()
      assert(x[1] == 1)]]
  end)

  for _, ending in ipairs { "return", "os.exit(0)", "iris.finalize() return" } do
    it("leaves its parent's tasks, files and watches alone with " .. ending, function()
      local env = { IRIS_TRACE = dir .. "/parent.json", IRIS_RECORD = dir .. "/whole.json" }
      env.POLICY = files.write(dir .. "/policy.lua", "return function(_, d) return d[1] end")
      os.remove(env.IRIS_RECORD)
      local script = [[
        local x, up = iris.dmem("int", 1), increment()
        iris.policy.load("mine", os.getenv "POLICY", { watch = true })
        for _ = 1, 50 do up(1, x) end
        iris.host(function() io.write "once" end, x)
        if c "fork_process"() then %s end
        assert(c "wait_for_child"() == 0)
        local record = io.open(os.getenv "IRIS_RECORD"):read "*a"
        assert(not record:find '"up"', "the child wrote the graph")
        local file = io.open(os.getenv "POLICY", "w")
        file:write "return { init = function() return 2 end, select = print }"
        file:close()
        while iris.policy.state "mine" ~= 2 do iris.sleep(0.005) end
        for _ = 1, 50 do up(1, x) end]]
      assert.equal("once", output(script:format(ending), env))
      assert.equal(100, count_tasks_named("up", env.IRIS_TRACE))
    end)
  end

  it("can start a runtime of its own, on the host and with a trace of its own", function()
    local traces = files.make_dir(dir .. "/traces")
    output(
      [[
      local function work(on)
        local x, up = iris.dmem("int", 2 ^ 20), increment():with { on = on }
        for _ = 1, 20 do up(#x, x):wait() end
        assert(x[#x] == 20)
      end
      work "openmp"
      work "opencl:0"
      if c "fork_process"() then
        local _, message = pcall(iris.init, { trace = os.getenv "IRIS_TRACE" })
        assert(message:find "a forked child needs a file of its own", message)
        iris.init()
        work "openmp"
        _, message = pcall(work, "opencl")
        assert(message:find "drivers do not survive a fork", message)
        return
      end
      assert(c "wait_for_child"() == 0)]],
      { IRIS_TRACE = traces .. "/t.json", IRIS_ARCHS = "openmp:opencl" }
    )
    local names = files.list(traces)
    assert.matches("^t%.json t%.pid%d+%.json$", table.concat(names, " "))
    assert.equal(40, count_tasks_named("up", traces .. "/" .. names[1]))
    assert.equal(20, count_tasks_named("up", traces .. "/" .. names[2]))
  end)
end)

describe("Ctrl-C", function()
  -- A host task runs only in a wait, so the signal comes during one.
  local PRESS = [[
    local x, key = iris.dmem("int", 1), iris.dmem("int", 1)
    local gated = c_kernel "add_after_gate"
    local graph = iris.graph(function() gated(nil, x) end)
    local task = gated(nil, x)
    c "wait_until_inside"()
    iris.host(function() end, key)
    c_kernel "press_ctrl_c"(nil, key)
  ]]

  for name, wait in pairs {
    ["a task"] = "task:wait()",
    ["all tasks"] = "iris.synchronize()",
    ["an element"] = "x[1] = x[1]",
    ["an array"] = "x:totable()",
    ["a graph's runs"] = "graph:run() graph:run() graph:wait()",
    ["room to submit"] = "while true do x:flush() end",
    ["the runtime's end"] = "iris.finalize()",
    ["a task, in a coroutine"] = [[
      assert(coroutine.resume(coroutine.create(function() task:wait() end)))]],
  } do
    it(("ends a wait for %s, and the tasks go on"):format(name), function()
      output(PRESS .. ([[
        local succeeded, message = pcall(function() %s end)
        assert(not succeeded and message:find "interrupted", message)
        c "open_gate"()
        assert(x[1] >= 1 and task:status() == "done")]]):format(wait))
    end)
  end

  it("leaves a wrap usable that was being freed", function()
    output(PRESS .. [[
      local wrap = iris.wrap(iris.dmem("int", 1):acquire "rw", "int", 1)
      collectgarbage "stop"
      wrap:assign(x)
      assert(not pcall(function() wrap:free() end))
      c "open_gate"()
      assert(wrap[1] == 1)
      wrap:free()]])
  end)

  it("ends a script whose kernel never would", function()
    local result = run [[
      local x, key = iris.dmem("int", 1), iris.dmem("int", 1)
      iris.host(function() end, key)
      local task = endless()(1, x)
      while task:status() ~= "running" do iris.sleep(0.001) end
      c_kernel "press_ctrl_c"(nil, key)
      task:wait()]]
    assert.equal(1, result.status)
    assert.matches("interrupted!.*" .. ABANDONED, result.stderr)
  end)

  it("is not lost if it comes during a host task", function()
    output [[
      local x = iris.dmem("int", 1)
      local task = c_kernel "add_after_gate"(nil, x)
      c "wait_until_inside"() -- or the waiter might run it, since it has been short before
      iris.host(function() c "press_ctrl_c"() for _ = 1, 10 do tostring(x) end end)
      assert(select(2, pcall(function() task:wait() end)):find "interrupted")
      c "open_gate"()
      pcall(iris.synchronize)]]
  end)

  it("is not mistaken for a debugger's hook", function()
    output [[
      local x, slow = iris.dmem("int", 1), c_kernel "slow_call"
      debug.sethook(function() end, "crl", 1)
      slow(nil, x):wait()]]
  end)
end)

describe("coroutines", function()
  before_each(support.restart)

  it("submit and wait in turn, and run one another's host tasks", function()
    local add, x, seen = support.add_kernel(), iris.dmem("int", 1), {}
    local function worker(amount)
      return coroutine.wrap(function()
        while true do
          local task = add(1, x, amount)
          iris.host(function()
            seen[#seen + 1] = x[1]
          end, x)
          coroutine.yield()
          task:wait()
        end
      end)
    end
    local ones, tens = worker(1), worker(10)
    for _ = 1, 3 do
      ones()
      tens()
    end
    ones, tens = nil, nil -- luacheck: ignore 311
    support.collect()
    iris.synchronize()
    assert.same({ 1, 11, 12, 22, 23, 33 }, seen)
  end)

  it("do not let a host task wait or yield from inside one", function()
    local x, other = iris.dmem("int", 1, 5), support.gate()
    local suspended = coroutine.wrap(function()
      coroutine.yield(x[1])
      other:wait()
    end)
    local read
    local task = iris.host(function()
      read = suspended()
      suspended()
    end, x)
    assert.matches("a host task cannot wait", select(2, pcall(task.wait, task)))
    assert.equal(5, read)
    pcall(iris.synchronize)
  end)

  it("may load the module, start the runtime and die", function()
    local script = [[
      local iris, x
      coroutine.wrap(function()
        iris = require "iris"
        x = iris.dmem("int", 1, 3)
        iris.host(function() iris.sleep(0.03) x[1] = x[1] + 1 end, x)
      end)()
      collectgarbage()
      io.write(x[1])
      os.exit(0)]]
    local result = shell.lua(script, { env = { IRIS_ARCHS = "openmp" } })
    assert.same({ status = 0, stdout = "4", stderr = "" }, result)
  end)
end)

describe("a cycle of dependencies", function()
  it("cannot be made, since only a submitted task can be depended on", function()
    support.restart()
    local first, second = iris.task { name = "first" }, iris.task { name = "second" }
    for _, other in ipairs { first, second } do
      support.raises("task first cannot depend on a task that has not been submitted", function()
        first:depend(other)
      end)
    end
    second:depend(first:submit()):submit()
    support.raises("the task has already been submitted", function()
      first:depend(second)
    end)
    second:wait()
  end)
end)

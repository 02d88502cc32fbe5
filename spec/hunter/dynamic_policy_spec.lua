-- Policies in a simulation.
local expect = require "spec.support.expect"
local files = require "spec.support.files"
local iris = require "iris"
local shell = require "spec.support.shell"
local support = require "spec.hunter.dynamic_support"

local MB, simulate, column = support.MB, support.simulate, support.column
local buffer, task, gpus = support.buffer, support.task, support.gpus

describe("a simulated policy", function()
  local dir, count = nil, 0

  setup(function()
    dir = files.temp_dir()
  end)

  teardown(function()
    iris.finalize()
    files.remove(dir)
  end)

  local function policy_file(source)
    count = count + 1
    return files.write(("%s/policy%d.lua"):format(dir, count), source)
  end

  local function devices_under(policy, workload, params)
    local options = { policy = policy, params = params }
    return column(simulate(workload or support.independent(4, 1), gpus(3), options), "device")
  end

  ---The lines that a policy passes to `say`.
  local function heard(source, workload, platform)
    local log = dir .. "/log"
    local say = "local log = io.open(%q, 'w') local function say(...) "
      .. "log:write(string.format(...), '\\n') log:flush() end "
    simulate(workload, platform, { policy = policy_file(say:format(log) .. source) })
    return files.read(log)
  end

  it("may be any that is built in", function()
    assert.same({ 1, 2, 3, 1 }, devices_under "roundrobin")
    assert.same({ 2, 2, 2, 2 }, devices_under "1")
    local uneven = { buffers = {}, tasks = { task(5), task(1), task(5), task(1) } }
    assert.same({ 1, 2, 3, 2 }, devices_under("ftf", uneven))
    assert.same({ 1, 2, 3, 1 }, devices_under("sdq", uneven))
  end)

  it("may be block_cycle on a grid", function()
    local workload = { buffers = { { element_size = 1, shape = { 2, 2 } } }, tasks = {} }
    for index, tile in ipairs { { 1, 1 }, { 1, 2 }, { 2, 1 }, { 2, 2 } } do
      workload.buffers[index + 1] = { shape = { 1, 1 }, parent = 1, first = tile, tile = tile }
      workload.tasks[index] = task(1, { index + 1, "w" })
    end
    assert.same({ 1, 1, 2, 2 }, devices_under({ "block_cycle", grid = { 2, 1 } }, workload))
    assert.same({ 1, 2, 1, 2 }, devices_under({ "block_cycle", grid = { 1, 2 } }, workload))
  end)

  it("may be an example's file, unchanged", function()
    local tasks = { task(1, { 1, "rw" }, { devices = { 3 } }), task(1, { 1, "r" }) }
    local workload = { buffers = { buffer(1) }, tasks = tasks }
    assert.same({ 3, 3 }, devices_under("scripts/policies/locality.lua", workload))
  end)

  it("is given its params, and each task's meta and options", function()
    local path = policy_file [[return {
      init = function(params) return params end,
      select = function(task, devices, state)
        return devices[task.options.pick or task.meta.pick or state.pick]
      end }]]
    local tasks = {
      task(1),
      task(1, {}, { meta = { pick = 1 } }),
      task(1, {}, { policy = { path, pick = 2 } }),
      task(1, {}, { policy = "0" }),
    }
    assert.same({ 3, 1, 2, 1 }, devices_under(path, { buffers = {}, tasks = tasks }, { pick = 3 }))
  end)

  it("sees the queue of a device that it keeps grow and shrink, offered or not", function()
    local source = [[return function(_, devices, state)
      state.kept = state.kept or devices[1]
      say("%d", state.kept.queued)
      return devices[1]
    end]]
    local tasks = {}
    for index, device in ipairs { 1, 1, 2, 2, 2, 2 } do
      tasks[index] = task(device == 1 and 2.25 or 1, {}, { devices = { device } })
    end
    local platform = gpus(2, { launch_seconds = 0 }, { task_seconds = 1 })
    assert.equal("0\n1\n2\n1\n1\n0\n", heard(source, { buffers = {}, tasks = tasks }, platform))
  end)

  it("is told virtual times, loads and memory", function()
    local source = [[return {
      select = function(task, devices)
        local d = devices[1]
        say("%d at %g: %g s, %d missing; %s has %d, %g s, %d free", task.number, os.clock(),
          task:predicted_seconds(d), task:missing_bytes(d), d.name, d.queued, d.busy_seconds,
          d.free_memory)
        return d
      end,
      done = function(task, device, seconds)
        say("%d took %g, until %d", task.number, seconds, os.time())
      end }]]
    local tasks = { task(3.5, { 1, "r" }), task(1.5, { 1, "r" }) }
    local platform = gpus(1, { memory = 5 * MB, launch_seconds = 0.5 }, { task_seconds = 1 })
    assert.equal(
      "1 at 1: 4 s, 2000000 missing; cuda:0 has 0, 0 s, 5000000 free\n"
        .. "2 at 2: 2 s, 0 missing; cuda:0 has 1, 4 s, 3000000 free\n"
        .. "1 took 4, until 7\n2 took 2, until 9\n",
      heard(source, { buffers = { buffer(2) }, tasks = tasks }, platform)
    )
  end)

  it("sees a task's name, range and arguments", function()
    local source = [[return function(task, devices)
      say("%s %s %d %g %d %s %d", task.name, task.kernel, task.items, task:arg("a").value,
        task:arg("n").value, task:arg("x").mode, task.args[4].bytes)
      return devices
    end]]
    local one = task(1, { 1, "rw" }, { name = "first" })
    one.steps[1].range = { 4, 8 }
    one.steps[1].arguments =
      { { name = "a", value = 0.5 }, { name = "x" }, { name = "n", value = -3 }, { scratch = 64 } }
    local workload = { buffers = { buffer(1) }, tasks = { one } }
    assert.equal("first work 32 0.5 -3 rw 64\n", heard(source, workload, gpus(1)))
  end)

  it("gives the same outcome every time", function()
    local buffers, tasks = {}, {}
    for index = 1, 200 do
      buffers[index % 12 + 1] = buffer(1)
      tasks[index] = task(index % 5, { index % 6 + 1, "rw", index * 7 % 6 + 7, "r" })
    end
    local workload, platform = { buffers = buffers, tasks = tasks }, gpus(3, { memory = 3 * MB })
    for _, policy in ipairs { "auto", "random", "ftf", "depend" } do
      local outcome = simulate(workload, platform, { policy = policy })
      assert.is_true(outcome.evictions > 0)
      assert.same(outcome, simulate(workload, platform, { policy = policy }))
    end
  end)

  it("that is missing, broken or fails stops the simulation with the cause", function()
    local function refusal(policy)
      return expect.failure(devices_under, policy, support.independent(5000, 1))
    end
    assert.equal('the simulation: there is no policy "best"', refusal "best")
    assert.matches("cannot read .*/none.lua", refusal(dir .. "/none.lua"))
    assert.matches("policy%d+.lua:1:", refusal(policy_file "return return"))
    local failing = "return function(task, d) assert(task.number < 9, 'no luck') return d[1] end"
    assert.matches("no luck", refusal(policy_file(failing)))
    assert.matches("policy 'cpu' allows no device", refusal "cpu")
  end)

  it("may be one that the script defined, whose runtime and state are left alone", function()
    iris.finalize()
    iris.init { archs = "openmp" }
    iris.policy.define("backwards", function(_, devices, state)
      state.calls = (state.calls or 0) + 1
      return devices[#devices - (state.calls - 1) % #devices]
    end)
    assert.same({ 3, 2, 1, 3 }, devices_under "backwards")
    assert.same({ 3, 2, 1, 3 }, devices_under "backwards")
    assert.same({}, iris.policy.state "backwards")
    assert.equal(0, iris.stats().tasks)
  end)

  it("starts no runtime, and writes no cache and no trace of the script's", function()
    local script = policy_file [[
      local support = require "spec.hunter.dynamic_support"
      local outcome = support.simulate(support.independent(4, 1), support.gpus(2))
      io.write(("%g %s"):format(outcome.makespan, tostring(require("iris.runtime").is_running())))]]
    local home = files.make_dir(dir .. "/home")
    local settings = { "IRIS_CACHE_DIR=" .. home, "IRIS_TRACE=" .. home .. "/trace.json" }
    assert.equal("2 false", shell.output { "env", settings[1], settings[2], "lua", script })
    assert.same({}, files.list(home))
  end)
end)

describe("auto, in the DAGGER study", function()
  it("is 5 times as fast on six GPUs, and within 1.05 of the best everywhere", function()
    local study = require "scripts.dagger_study"
    -- With this seed a chain on an A100 waits for another while an MI100 is between two tasks.
    local speedup, regret = study.figures(study.run(study.GRAPHS[1], 1))
    assert.is_true(speedup >= 5, tostring(speedup))
    assert.is_true(regret <= 1.05, tostring(regret))
  end)
end)

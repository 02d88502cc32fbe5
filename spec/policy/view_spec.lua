-- What a Lua policy sees of tasks and devices, and how it answers.
local iris = require "iris"
local support = require "spec.policy.support"

describe("a Lua policy", function()
  local add

  setup(function()
    support.restart_with_gpus()
    add = support.add_kernel()
  end)
  teardown(iris.finalize)

  -- Makes the policy "spy", which keeps `expression`'s value, and returns a function that gives it.
  local function spy_on(expression)
    local source = "return function(task, devices, state) state.seen = %s; return devices[1] end"
    iris.policy.define("spy", assert((loadstring or load)(source:format(expression)))())
    return function(task)
      task:wait()
      return iris.policy.state("spy").seen
    end
  end

  it("sees a task's name, kernel, range, priority and number", function()
    local seen =
      spy_on "{ task.name, task.kernel, task.range, task.items, task.priority, task.number }"
    local x = iris.dmem("int", 6)
    local task = add:with { policy = "spy", name = "step", priority = -4 }({ 6, 1 }, x, 1)
    assert.same({ "step", "add", { 6, 1 }, 6, -4, iris.stats().tasks }, seen(task))
  end)

  it("sees a task that has no kernel", function()
    local seen = spy_on "{ task.kernel or false, task.range, task.items, #task.args }"
    local task = iris.task():h2d(iris.mem(8), iris.dmem("int", 2)):submit { policy = "spy" }
    assert.same({ false, {}, 0, 2 }, seen(task))
  end)

  it("sees each argument", function()
    local seen = spy_on [[(function(list)
      for i, a in ipairs(task.args) do
        list[i] = { name = a.name, kind = a.kind, bytes = a.bytes, value = a.value, id = a.id,
                    mode = a.mode, shape = a.shape, first = a.first, tile = a.tile }
      end
      return list
    end) {}]]
    local mix = iris.kernel [[
      __kernel void mix(__global int *out, __global const int *in, __global int *other, float f,
                        char c, uint u) { out[get_global_id(0)] = in[0] + other[0] + f + c + u; }]]
    local a, b = iris.dmem("int", { 4, 6 }), iris.dmem("int", 1)
    local out, input = iris.w(a:view({ 3, 4 }, { 5, 6 })), a:view({ 1, 2 }, { 3, 4 })
    local args = seen(mix:with { policy = "spy" }(4, out, input, b, 0.5, -3, 4000000000))
    assert.equal(args[1].id, args[2].id)
    assert.not_equal(args[1].id, args[3].id)
    assert.same({
      name = "out",
      kind = "buffer",
      bytes = 16,
      id = args[1].id,
      mode = "w",
      shape = { 2, 2 },
      first = { 3, 5 },
      tile = { 2, 3 },
    }, args[1])
    assert.same({ "r", { 1, 2 }, "rw" }, { args[2].mode, args[2].tile, args[3].mode })
    assert.same({ name = "f", kind = "scalar", bytes = 4, value = 0.5 }, args[4])
    assert.same({ -3, 4000000000 }, { args[5].value, args[6].value })
  end)

  it("finds an argument by name or position", function()
    local seen = spy_on [[{ task:arg("amount").value, task:arg(1).name,
      task:arg("y") or task:arg(3) or task:arg(0) }]]
    assert.same({ 1, "x" }, seen(support.submit(add, { policy = "spy" })))
  end)

  it("sees where data is missing, and where predecessors ran", function()
    local seen = spy_on [[{ task:missing_bytes(devices[1]), task:missing_bytes(devices[2]),
      task:missing_bytes(devices[3]), task:predecessor_devices() }]]
    local x = iris.dmem("int", 100)
    add:with { on = "cuda:1" }(100, x, 1):wait()
    local facts = seen(add:with { policy = "spy" }(100, x, 1))
    assert.same({ 400, 400, 0 }, { facts[1], facts[2], facts[3] })
    assert.equal(1, #facts[4])
    assert.equal(iris.devices()[3], facts[4][1])
  end)

  it("sees a prediction that depends on the task", function()
    local seen = spy_on "task:predicted_seconds(devices[2])"
    local small = seen(support.submit(add, { policy = "spy" }))
    assert.is_true(small > 0)
    local large = add:with { policy = "spy" }(2 ^ 22, iris.dmem("int", 2 ^ 22), 1)
    assert.is_true(seen(large) > 0 and seen(large) ~= small)
  end)

  it("sees only the devices that the task may use, and their load", function()
    local seen = spy_on [[(function(d)
      return { #devices, tostring(d), d.index, d.backend, d.kind, d.model, d.memory, d.queued,
               d.busy_seconds, d.memory - d.free_memory }
    end)(devices[1])]]
    local gpu, x = iris.devices()[2], iris.dmem("int", 2 ^ 18)
    add:with { on = gpu }(1, x, 1)
    iris.synchronize()
    local facts = seen(add:with { policy = "spy", on = "gpu" }(1, x, 1))
    assert.is_true(table.remove(facts) >= 2 ^ 20)
    assert.same({ 2, "cuda:0", 2, "cuda", "gpu", gpu.model, gpu.memory, 0, 0 }, facts)
  end)

  it("sees meta and options as they were when they were given", function()
    local seen = spy_on "{ task.meta, task.options }"
    local meta = { tags = { "a\0b" }, [2.5] = false, on = iris.devices()[2] }
    meta.self = meta
    local tagged = add:with { meta = meta, policy = { "spy", depth = 3 } }
    meta.tags = nil
    local facts = seen(support.submit(tagged, {}))
    assert.same({ { "a\0b" }, false, { depth = 3 } }, { facts[1].tags, facts[1][2.5], facts[2] })
    assert.equal(facts[1], facts[1].self)
    assert.equal(meta.on, facts[1].on)
    assert.same({}, seen(support.submit(tagged, { policy = "spy" }))[2])
    assert.same({ {}, { k = 1 } }, seen(support.submit(add, { policy = { "spy", k = 1 } })))
  end)

  it("sees a task's meta, or else its first kernel's", function()
    local seen, x = spy_on "task.meta.n", iris.dmem("int", 1)
    local function task()
      return iris.task():kernel(add, 1, x, 1):kernel(add:with { meta = { n = 1 } }, 1, x, 1)
    end
    assert.equal(1, seen(task():submit { policy = "spy" }))
    assert.equal(2, seen(task():submit { policy = "spy", meta = { n = 2 } }))
  end)

  it("never confuses the meta of many tasks", function()
    iris.policy.define("sum", function(task, devices, state)
      state.wrong = state.wrong or task.meta.n ~= task:arg(2).value
      return devices[1]
    end)
    local x = iris.dmem("int", 1)
    for i = 1, 2000 do
      add:with { policy = "sum", meta = { n = i % 700 } }(1, x, i % 700)
    end
    iris.synchronize()
    assert.is_false(iris.policy.state("sum").wrong)
  end)

  it("allocates nothing for a call", function()
    iris.policy.define("lean", function(task, devices, state)
      collectgarbage("stop")
      local device = devices[task.meta.device]
      state.sum = task:missing_bytes(device) + device.queued + task:arg("x").bytes + task.items
      state.calls = (state.calls or 0) + 1
      state.first = state.calls <= 10 and collectgarbage("count") or state.first
      state.last = collectgarbage("count")
      return device
    end)
    local lean, x = add:with { policy = "lean", meta = { device = 1 } }, iris.dmem("int", 1)
    for _ = 1, 1000 do
      lean(1, x, 1)
    end
    iris.synchronize()
    local state = iris.policy.state("lean")
    assert.same({ 1000, state.first }, { state.calls, state.last })
  end)

  it("is told each task's device and time", function()
    iris.policy.define("timed", {
      select = function(task, devices, state)
        state[task.number] = devices[task.meta.device]
        return state[task.number]
      end,
      done = function(task, device, seconds, state)
        state[task.number] = state[task.number] == device and seconds >= 0 and task.meta.device
      end,
    })
    local before = iris.stats().tasks
    for device = 1, 3 do
      support.submit(add, { policy = "timed", meta = { device = device } })
    end
    iris.synchronize()
    assert.same(
      { [before + 1] = 1, [before + 2] = 2, [before + 3] = 3 },
      iris.policy.state("timed")
    )
  end)

  it("is told once of a task with several commands, which it still can read", function()
    iris.policy.define("counted", {
      select = function(_, devices)
        return devices[#devices]
      end,
      done = function(task, _, _, state)
        state[#state + 1] = task:arg(1).bytes
      end,
    })
    local fill = iris.kernel "__kernel void fill(__global int *x) { x[get_global_id(0)] = 1; }"
    local task =
      iris.task():kernel(fill, 2, iris.dmem("int", 2)):kernel(fill, 3, iris.dmem("int", 3))
    task:submit({ policy = "counted" }):wait()
    assert.same({ 8 }, iris.policy.state("counted"))
  end)

  it("may answer with a name, a kind, a back end or a list", function()
    iris.policy.define("told", function(task)
      return task.meta.answer
    end)
    local function given(answer)
      return support.ran_on(support.submit(add, { policy = "told", meta = { answer = answer } }))
    end
    assert.equal("cuda:1", given("cuda:1"))
    assert.equal("openmp:0", given("cpu"))
    assert.matches("^cuda", given("cuda"))
    assert.equal("cuda:1", given { "fpga", iris.devices()[3] })
    assert.matches("^cuda", given { iris.devices()[2], iris.devices()[3] })
  end)

  it("may reorder, shorten or lengthen its list of devices", function()
    iris.policy.define("rough", function(_, devices, state)
      state[#state + 1] = #devices .. devices[1].name
      table.insert(devices, 1, table.remove(devices))
      devices[#devices + 1], devices[#devices + 2] = "junk", "junk"
      return devices[1]
    end)
    for _, on in ipairs { { "cpu", "gpu" }, "gpu", "cpu", { "cpu", "gpu" } } do
      support.submit(add, { policy = "rough", on = on }):wait()
    end
    assert.same({ "3openmp:0", "2cuda:0", "1openmp:0", "3openmp:0" }, iris.policy.state("rough"))
  end)
end)

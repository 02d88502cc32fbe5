-- What survives the loss of a GPU, on the CUDA double. A lost context stays lost, so each case has
-- a process of its own. spec/backend/faults fails every call in turn.
local shell = require "spec.support.shell"

local function run(env, script)
  env.IRIS_ARCHS = env.IRIS_ARCHS or "openmp:cuda"
  local result = shell.lua(script, { env = env })
  assert.equal(0, result.status, result.stderr)
  return result.stdout
end

local PRELUDE = [[
  local iris = require "iris"
  local add = iris.kernel "kernel void add(global int *x, global const int *y) { *x += *y; }"
  local function on(devices) return add:with { on = devices } end
  local function cell(value) return iris.dmem("int", 1, { value }) end
  local function is_lost(action, ...)
    local succeeded, message = pcall(action, ...)
    return not succeeded and message:find("cuda:0 was lost: .*CUDA_ERROR") ~= nil
  end
]]

describe("a task that waits for a GPU that is then lost", function()
  -- cuda:1 finishes nothing until the loss is known, so what must follow a read there is placed and
  -- waits. Only a kernel with scratch memory makes the call that loses cuda:0.
  local function run_waiting(script, archs)
    run({
      IRIS_ARCHS = archs,
      GPU_DOUBLE_STALL = "1",
      GPU_DOUBLE_STALL_FILE = os.tmpname(),
      GPU_DOUBLE_FAIL = "cuFuncSetAttribute:1",
      GPU_DOUBLE_FAIL_BY_LOSS = "1",
    }, PRELUDE .. [[
      iris.policy.define("last", function(_, devices) return devices[#devices] end)
      local anywhere = { on = { "openmp", "cuda:0" }, policy = "last" }
      add:prepare()
      local function held(x)
        local reader = on "cuda:1"(1, cell(0), x)
        while reader:status() == "pending" do iris.poll() end
        return x
      end
      local function lose()
        local fatal = iris.kernel("kernel void fatal(local int *x) {}"):with { on = "cuda:0" }
        assert(not pcall(fatal.prepare, fatal))
        assert(os.remove(os.getenv "GPU_DOUBLE_STALL_FILE"))
      end
    ]] .. script)
  end

  it("runs elsewhere, whether it had its memory or stood in line", function()
    run_waiting [[
      local one, cells, tasks = cell(1), {}, {}
      local all = held(iris.dmem("int", 600, function(i) return i end))
      for i = 1, #all do tasks[i] = add:with(anywhere)(1, all:view { i, i }, one) end
      assert(tasks[1]:device().name == "cuda:0" and tasks[600]:device().name == "cuda:0")
      lose()
      iris.synchronize()
      for i, task in ipairs(tasks) do
        assert(all[i] == i + 1 and task:device().name == "openmp:0")
      end]]
  end)

  it("fails by name if it may run nowhere else, or its input lived only there", function()
    run_waiting [[
      local only_there, x, y = cell(1), held(cell(1)), held(cell(1))
      on "cuda:0"(1, only_there, cell(1)):wait()
      local pinned, starved = on "cuda:0"(1, x, cell(1)), add:with(anywhere)(1, y, only_there)
      lose()
      assert(is_lost(pinned.wait, pinned) and is_lost(starved.wait, starved))
      assert(is_lost(only_there.totable, only_there) and is_lost(iris.synchronize))
      local later = iris.kernel("kernel void later(global int *x) {}"):with { on = "cuda:0" }
      assert(is_lost(later.prepare, later))
      only_there:fill(5)
      add:prepare()(1, only_there, cell(1))
      assert(only_there[1] == 6)]]
  end)

  it("moves with all its commands", function()
    run_waiting [[
      local x, y = held(cell(1)), cell(10)
      local task = iris.task():flush(y):kernel(add, 1, x, y):kernel(add, 1, y, x):submit(anywhere)
      lose()
      task:wait()
      assert(x[1] == 11 and y[1] == 21 and task:device().name == "openmp:0")]]
  end)

  -- OpenCL on the host's cores is a second view of them, which `auto` takes only if it must.
  it("moves even as the merged kernels of a graph", function()
    run_waiting(
      [[
      local x, one, either = cell(0), cell(1), on { "cuda:0", "opencl:0" }
      local g = iris.graph(function()
        for _ = 1, 3 do either(1, x, one) end
      end)
      for _ = 1, 9 do g:run() g:wait() end
      assert(x[1] == 27)
      held(x)
      g:run()
      lose()
      g:wait()
      g:run()
      assert(x[1] == 33)]],
      "openmp:cuda:opencl"
    )
  end)
end)

describe("the loss of a GPU", function()
  local function run_losing_at(call, script, env)
    env = env or {}
    env.GPU_DOUBLE_FAIL, env.GPU_DOUBLE_FAIL_BY_LOSS = call .. ":1", "1"
    run(env, PRELUDE .. script)
  end

  it("in the middle of a copy leaves the data to be fetched from another", function()
    for _, use in ipairs { "x[1] = x[1] + 1", "on 'openmp'(1, x, cell(1))" } do
      run_losing_at("cuMemcpyDtoHAsync_v2", [[
        local x = cell(1)
        on "cuda:0"(1, x, cell(1))
        on "cuda:1"(1, cell(0), x):wait()
        ]] .. use .. [[
        assert(x[1] == 3)
        assert(is_lost(function() on "cuda:0"(1, cell(0), x):wait() end))]])
    end
  end)

  it("on loading a kernel or allocating sends the task to another", function()
    for _, call in ipairs { "cuModuleLoadDataEx", "cuMemAlloc_v2" } do
      run_losing_at(
        call,
        [[
        local x = cell(1)
        iris.policy.define("first", function(_, devices) return devices[1] end)
        local task = add:with { on = "cuda", policy = "first" }(1, x, cell(1))
        assert(x[1] == 2 and task:device().name == "cuda:1")]]
      )
    end
  end)

  it("leaves fills and copies to the host, though that is no device", function()
    run_losing_at(
      "cuMemcpyHtoDAsync_v2",
      [[
      local x, y = iris.dmem("int", 1), iris.dmem("int", 1)
      assert(is_lost(function() add(1, x, cell(1)):wait() end))
      x:fill(7)
      y:assign(x)
      assert(y[1] == 7)]],
      { IRIS_ARCHS = "cuda", GPU_DOUBLE_DEVICES = "1" }
    )
  end)

  -- PROPERTY_SEED is the first seed, and PROPERTY_COUNT the number of programs for each case.
  for _, is_short in ipairs { false, true } do
    local memory = is_short and "little" or "enough"
    it(
      ("at a random step spoils only what depended on it, with %s memory"):format(memory),
      function()
        local first, count = os.getenv("PROPERTY_SEED") or 1, os.getenv("PROPERTY_COUNT") or 7
        local kept, lost = 0, 0
        for seed = first, first + count - 1, 7 do
          local script = [[
          package.path = "./?.lua;" .. package.path
          print(require "spec.property.loss"(%d, %s))]]
          local env = { GPU_DOUBLE_DEVICES = "8", GPU_DOUBLE_SEED = ("%d"):format(seed) }
          local counts = run(env, script:format(seed, tostring(is_short)))
          kept, lost = kept + counts:match("^%d+"), lost + counts:match("(%d+)\n")
        end
        assert.is_true(kept > 0 and lost > 0)
      end
    )
  end
end)

-- Seeded random workloads, and a comparison with the real engine.
local Random = require "iris.dagger.random"
local api = require "spec.api.support"
local flow = require "iris.hunter.flow"
local iris = require "iris"
local setting = require "spec.support.setting"
local support = require "spec.hunter.dynamic_support"

local POLICIES = { "auto", "roundrobin", "random", "data", "depend", "sdq", "ftf", "block_cycle" }
local ARRAYS, TASKS = 6, 150

local PLATFORM = support.platform {
  task_seconds = 0.01,
  devices = {
    { backend = "openmp", cores = 2 },
    { backend = "cuda", count = 2, memory = 1.5e6 },
    { backend = "hip", memory = 1.5e6, launch_seconds = 0.1 },
    { backend = "levelzero" },
  },
  channels = { bus = 1e6 },
  links = {
    { between = { "host", { "cuda", "hip" } }, bandwidth = 8e5, latency = 0.01, channels = "bus" },
    { between = { "cuda", "cuda" } },
  },
}

---Each array of 640 kB is followed by its four quarters.
local function draw_buffers(random)
  local buffers = {}
  for _ = 1, ARRAYS do
    local whole = #buffers + 1
    buffers[whole] = {
      element_size = 4,
      shape = { 400, 400 },
      starts_on_host = random:index(2) == 1,
      is_transient = random:index(2) == 1,
    }
    for _, first in ipairs { { 1, 1 }, { 1, 201 }, { 201, 1 }, { 201, 201 } } do
      table.insert(
        buffers,
        { element_size = 4, shape = { 200, 200 }, parent = whole, first = first }
      )
    end
  end
  return buffers
end

local function draw_task(random, number)
  local function part_of(array)
    return array % ARRAYS * 5 + random:index(5)
  end
  local array, seconds = random:index(ARRAYS), {}
  for device = 1, #PLATFORM.devices do
    seconds[device] = random:index(4) - 1
  end
  local mode = random:index(3) == 1 and "w" or "rw"
  local task = support.task(seconds, { part_of(array), mode, part_of(array + 1), "r" })
  task.after[1] = number > 1 and random:index(4) == 1 and random:index(number - 1) or nil
  if random:index(8) == 1 then
    task.steps[1] = { kind = "flush", buffers = { part_of(array) }, modes = { "r" } }
  end
  return task
end

local function check_cores(slots)
  for _, slot in ipairs(slots) do
    local running = 0
    for _, other in ipairs(slots) do
      local is_on = other.start <= slot.start and slot.start < other.finish
      running = running + (other.device == slot.device and is_on and 1 or 0)
    end
    assert(not slot.device or running <= PLATFORM.devices[slot.device].cores)
  end
end

describe("a simulation", function()
  teardown(iris.finalize)

  it("keeps to every edge, time and core of a random workload that needs eviction", function()
    local evictions = 0
    for seed = 1, setting("SEEDS", 2 * #POLICIES) do
      local random = Random.new(seed)
      local workload = { buffers = draw_buffers(random), tasks = {} }
      for number = 1, TASKS do
        workload.tasks[number] = draw_task(random, number)
      end
      local outcome = support.simulate(workload, PLATFORM, { policy = POLICIES[seed % 8 + 1] })
      for number, slot in ipairs(outcome.slots) do
        for _, earlier in ipairs(flow.of(workload).before[number]) do
          assert(outcome.slots[earlier].finish <= slot.start, seed)
        end
        local seconds, device =
          workload.tasks[number].steps[1].seconds, PLATFORM.devices[slot.device]
        local expected = seconds and seconds[slot.device] + device.launch_seconds or 0
        assert(math.abs(slot.finish - slot.start - expected) < 1e-9, seed)
      end
      check_cores(outcome.slots)
      evictions = evictions + outcome.evictions
    end
    assert.is_true(evictions > 100)
  end)

  it("makes the copies and evictions of a real run", function()
    local COUNT, BYTES = 5, 4096
    api.restart { archs = "openmp:cuda", memory_limit = 2 * BYTES }
    local add = iris.kernel [[
      __kernel void add(__global int *x, __global const int *y) { x[0] += y[0]; }]]
    local arrays, workload = {}, { buffers = {}, tasks = {} }
    for index = 1, COUNT do
      arrays[index] = iris.dmem("int", BYTES / 4, ("x"):rep(BYTES))
      workload.buffers[index] = { element_size = 4, shape = { BYTES / 4 }, starts_on_host = true }
    end
    for number = 1, 20 do
      local x, y, gpu = number % COUNT + 1, (number - 1) % COUNT + 1, number % 3 == 0 and 1 or 0
      add:with { on = "cuda:" .. gpu }(1, arrays[x], arrays[y]):wait()
      local options = { devices = { gpu + 1 }, after = { number > 1 and number - 1 or nil } }
      workload.tasks[number] = support.task(1, { x, "rw", y, "r" }, options)
    end
    local links = { { between = { "cuda", "cuda" } } }
    local platform = support.gpus(2, { memory = 2 * BYTES }, { links = links, task_seconds = 9 })
    local outcome, real = support.simulate(workload, platform), iris.stats()
    assert.is_true(real.evictions > 0 and real.d2d > 0)
    assert.equal(real.evictions, outcome.evictions)
    assert.equal(real.h2d_bytes + real.d2h_bytes + real.d2d_bytes, outcome.transfers.bytes)
  end)
end)

-- A graph's runs give what submitting its tasks afresh would, before and after they are merged.
local execute = require "spec.property.execute"
local iris = require "iris"
local program = require "spec.property.program"
local setting = require "spec.support.setting"
local suite = require "spec.conformance.suite"

local FIRST_SEED = setting("PROPERTY_SEED", 1)
local COUNT, RUNS = setting("PROPERTY_COUNT", 4), 9

local function is_recordable(step)
  local submits = step.kind == "task" or step.kind == "host" or step.kind == "direct"
  return submits and not step.fails and step.commands[1].kind ~= "set"
end

-- With `only`, nothing but kernels of one priority on that device, which are merged.
local function steps_of(made, only)
  local steps = {}
  for _, step in ipairs(made.steps) do
    if only and step.kind == "task" and #step.commands == 1 then
      step.on, step.policy, step.priority = only, nil, nil
      steps[#steps + 1] = step
    elseif not only and is_recordable(step) then
      steps[#steps + 1] = step
    end
  end
  return steps
end

-- Twins change places in every other run.
local function arrange(made, dmems, run)
  local by_array, by_name = {}, {}
  for index, array in ipairs(made.arrays) do
    by_array[array] = dmems[run % 2 == 1 and array.twin or array]
    by_name["x" .. index] = by_array[array]
  end
  return by_array, by_name
end

local function check(seed, only)
  local made = program.make(seed, suite.devices())
  local steps, replayed, fresh =
    steps_of(made, only), execute.allocate(made), execute.allocate(made)
  local g = iris.graph(function()
    execute.steps(steps, replayed)
  end, select(2, arrange(made, replayed, 0)))
  if seed % 2 == 0 then
    g:optimize()
  end
  for run = 1, RUNS do
    execute.steps(steps, (arrange(made, fresh, run)))
    g:run(select(2, arrange(made, replayed, run)))
    if run < RUNS - 3 then
      g:wait()
    end
  end
  for index, array in ipairs(made.arrays) do
    local message = ("PROPERTY_SEED=%d: array %d differs"):format(seed, index)
    assert(fresh[array]:bytes() == replayed[array]:bytes(), message)
  end
end

local function check_all(options, only)
  suite.restart(options)
  for seed = FIRST_SEED, FIRST_SEED + COUNT - 1 do
    check(seed, only)
  end
end

describe("a random graph", function()
  teardown(iris.finalize)

  it("replays as it was submitted, on all devices", function()
    check_all {}
  end)

  for _, device in ipairs(suite.backends()) do
    it("replays its kernels " .. device.title, function()
      check_all({ archs = device.backend }, device.name)
    end)

    it("replays with little memory " .. device.title, function()
      check_all({ archs = device.backend, memory_limit = program.memory_limit }, device.name)
    end)
  end
end)

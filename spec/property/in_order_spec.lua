-- The one guarantee: a program gives what its tasks would, run one by one in submission order.
--
-- PROPERTY_SEED is the first seed, and PROPERTY_COUNT the number of programs for each set-up.
local execute = require "spec.property.execute"
local iris = require "iris"
local model = require "spec.property.model"
local program = require "spec.property.program"
local Random = require "spec.property.random"
local setting = require "spec.support.setting"
local suite = require "spec.conformance.suite"

local FIRST_SEED, COUNT = setting("PROPERTY_SEED", 1), setting("PROPERTY_COUNT", 30)

local function describe_difference(expected, actual)
  if not (expected and actual) then
    return expected and "raised, but should not have" or "should have raised"
  end
  for at = 1, #expected do
    if expected:byte(at) ~= actual:byte(at) then
      return ("gave %s at byte %d, not %d"):format(tostring(actual:byte(at)), at, expected:byte(at))
    end
  end
  return "gave too many bytes"
end

local function check(seed, devices)
  local made = program.make(seed, devices)
  local actual, cancelled = execute.program(made)
  local expected = model.run(made, cancelled)
  for number, step in ipairs(made.steps) do
    if actual[number] ~= expected[number] then
      local difference = describe_difference(expected[number], actual[number])
      error(("step %d, a %s, %s"):format(number, step.kind, difference), 0)
    end
  end
end

local function check_all(options)
  suite.restart(options)
  local devices = suite.devices()
  for seed = FIRST_SEED, FIRST_SEED + COUNT - 1 do
    local agreed, message = pcall(check, seed, devices)
    if not agreed then
      error(("PROPERTY_SEED=%d PROPERTY_COUNT=1: %s"):format(seed, tostring(message)), 0)
    end
  end
end

describe("a random program", function()
  local backends = suite.backends()

  teardown(iris.finalize)

  it("is drawn alike by every Lua", function()
    local random = Random.new(0)
    for _ = 5, 10000 do
      random:between(0, 0)
    end
    -- The generator's published check value, which the C++ standard gives for minstd_rand.
    assert.equal(399268537, random.state)
  end)

  it("runs as if in order on all devices", function()
    check_all {}
  end)

  it("runs as if in order on copies of them, with little memory", function()
    local copies = { opencl = 2, cuda = 2, hip = 2, levelzero = 2 }
    check_all { copies = copies, memory_limit = program.memory_limit }
  end)

  it("runs as if in order when those that can work in host memory", function()
    check_all { zero_copy = true }
  end)

  -- With one back end, and above all one device, tasks are fed ahead and evict each other.
  for _, device in ipairs(backends) do
    it("runs as if in order on " .. device.backend .. " alone, with little memory", function()
      check_all { archs = device.backend, memory_limit = program.memory_limit }
    end)
  end
end)

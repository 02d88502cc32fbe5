-- Vector types, against PoCL. Compiling costs far more than running, so one kernel has every case.
local busted = require "busted"
local cases = require "spec.language.vector_cases"
local iris = require "iris"
local support = require "spec.language.support"

local ITEMS, ROOM = cases.items, cases.room
local evaluate = iris.kernel(cases.source)

local reals = iris.dmem("float", 16 * ITEMS, function(i)
  return (i * 37 % 101 - 50.5) / 8
end)
local wholes = iris.dmem("int", 4 * ITEMS, function(i)
  return i * 7919 % 601 - 300
end)

local results = {}
local function results_on(device)
  if not results[device] then
    local out = iris.dmem("double", cases.count * ITEMS * ROOM)
    evaluate:with { on = device }(ITEMS, out, reals, wholes)
    results[device] = out:totable()
  end
  return results[device]
end

support.beside_pocl(busted, "vectors", function(device, pocl)
  if device.backend == "opencl" then
    return busted.pending "nothing is translated, and NVIDIA's compiler refuses the constants"
  end
  for topic, list in pairs(cases.topics) do
    it("have PoCL's " .. topic, function()
      local actual, expected, wrong = results_on(device), results_on(pocl), {}
      for _, case in ipairs(list) do
        local tolerance = case.type:find("^[fd]") and 2e-4 or 0
        local is_idle = true
        for i = case.start + 1, case.start + ITEMS * ROOM do
          if not support.agree(actual[i], expected[i], tolerance) then
            wrong[case.text] = ("%.17g, not %.17g"):format(actual[i], expected[i])
          end
          is_idle = is_idle and expected[i] == 0
        end
        assert.is_false(is_idle, case.text)
      end
      assert.same({}, wrong)
    end)
  end
end)

teardown(iris.finalize)

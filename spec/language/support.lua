-- Runs OpenCL C on every back end, and holds the results against PoCL's.
local iris = require "iris"
local suite = require "spec.conformance.suite"

local support = { fixtures = "spec/language/fixtures/" }

local chosen = os.getenv("IRIS_ARCHS") or ""
suite.restart { archs = chosen ~= "" and chosen .. ":opencl" or nil }

local pocl, others, seen = nil, {}, {}
for _, device in ipairs(iris.devices()) do
  local is_pocl = device.backend == "opencl" and device.kind == "cpu"
  if is_pocl then
    pocl = pocl or device
  elseif not seen[device.backend] then
    others[#others + 1], seen[device.backend] = device, true
  end
end

-- Calls `test(device, pocl)` in a block for each other back end.
function support.beside_pocl(busted, title, test)
  for _, device in ipairs(others) do
    busted.describe(("%s on %s (%s)"):format(title, device.name, device.model), function()
      if pocl then
        test(device, pocl)
      else
        busted.pending("needs PoCL to compare with")
      end
    end)
  end
end

-- Whether two numbers agree to a relative `tolerance`. NaN agrees with NaN.
function support.agree(actual, expected, tolerance)
  return actual == expected
    or actual ~= actual and expected ~= expected
    or math.abs(actual - expected) <= tolerance * math.max(math.abs(expected), 1e-3)
end

return support

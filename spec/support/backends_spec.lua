-- Other specs run on the devices that they find, so a driver that failed to load would shrink the
-- suite without a word. This one says so: as a failure in CI, and as a skip elsewhere.
local iris = require "iris"

local function expect(backend, wanted)
  local found, reason = 0, "too few devices"
  for _, device in ipairs(iris.devices()) do
    found = found + (device.backend == backend and 1 or 0)
  end
  for _, absent in ipairs(iris.absent()) do
    reason = absent.backend == backend and absent.reason or reason
  end

  local name = ("has %d or more %s devices"):format(wanted, backend)
  if found >= wanted or os.getenv("CI") then
    it(name, function()
      assert.is_true(found >= wanted, reason)
    end)
  else
    pending(("%s (%s)"):format(name, reason))
  end
end

describe("the test environment", function()
  teardown(iris.finalize)

  expect("openmp", 1)
  expect("opencl", 2)
  expect("cuda", 1)
end)

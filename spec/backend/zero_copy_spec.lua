-- Accelerators that work in host memory. The property spec runs random programs on them.
local iris = require "iris"
local suite = require "spec.conformance.suite"

suite.restart { archs = "openmp:opencl", zero_copy = true }
local host, device = iris.devices()[1], iris.devices()[2]

describe("zero copy on PoCL", function()
  teardown(iris.finalize)

  if not (device and device.zero_copy) then
    return pending("needs an OpenCL device that shares the host's memory")
  end

  it("moves nothing between the host and the device", function()
    local x, sum = iris.dmem("int32", 5000, math.abs), iris.dmem("int32", 5000)
    suite.run(device, "add", iris.w(sum), x, x, #x)
    suite.run(host, "add", iris.w(x), sum, sum, #x)
    suite.run(device, "add", sum, sum, x, #x)
    suite.expect(sum, function(i)
      return 6 * i
    end)
    local stats = iris.stats()
    assert.same({ 0, 0, 0 }, { stats.h2d, stats.d2h, stats.d2d })
  end)

  it("gives overlapping inputs their right values", function()
    local x, sum = iris.dmem("int32", 9, math.abs), iris.dmem("int32", 8)
    suite.run(device, "add", iris.w(sum), x:view { 1, 8 }, x:view { 2, 9 }, 8)
    suite.expect(sum, { 3, 5, 7, 9, 11, 13, 15, 17 })
  end)

  it("is off unless it is asked for", function()
    suite.restart { archs = "opencl" }
    assert.is_false(iris.devices()[1].zero_copy)
    suite.run(iris.devices()[1], "stamp", iris.dmem("int32", 4, math.abs), 4):wait()
    assert.equal(1, iris.stats().h2d)
  end)
end)

-- Kernels written for one back end, in the forms that users of IRIS bring.
local files = require "spec.support.files"
local iris = require "iris"
local shell = require "spec.support.shell"
local suite = require "spec.conformance.suite"

local sources = {
  openmp = "kernel.openmp.h",
  cuda = "kernel.cu",
  hip = "kernel.hip.cpp",
  levelzero = "kernel.cl",
  opencl = "kernel.cl",
}

local function fixture(name)
  return suite.fixtures .. "/" .. name
end

local function native(device, name, version, signature)
  local kernel = iris.kernel { name = name, [device.backend] = version, signature = signature }
  return kernel:with { on = device.name }
end

-- `kernel` is some offset_by. The count is prime, and the buffer is longer than the range.
local function expect_offset(kernel)
  local x = iris.dmem("int32", 2100, 1)
  kernel(1031, x, 41)
  suite.expect(x, function(i)
    return i <= 1031 and 42 or 1
  end)
end

local only = {}

function only.openmp(device)
  it("gives a C function the range's offset", function()
    local x = iris.dmem("int32", 6)
    native(device, "offset_by", fixture(sources.openmp)):with { offset = { 2 } }(3, x, 7)
    suite.expect(x, { 0, 0, 7, 7, 7, 0 })
  end)

  it("calls a plain C function with scalars of every kind", function()
    local source = [[
      void total(double *sum, signed char a, float b, unsigned short c, double d, long e,
                 float _Complex f, double _Complex g) {
        *sum = a + b + c + d + e + __imag__ f + __real__ g;
      }]]
    local sum = iris.dmem("double", 1)
    local total = native(device, "total", { source = source })
    total(nil, sum, -1, 0.5, 65535, 0.25, 2 ^ 40, { 9, 100 }, { 1000, 9 })
    assert.equal(-1 + 0.5 + 65535 + 0.25 + 2 ^ 40 + 100 + 1000, sum[1])
  end)

  it("calls a function of a shared library", function()
    local x = iris.dmem("uint8", 4, 1)
    local version = { library = "libc.so.6", symbol = "memset" }
    native(device, "set", version, "void set(void *to, int byte, size_t count)")(nil, x, 9, 3)
    suite.expect(x, { 9, 9, 9, 1 })
  end)
end

function only.hip(device)
  it("finds a kernel with C++ linkage, and gives it the group as its block", function()
    local source = [[
      __global__ void reverse(int *x) {
        __shared__ int values[4];
        values[threadIdx.x] = blockIdx.x * blockDim.x + threadIdx.x;
        __syncthreads();
        x[blockIdx.x * blockDim.x + threadIdx.x] = values[blockDim.x - 1 - threadIdx.x];
      }]]
    local x = iris.dmem("int32", 8)
    native(device, "reverse", { source = source }):with { group = { 4 } }(8, x)
    suite.expect(x, { 3, 2, 1, 0, 7, 6, 5, 4 })
  end)
end

function only.cuda(device)
  only.hip(device)

  it("refuses a range that no grid covers exactly", function()
    local label = native(device, "label", fixture(sources.cuda))
    local message = suite.failure_of(function()
      label({ 1, 70001 }, iris.dmem("int32", 70001), 1):wait()
    end)
    pcall(iris.synchronize)
    assert.matches("70001", message)
  end)

  if device.is_double then
    pending("runs PTX (the double cannot execute PTX; scripts/test-gpu covers it)")
  else
    it("runs PTX", function()
      local signature = "void offset_by(int *x, int amount)"
      expect_offset(native(device, "offset_by", fixture "offset_by.ptx", signature))
    end)
  end
end

for _, device in ipairs(suite.devices()) do
  describe("a native kernel " .. device.title, function()
    local path = fixture(sources[device.backend])

    it("runs from a file, on exactly its range", function()
      expect_offset(native(device, "offset_by", path))
    end)

    it("runs from a string, in two dimensions", function()
      local x = iris.dmem("int32", { 3, 4 })
      native(device, "label", { source = files.read(path) })({ 3, 2 }, x, 4)
      suite.expect(x, { 0, 1, 2, 0, 100, 101, 102, 0, 0, 0, 0, 0 })
    end)

    it("is preferred to the portable source", function()
      local source = "__kernel void offset_by(__global int *x, int amount) { x[0] = -amount; }"
      local kernel = iris.kernel { name = "offset_by", source = source, [device.backend] = path }
      expect_offset(kernel:with { on = device.name })
    end)

    if only[device.backend] then
      only[device.backend](device)
    end
  end)
end

describe("IRIS's default files", function()
  it("give a kernel of that name to every device", function()
    local script = [[
      local iris = require "iris"
      local kernel, x = iris.kernel { name = "offset_by" }, iris.dmem("int32", 1031)
      for _, device in ipairs(iris.devices()) do
        kernel:with { on = device }(#x, x, 1)
      end
      io.write(x[1], " ", x[#x])
      iris.finalize()]]
    local result = shell.lua(script, { env = { IRIS_KERNEL_DIR = suite.fixtures } })
    assert.equal(0, result.status, result.stderr)
    assert.equal(("%d %d"):format(#iris.devices(), #iris.devices()), result.stdout)
  end)
end)

teardown(iris.finalize)

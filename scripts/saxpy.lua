-- z = a * x + y, on whichever device suits it best. IRIS_ARCHS=opencl, say, chooses another.
local iris = require "iris"

local n = 1000000
local x = iris.dmem("float", n, function(i)
  return i
end)
local y = iris.dmem("float", n, 1)
local z = iris.dmem("float", n)

local saxpy = iris.kernel [[
  __kernel void saxpy(__global float *z, float a, __global const float *x,
                      __global const float *y) {
    size_t i = get_global_id(0);
    z[i] = a * x[i] + y[i];
  }]]

local task = saxpy(n, z, 10, x, y) -- returns at once
local result = z:totable() -- waits for that task and fetches z

-- Every value is below 2^24, so a float holds it exactly.
for i = 1, n do
  if result[i] ~= 10 * i + 1 then
    error(("z[%d] is %s, not %d"):format(i, result[i], 10 * i + 1))
  end
end

local device = assert(task:device())
print(("saxpy of %d floats is correct on %s (%s)"):format(n, device.name, device.model))

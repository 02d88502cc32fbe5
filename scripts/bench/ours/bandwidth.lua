-- Works that move much data. Each takes a back end and a number of elements, checks its result,
-- and prints samples in gigabytes a second.
local bench = require "scripts.bench.ours.bench"
local iris = require "iris"

local bandwidth = {}

-- As in ../saxpy.h and ../peers/cuda.cu.
local SAXPY_SAMPLES, SAXPY_CALLS, UPLOAD_SAMPLES = 5, 10, 3

local PREPARE = [[
  __kernel void prepare(__global float *x, __global float *y) {
    size_t i = get_global_id(0);
    x[i] = i % 1021;
    y[i] = i % 509 + 1;
  }]]
local SAXPY = [[
  __kernel void saxpy(__global float *z, float a, __global const float *x,
                      __global const float *y) {
    size_t i = get_global_id(0);
    z[i] = a * x[i] + y[i];
  }]]
local CHECK_SAXPY = [[
  __kernel void check_saxpy(__global const float *z, __global uint *wrong) {
    size_t i = get_global_id(0);
    if (z[i] != 2 * (i % 1021) + i % 509 + 1) *wrong = 1;
  }]]

function bandwidth.saxpy(backend, n)
  local x, y, z = iris.dmem("float", n), iris.dmem("float", n), iris.dmem("float", n)
  local saxpy = bench.kernel(backend, SAXPY)
  bench.kernel(backend, PREPARE, { x = "w", y = "w" })(n, x, y)
  saxpy(n, z, 2, x, y)
  for _ = 1, SAXPY_SAMPLES do
    local seconds = bench.time(function()
      for _ = 1, SAXPY_CALLS do
        saxpy(n, z, 2, x, y)
      end
    end)
    bench.sample("saxpy", 3 * 4 * n * SAXPY_CALLS / seconds / 1e9)
  end

  local wrong = iris.dmem("uint32", 1)
  bench.kernel(backend, CHECK_SAXPY)(n, z, wrong)
  -- The last element is read here too, in case both kernels stopped short of it.
  local last = 2 * ((n - 1) % 1021) + (n - 1) % 509 + 1
  assert(wrong[1] == 0 and z:view({ n, n })[1] == last, "saxpy is wrong")
  for _, array in ipairs { x, y, z } do
    array:free()
  end
end

local DIRTY = [[
  __kernel void dirty(__global uint *data, uint stamp) {
    size_t i = get_global_id(0);
    data[i] = i + stamp;
  }]]
local CHECK_UPLOAD = [[
  __kernel void check_upload(__global const uint *data, uint stamp, __global uint *wrong) {
    size_t i = get_global_id(0);
    if (data[i] != i + stamp) *wrong = 1;
  }]]

---The timed task checks one element, which brings all of them; the rest are checked afterwards.
function bandwidth.upload(backend, n)
  local data, wrong, bytes = iris.dmem("uint32", n), iris.dmem("uint32", 1), 4 * n
  local dirty = bench.kernel("openmp", DIRTY, { data = "w" })
  local check = bench.kernel(backend, CHECK_UPLOAD)
  for sample = 0, UPLOAD_SAMPLES do
    dirty(n, data, sample):wait()
    local before = iris.stats().h2d_bytes
    local seconds = bench.time(function()
      check(1, data, sample, wrong)
    end)
    assert(iris.stats().h2d_bytes - before >= bytes, "part of the buffer did not move")
    if sample > 0 then
      bench.sample("upload", bytes / seconds / 1e9)
    end
    check(n, data, sample, wrong)
  end
  assert(wrong[1] == 0, "the upload is wrong")
  data:free()
end

return bandwidth

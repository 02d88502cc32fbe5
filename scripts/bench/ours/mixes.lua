-- Usage: mixes.lua POLICY|BACKEND MIX...
-- Mixes of small and large kernels over a GPU and the host, in milliseconds.
local bench = require "scripts.bench.ours.bench"
local iris = require "iris"

local WARM_UPS, SAMPLES = 2, 5
local TINY, MEDIUM, LARGE = 2 ^ 6, 2 ^ 16, 2 ^ 23

local SOURCE = [[
  __kernel void count(__global float *x, int steps) {
    size_t i = get_global_id(0);
    float value = x[i];
    for (int step = 0; step < steps; step++) value += 1;
    x[i] = value;
  }
  __kernel void sign_of(__global float *sign, __global const float *x) { *sign = x[0] > 0; }
  __kernel void add(__global float *x, __global const float *amount) {
    x[get_global_id(0)] += *amount;
  }]]

iris.init { archs = "openmp:cuda" }
local is_backend = arg[1] == "openmp" or arg[1] == "cuda"

local function kernel(name, modes)
  local options = is_backend and { on = arg[1] } or { policy = arg[1] }
  return iris.kernel({ source = SOURCE, name = name, modes = modes }):with(options):prepare()
end

local count, sign_of, add = kernel("count"), kernel("sign_of", { sign = "w" }), kernel("add")

---What every element of each array should hold.
local expected = {}

local function arrays(how_many, size)
  local list = {}
  for i = 1, how_many do
    list[i] = iris.dmem("float", size)
    expected[list[i]] = 0
  end
  return list
end

local function count_all(list, steps)
  for _, x in ipairs(list) do
    count(#x, x, steps)
    expected[x] = expected[x] + steps
  end
end

---Each makes its data, and returns the number of rounds and one round.
local mixes = {}

function mixes.small()
  local small = arrays(8, TINY)
  return 1000, function()
    count_all(small, 1)
  end
end

function mixes.large()
  local large = arrays(4, LARGE)
  return 25, function()
    count_all(large, 8)
  end
end

function mixes.apart()
  local small, medium, large = arrays(16, TINY), arrays(2, MEDIUM), arrays(1, LARGE)
  return 100,
    function()
      count_all(large, 8)
      count_all(medium, 8)
      count_all(small, 1)
    end
end

function mixes.coupled()
  local large, sign = arrays(1, LARGE), iris.dmem("float", 1)
  local x = large[1]
  return 50,
    function()
      count_all(large, 4)
      sign_of(1, sign, x)
      add(#x, x, sign)
      expected[x] = expected[x] + 1
    end
end

function mixes.serial()
  local serial, large = arrays(8, 1), arrays(1, LARGE)
  return 50, function()
    count_all(serial, 20000)
    count_all(large, 8)
  end
end

function mixes.touched()
  local touched, large = arrays(1, 4 * MEDIUM), arrays(1, LARGE)
  return 100,
    function()
      count_all(touched, 1)
      count_all(large, 8)
      touched[1]:acquire("rw")
      touched[1]:release()
    end
end

local function measure(name)
  local rounds, round = mixes[name]()
  for sample = 1 - WARM_UPS, SAMPLES do
    local seconds = bench.time(function()
      for _ = 1, bench.scaled(rounds) do
        round()
      end
    end)
    if sample > 0 then
      bench.sample(name, seconds * 1e3)
    end
  end
  for x, value in pairs(expected) do
    assert(x[1] == value and x[#x] == value, "the mix " .. name .. " is wrong")
    x:free()
  end
  expected = {}
end

for i = 2, #arg do
  measure(arg[i])
end

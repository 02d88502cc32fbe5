-- Usage: portable.lua openmp|cuda WORK...
-- Times kernels of ../kernels/portable.cl, with the sizes and counts of ../peers/portable_peer.h.
local bench = require "scripts.bench.ours.bench"
local iris = require "iris"

local SAMPLES, SIDE_STEP, TRIALS = 5, 64, 10
local GROUP, TILE, FACTOR, UNWRITTEN = 256, 16, 2, -1
local SIDES = { openmp = { 4096, product = 768 }, cuda = { 16384, product = 4096 } }

local backend = arg[1]
iris.init { archs = backend == "openmp" and backend or "openmp:" .. backend }

local function kernel(name, group, modes)
  local file = "scripts/bench/kernels/portable.cl"
  local options = { on = backend .. ":0", group = group }
  return iris.kernel({ file = file, name = name, modes = modes }):with(options)
end

---Each launches once, and returns its bytes or operations.
local works = {
  saxpy = { number = 0, calls = 5, group = "tune" },
  stencil = { number = 1, calls = 5, group = "tune" },
  reduction = { number = 2, calls = 5, group = GROUP, inputs_per_result = 2 * GROUP },
  product = { number = 3, calls = 2, group = { TILE, TILE } },
}

function works.saxpy.launch(saxpy, side, out, x, y)
  saxpy(#x, out, FACTOR, x, y)
  return 12 * side * side
end

function works.stencil.launch(stencil, side, out, x)
  stencil({ side, side }, out, x, side)
  return 8 * side * side
end

function works.reduction.launch(reduction, side, out, x)
  reduction(#x / 2, out, x)
  return 4 * side * side
end

function works.product.launch(product, side, out, x, y)
  product({ side, side }, out, x, y, side)
  return 2 * side * side * side
end

local prepare = kernel("prepare", nil, { out = "w", x = "w", y = "w" })
local verify = kernel("verify")

local function measure(name)
  local work, timed = works[name], kernel(name, works[name].group)
  local full_side = SIDES[backend][name] or SIDES[backend][1]
  local side = math.ceil(bench.scaled(full_side) / SIDE_STEP) * SIDE_STEP
  local n = side * side
  local out, x, y = iris.dmem("float", n), iris.dmem("float", n), iris.dmem("float", n)
  prepare(n, out, x, y)
  local amount = work.launch(timed, side, out, x, y)
  local function sample()
    for _ = 1, work.calls do
      work.launch(timed, side, out, x, y)
    end
  end
  for _ = 1, work.group == "tune" and TRIALS or 0 do
    bench.time(sample)
  end
  for _ = 1, SAMPLES do
    bench.sample(name, amount * work.calls / bench.time(sample) / 1e9)
  end

  local count, wrong = n / (work.inputs_per_result or 1), iris.dmem("uint32", 1)
  verify(count, out, work.number, side, wrong)
  -- The last result is read here too, in case both kernels stopped short of it.
  assert(wrong[1] == 0 and out:view({ count, count })[1] > UNWRITTEN, name .. " is wrong")
  for _, array in ipairs { out, x, y } do
    array:free()
  end
end

for i = 2, #arg do
  measure(arg[i])
end

-- A tiled product as it must be done without DMEM's coherence, or without 2-D copies. Both use the
-- same tile kernel as iris.linalg, on copies of the matrices in which each tile is contiguous.
local batches = require "iris.linalg.batches"
local dense = require "scripts.bench.ours.dense"
local iris = require "iris"
local routines = require "iris.linalg.routines"

local staged = {}

-- As many sets of device buffers as tasks are admitted ahead, so that copies overlap with kernels.
local STAGING_SETS = 8

local copy = {
  source = [[
    __kernel void copy(__global double *to, __global const double *from, ulong to_pitch,
                       ulong from_pitch, ulong to_column, ulong from_column) {
      size_t j = get_global_id(0), i = get_global_id(1);
      to[i * to_pitch + to_column + j] = from[i * from_pitch + from_column + j];
    }]],
}

---A matrix, and its copy with one tile after another. A tile is copied from or to its whole band of
---rows, which the host reaches in place, so that flattening costs one pass.
local function flatten(matrix, side)
  local n, kernel = matrix.shape[1], iris.kernel(copy):with { on = "openmp" }
  local count, bands = n / side, iris.tiling(matrix, { side, n })
  local self = { array = iris.dmem("double", { count * n, side }) }
  local tiles = iris.tiling(self.array, side)

  function self.at(i, j)
    return tiles:at((i - 1) * count + j, 1)
  end
  function self.pack(i, j)
    kernel({ side, side }, iris.w(self.at(i, j)), bands:at(i, 1), side, n, 0, (j - 1) * side)
  end
  function self.unpack(i, j)
    kernel({ side, side }, bands:at(i, 1), self.at(i, j), n, side, (j - 1) * side, 0)
  end
  return self
end

local function each_tile(count, action)
  for i = 1, count do
    for j = 1, count do
      action(i, j)
    end
  end
end

---In the order of linalg.gemm.
local function each_task(count, action)
  local result = { rows = count, columns = count }
  ---@cast result iris.linalg.Grid
  for _, batch in ipairs(batches.of_product(result, 0, math.huge)) do
    for k = 1, count do
      for _, place in ipairs(batch) do
        action(place[1], place[2], k)
      end
    end
  end
end

---@param product bench.Product
local function flatten_all(product, side)
  return flatten(product.A, side), flatten(product.B, side), flatten(product.C, side)
end

---Each tile is packed before its first use, and unpacked after its last.
---@param product bench.Product
---@param how table
function staged.flattening(product, side, how)
  local count, a, b, c = product.n / side, flatten_all(product, side)
  return dense.product_rates(product, true, function()
    each_task(count, function(i, j, k)
      if j == 1 then
        a.pack(i, k)
      end
      if i == 1 then
        b.pack(k, j)
      end
      routines.gemm(how, c.at(i, j), a.at(i, k), b.at(k, j), 1, k == 1 and 0 or 1)
      if k == count then
        c.unpack(i, j)
      end
    end)
  end)
end

local function copying_multiplier(side, how)
  local sets, turn = {}, 0
  for i = 1, STAGING_SETS do
    local shape = { side, side }
    sets[i] = { iris.dmem("double", shape), iris.dmem("double", shape), iris.dmem("double", shape) }
  end
  return function(c, a, b, is_first)
    turn = turn % STAGING_SETS + 1
    local set = sets[turn]
    local upload = iris.task():h2d(set[2], a):h2d(set[3], b)
    if not is_first then
      upload:h2d(set[1], c)
    end
    upload:submit(how)
    routines.gemm(how, set[1], set[2], set[3], 1, is_first and 0 or 1)
    iris.task():d2h(set[1], c):submit(how)
  end
end

---Each task copies its tiles in and its result out. The flattening is not timed.
---@param product bench.Product
---@param how table
function staged.copying(product, side, how)
  local count, a, b, c = product.n / side, flatten_all(product, side)
  local multiply, bytes = copying_multiplier(side, how), 8 * #product.C
  local rates = dense.rates {
    flops = 2 * product.n ^ 3,
    prepare = function()
      each_tile(count, a.pack)
      each_tile(count, b.pack)
    end,
    submit = function()
      each_task(count, function(i, j, k)
        multiply(c.at(i, j), a.at(i, k), b.at(k, j), k == 1)
      end)
    end,
    bytes_in = 2 * count * bytes,
    bytes_out = count * bytes,
  }
  each_tile(count, c.unpack)
  dense.check_product(product.C)
  return rates
end

return staged

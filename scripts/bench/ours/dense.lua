-- What the linear algebra programs share: the data and checks of ../dense.h, and timing.
local bench = require "scripts.bench.ours.bench"
local iris = require "iris"

local dense = { DEFINITE = 0, LEFT = 1, RIGHT = 2, PROBE = 3 }

local LOWER, UPPER, UNIT, TRANSPOSED = 1, 2, 4, 8

-- As in ../peers/dense_peer.h.
local SAMPLES, TOLERANCE = 2, 1e-11

local function on_host(name, ...)
  return iris.kernel { name = name, openmp = "scripts/bench/dense.h" }(nil, ...)
end

---@param matrix iris.Dmem
function dense.fill(matrix, kind)
  on_host("dense_fill", iris.w(matrix), matrix.shape[1], kind)
  return matrix
end

function dense.matrix(n, kind)
  return dense.fill(iris.dmem("double", { n, n }), kind)
end

local function check(name, result, ...)
  local relative_error = iris.dmem("double", 1, 1)
  on_host(name, relative_error, result, result.shape[1], ...)
  assert(relative_error[1] < TOLERANCE, "the result is wrong")
end

function dense.check_product(C)
  check("dense_check_product", C)
end

function dense.check_cholesky(A)
  check("dense_check_factors", A, LOWER, LOWER + TRANSPOSED)
end

function dense.check_lu(A)
  check("dense_check_factors", A, LOWER + UNIT, UPPER)
end

---@class bench.DenseWork
---@field flops number
---@field prepare fun() puts the inputs on the host alone
---@field submit fun()
---@field bytes_in number that must be copied in each repetition
---@field bytes_out number

---@param work bench.DenseWork
---@return number[] rates in GFLOP/s, without that of the first run, which pins and compiles
function dense.rates(work)
  local rates = {}
  for sample = 0, SAMPLES do
    work.prepare()
    iris.synchronize()
    local before = iris.stats()
    local seconds = bench.time(work.submit)
    local after = iris.stats()
    assert(after.h2d_bytes - before.h2d_bytes >= work.bytes_in, "it did not start on the host")
    assert(after.d2h_bytes - before.d2h_bytes >= work.bytes_out, "it did not end on the host")
    rates[#rates + 1] = sample > 0 and work.flops / seconds / 1e9 or nil
  end
  return rates
end

---Matrices for C = A B, which `multiply` computes.
---@class bench.Product
---@field n integer
---@field A iris.Dmem
---@field B iris.Dmem
---@field C iris.Dmem

---@return bench.Product
function dense.product(n)
  local A, B = dense.matrix(n, dense.LEFT), dense.matrix(n, dense.RIGHT)
  return { n = n, A = A, B = B, C = iris.dmem("double", { n, n }) }
end

---Taking an array for writing drops its copies on devices.
---@param ... iris.Dmem
function dense.recall(...)
  for _, array in ipairs { ... } do
    array:acquire "rw"
    array:release()
  end
end

---@param product bench.Product
---@param is_copied boolean whether it runs on a device with memory of its own
---@param multiply fun()
---@return number[]
function dense.product_rates(product, is_copied, multiply)
  local bytes = is_copied and 8 * #product.C or 0
  dense.fill(product.C, dense.PROBE)
  local rates = dense.rates {
    flops = 2 * product.n ^ 3,
    prepare = function()
      dense.recall(product.A, product.B, product.C)
    end,
    submit = multiply,
    bytes_in = 2 * bytes,
    bytes_out = bytes,
  }
  dense.check_product(product.C)
  return rates
end

return dense

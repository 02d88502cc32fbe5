local iris = require "iris"
local linalg = require "iris.linalg"
local support = require "spec.linalg.support"

local function zeros(...)
  return iris.dmem("double", { ... })
end

describe("linalg", function()
  setup(support.restart)
  teardown(iris.finalize)

  it("refuses misuse at the script's line, before it submits anything", function()
    local A, B, x = zeros(3, 3), zeros(3, 3), zeros(3)
    local floats, before = iris.dmem("float", { 3, 3 }), iris.stats().tasks
    for text, call in pairs {
      ["B must be a DMEM, not nil"] = { "gemm", A, B },
      ["A must hold float or double, not int32"] = { "lu", iris.dmem("int", { 2, 2 }) },
      ["A must hold float or double, not untyped memory"] = { "lu", iris.mem(8) },
      ["B holds float, but the first operand holds double"] = { "solve", A, floats },
      ["A has 3 dimensions, and the most is 2"] = { "cholesky", zeros(2, 2, 2) },
      ["A is empty"] = { "cholesky", zeros(0, 0) },
      ["A must be a square matrix, not of shape {2, 3}"] = { "lu", zeros(2, 3) },
      ["3 x 3 times 2 x 3 does not give C, which is 3 x 3"] = { "gemm", A, B, zeros(2, 3) },
      ["2 x 3 times its transpose does not give C"] = { "syrk", A, zeros(2, 3) },
      ["A is 3 x 3, but B has 1 columns"] = { "trsm", A, x, { right = true } },
      ["A is 3 x 3, but B has 4 rows"] = { "solve", A, zeros(4) },
      ["C is written, so it cannot overlap another operand"] = { "gemm", A, B, A },
      ["B is written, so it cannot overlap another"] = { "solve", A, A:view({ 1, 3 }, { 3, 3 }) },
      ["y is written, so it cannot partly overlap"] = {
        "axpy",
        x:view { 1, 2 },
        1,
        x:view { 2, 3 },
      },
      ["x has shape {3}, but y has {3, 3}"] = { "axpy", A, 1, x },
      ["alpha must be a number or a DMEM of one double, not a DMEM"] = { "axpy", A, x, B },
      ['beta must be a number or a DMEM of one double, not "2"'] = { "syrk", A, B, { beta = "2" } },
      ["out must have one element, not 3"] = { "dot", x, A, B },
      ["pivot must be true or false, not 0"] = { "lu", A, { pivot = 0 } },
      ["tile must be a whole number, 1 or more, not 0"] = { "lu", A, { tile = 0 } },
      ['there is no device for "gpu"'] = { "cholesky", A, { on = "gpu" } },
    } do
      support.raises(("linalg.%s: %s"):format(call[1], text), function()
        linalg[call[1]](call[2], call[3], call[4], call[5])
      end)
    end
    support.raises('linalg.lu has no option "upper"', function()
      linalg.lu(A, { upper = true })
    end)
    assert.equal(before, iris.stats().tasks)
  end)

  it("refuses a scalar that lies in what it writes", function()
    local C, A = zeros(3, 3), zeros(3, 3)
    local cell, before = C:view({ 1, 1 }, { 1, 1 }), iris.stats().tasks
    for _, call in ipairs {
      { "gemm", C, A, A, { alpha = cell, tile = 1 } },
      { "gemm", C, A, A, { beta = cell, tile = 1 } },
      { "syrk", C, A, { beta = cell, tile = 1 } },
      { "add", C, A, A, { alpha = cell, tile = 1 } },
      { "axpy", C, cell, A, { tile = 1 } },
      { "trsm", A, C, { alpha = cell, tile = 1 } },
      { "dot", cell, A, C, { tile = 1 } },
    } do
      support.raises("is written, so it cannot overlap another operand", function()
        linalg[call[1]](call[2], call[3], call[4], call[5])
      end)
    end
    assert.equal(before, iris.stats().tasks)
  end)
end)

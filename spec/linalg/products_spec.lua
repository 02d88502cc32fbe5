local iris = require "iris"
local linalg = require "iris.linalg"
local support = require "spec.linalg.support"

local random, store, fetch, near = support.random, support.store, support.fetch, support.near

local function stored(m, is_transposed)
  return store(is_transposed and support.transposed(m) or m)
end

describe("linalg on the host:", function()
  setup(support.restart)
  teardown(iris.finalize)

  for element_type in pairs(support.TOLERANCES) do
    it("gemm of " .. element_type .. " ignores what C held, with any tile", function()
      local a, b = random(11, 7), random(7, 14)
      for _, options in ipairs { {}, { tile = 1 }, { tile = 3 }, { tile = 12 } } do
        local C = iris.dmem(element_type, { 11, 14 }, 0 / 0)
        linalg.gemm(C, store(a, element_type), store(b, element_type), options):wait()
        near(support.product(a, b), fetch(C), element_type)
      end
    end)
  end

  it("gemm scales and transposes", function()
    local a, b, c = random(14, 9), random(9, 5), random(14, 5)
    for _, options in ipairs(support.combinations { "transpose_a", "transpose_b" }) do
      options.tile, options.alpha, options.beta = 4, -2, 0.5
      local C = store(c)
      linalg.gemm(C, stored(a, options.transpose_a), stored(b, options.transpose_b), options)
      near(support.sum(-2, support.product(a, b), 0.5, c), fetch(C))
    end
  end)

  it("gemm takes vectors, and scalars in DMEMs", function()
    local a, x, y = random(9, 7), random(7, 1), random(9, 1)
    local Y, scalars = store(y, "double", 9), iris.dmem("double", 2, { 3, -1 })
    local options = { tile = 4, alpha = scalars:view { 1, 1 }, beta = scalars:view { 2, 2 } }
    linalg.gemm(Y, store(a), store(x, "double", 7), options)
    near(support.sum(3, support.product(a, x), -1, y), fetch(Y))
  end)

  it("gemm works on views of one array", function()
    local M = store(random(12, 12))
    local A, B = M:view({ 1, 5 }, { 2, 8 }), M:view({ 6, 12 }, { 1, 4 })
    local C, expected = M:view({ 7, 11 }, { 8, 11 }), support.product(fetch(A), fetch(B))
    linalg.gemm(C, A, B, { tile = 3 })
    near(expected, fetch(C))
  end)

  it("syrk updates one triangle and keeps the other", function()
    local a, c = random(10, 7), random(10, 10)
    local full = support.sum(2, support.product(a, support.transposed(a)), -1, c)
    for _, options in ipairs(support.combinations { "transpose", "upper" }) do
      options.tile, options.alpha, options.beta = 4, 2, -1
      local C = store(c)
      linalg.syrk(C, stored(a, options.transpose), options)
      local expected = support.map(c, function(value, i, j)
        return (i == j or options.upper == (i < j)) and full[i][j] or value
      end)
      near(expected, fetch(C))
    end
  end)

  it("add combines arrays, one of which may be the result", function()
    local a, b = random(7, 5), random(7, 5)
    local A, B, C = store(a), store(b), iris.dmem("double", { 7, 5 })
    linalg.add(C, A, B)
    near(support.sum(1, a, 1, b), fetch(C))
    linalg.add(B, A, B, { tile = 3, alpha = iris.dmem("double", 1, 2), beta = -3 }):wait()
    near(support.sum(2, a, -3, b), fetch(B))
  end)

  it("axpy and dot chain through a DMEM, in any number of tiles", function()
    for _, options in ipairs { {}, { tile = 2 } } do
      local x, y = iris.dmem("float", { 3, 3, 5 }, 2), iris.dmem("float", { 3, 3, 5 }, 3)
      local out = iris.dmem("float", 1, 99)
      linalg.dot(out, x, y, options)
      linalg.axpy(y, out, x, options)
      linalg.axpy(y, -0.5, x, options)
      linalg.dot(out, y, x, options)
      assert.equal(45 * 2 * (3 + 270 * 2 - 1), out[1])
    end
  end)
end)

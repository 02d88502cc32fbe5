-- A NaN must not make a result depend on whether a library or a portable kernel computed it.
local iris = require "iris"
local linalg = require "iris.linalg"
local support = require "spec.linalg.support"

local NAN = 0 / 0

local function square(value)
  return iris.dmem("double", { 2, 2 }, value)
end

for _, backend in ipairs { "openmp", "cuda" } do
  describe("linalg on " .. backend .. ":", function()
    setup(function()
      support.restart { archs = "openmp:cuda" }
    end)
    teardown(iris.finalize)

    it("cholesky names the first pivot that is a NaN", function()
      for _, tile in ipairs { 4, 9 } do
        local a = support.definite(9)
        a[6][2] = NAN
        local A = support.store(a)
        support.fails("definite at index 6", linalg.cholesky(A, { tile = tile, on = backend }), A)
      end
    end)

    it("a coefficient of zero hides its operand", function()
      local C, B = square(1), square(NAN)
      linalg.axpy(C, 0, square(NAN), { on = backend })
      linalg.add(C, C, square(NAN), { alpha = 3, beta = 0, on = backend })
      linalg.trsm(square(1), B, { alpha = 0, on = backend })
      assert.same({ { 3, 3, 3, 3 }, { 0, 0, 0, 0 } }, { C:totable(), B:totable() })
    end)

    it("solve keeps an infinite element from spreading", function()
      local b = iris.dmem("double", 2, 1)
      linalg.solve(square { 1, 0, 0, math.huge }, b, { on = backend })
      assert.same({ 1, 0 }, b:totable())
    end)
  end)
end

local iris = require "iris"
local linalg = require "iris.linalg"
local support = require "spec.linalg.support"

local random, store, fetch, near = support.random, support.store, support.fetch, support.near
local product, transposed, triangle = support.product, support.transposed, support.triangle

local function l_times_u(factors)
  return product(triangle(factors, false, true), triangle(factors, true))
end

local function without_column(m, column)
  return support.map(m, function(value, _, j)
    return j == column and 0 or value
  end)
end

describe("linalg on the host:", function()
  setup(support.restart)
  teardown(iris.finalize)

  it("trsm solves all sixteen forms, and reads one triangle", function()
    local a = support.sum(1, support.definite(10), 1, random(10, 10))
    for _, options in ipairs(support.combinations { "right", "upper", "transpose", "unit" }) do
      options.tile, options.alpha = 4, 2
      local b = options.right and random(7, 10) or random(10, 7)
      local B, t = store(b), triangle(a, options.upper, options.unit)
      linalg.trsm(store(a), B, options):wait()
      t = options.transpose and transposed(t) or t
      near(support.sum(2, b, 0, b), options.right and product(fetch(B), t) or product(t, fetch(B)))
    end
  end)

  for element_type in pairs(support.TOLERANCES) do
    it("cholesky of " .. element_type .. " fills one triangle and keeps the other", function()
      for _, options in ipairs { {}, { tile = 4 }, { tile = 5, upper = true } } do
        local a = support.definite(14)
        local A = store(a, element_type)
        linalg.cholesky(A, options)
        local lower = options.upper and transposed(fetch(A)) or fetch(A)
        near(a, product(triangle(lower), transposed(triangle(lower))), element_type)
        near(triangle(a, true, true), triangle(lower, true, true), element_type)
      end
    end)

    it("lu of " .. element_type .. " factors without pivoting", function()
      local a = support.sum(1, support.definite(14), 1, random(14, 14))
      local A = store(a, element_type)
      local _, pivots = linalg.lu(A, { tile = 4, pivot = false })
      near(a, l_times_u(fetch(A)), element_type)
      assert.is_nil(pivots)
    end)

    it("lu of " .. element_type .. " takes the largest pivot of the whole column", function()
      for _, options in ipairs { {}, { tile = 1 }, { tile = 4 } } do
        local a = random(14, 14)
        a[1][1] = 0
        local A = store(a, element_type)
        local _, pivots = linalg.lu(A, options)
        for i, other in ipairs(pivots:totable()) do
          a[i], a[other] = a[other], a[i]
        end
        near(a, l_times_u(fetch(A)), element_type)
        support.map(triangle(fetch(A), false, true), function(value)
          assert.is_true(math.abs(value) <= 1)
        end)
      end
    end)

    it("solve of " .. element_type .. " takes a matrix or a vector, and keeps A", function()
      for _, columns in ipairs { 1, 6 } do
        local a, b = random(13, 13), random(13, columns)
        local A, B = store(a, element_type), store(b, element_type, columns == 1 and 13 or nil)
        linalg.solve(A, B, { tile = 4 })
        near(b, product(a, fetch(B)), element_type)
        near(a, fetch(A), element_type)
      end
    end)
  end

  it("cholesky names the first index that is not positive", function()
    local a = support.definite(14)
    a[7][7], a[11][11] = -1, -1
    local A = store(a)
    local task = linalg.cholesky(A, { tile = 4 })
    support.fails("not positive definite at index 7", task, A:view({ 9, 9 }, { 8, 8 }))
  end)

  it("lu names the first zero pivot", function()
    local a = without_column(support.definite(14), 10)
    local A = store(a)
    support.fails("pivot at index 10", linalg.lu(A, { tile = 4, pivot = false }), A)
    support.fails("singular at index 10", linalg.lu(store(a), { tile = 4 }))
  end)

  it("solve and trsm name a singular index, and leave A usable", function()
    local a = without_column(support.definite(9), 6)
    for _, solver in ipairs { linalg.solve, linalg.trsm } do
      local A, B = store(a), store(random(9, 2))
      support.fails("singular at index 6", solver(A, B, { tile = 4 }), B)
      near(a, fetch(A))
    end
  end)
end)

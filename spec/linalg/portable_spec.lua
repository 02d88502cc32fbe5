-- The kernels of one work-group, on the OpenCL compiler that is hardest on barriers.
local iris = require "iris"
local linalg = require "iris.linalg"
local support = require "spec.linalg.support"

local store, fetch = support.store, support.fetch

describe("linalg on OpenCL agrees with the host:", function()
  setup(function()
    support.restart { archs = "openmp:opencl" }
  end)
  teardown(iris.finalize)

  local function compare(routine, make, pivot)
    for _, order in ipairs { 3, 17, 70 } do
      local a = make(order, order)
      local expected, found = store(a), store(a)
      routine(expected, { on = "openmp", pivot = pivot })
      routine(found, { on = "opencl", pivot = pivot })
      support.near(fetch(expected), fetch(found))
    end
  end

  it("lu, with rows to exchange that are shorter than the group", function()
    compare(linalg.lu, support.random)
  end)

  it("lu without pivoting", function()
    compare(linalg.lu, support.definite, false)
  end)

  it("cholesky", function()
    compare(linalg.cholesky, support.definite)
  end)

  it("lu takes the first of equal pivots", function()
    local A = iris.dmem("double", { 70, 70 }, function(i, j)
      return (i == j and 1 or 0) + (j == 1 and (i == 9 or i == 66) and 2 or 0)
    end)
    local _, pivots = linalg.lu(A, { on = "opencl" })
    assert.equal(9, pivots[1])
  end)
end)

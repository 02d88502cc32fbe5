-- linalg on devices with memory of their own: its results, and what it copies.
local iris = require "iris"
local linalg = require "iris.linalg"
local shell = require "spec.support.shell"
local support = require "spec.linalg.support"

local random, store, fetch, near = support.random, support.store, support.fetch, support.near

local function counted(action)
  local before = iris.stats()
  action():wait()
  local counts = iris.stats()
  for key, count in pairs(counts) do
    counts[key] = count - before[key]
  end
  return counts
end

describe("linalg on GPUs", function()
  setup(function()
    support.restart { archs = "openmp:cuda" }
  end)
  teardown(iris.finalize)

  it("solves with its tasks dealt to every device in turn", function()
    local a, b = random(11, 11), random(11, 5)
    local B = store(b)
    linalg.solve(store(a), B, { tile = 4, policy = "roundrobin" })
    near(b, support.product(a, fetch(B)))
  end)

  it("copies each input of gemm in once, and each tile of the result out", function()
    local a, b = random(10, 10), random(10, 10)
    local A, B, C = store(a), store(b), store(a)
    local counts = counted(function()
      return linalg.gemm(C, A, B, { tile = 4, on = "cuda:0" })
    end)
    assert.same({ 18, 9, 8 * #C }, { counts.h2d, counts.d2h, counts.d2h_bytes })
    near(support.product(a, b), fetch(C))
  end)

  it("leaves a product on the device if asked to", function()
    local A, C = store(random(6, 6)), iris.dmem("double", { 6, 6 })
    local counts = counted(function()
      return linalg.gemm(C, A, A, { tile = 4, on = "cuda:0", flush = false })
    end)
    assert.equal(0, counts.d2h)
  end)

  it("moves one triangle for cholesky", function()
    local A = store(support.definite(12))
    local counts = counted(function()
      return linalg.cholesky(A, { tile = 4, on = "cuda:0" })
    end)
    assert.equal(6 * 16 * 8, counts.h2d_bytes)
    assert.is_true(counts.d2h_bytes < 7 * 16 * 8)
  end)

  it("cuts a thin array into as few tiles as a vector", function()
    support.restart { archs = "openmp:cuda", memory_limit = 64 * 1000 * 8 }
    local function tasks_for(shape)
      local y = iris.dmem("double", shape, 1)
      local counts = counted(function()
        return linalg.axpy(y, 2, y, { on = "cuda:0" })
      end)
      assert.equal(iris.dmem("double", shape, 3):bytes(), y:bytes())
      return counts.tasks
    end
    for _, shape in ipairs { { 2000, 2 }, { 1, 4000 }, { 1000, 2, 2 } } do
      assert.equal(tasks_for(4000), tasks_for(shape))
    end
  end)

  it("chooses tiles that fit a third of the data", function()
    support.restart { archs = "openmp:cuda", memory_limit = 90 * 90 * 8 }
    local a, b = random(90, 90), random(90, 90)
    local C = iris.dmem("double", { 90, 90 })
    local counts = counted(function()
      return linalg.gemm(C, store(a), store(b), { on = "cuda:0" })
    end)
    near(support.product(a, b), fetch(C))
    assert.is_true(counts.evictions > 0)
  end)
end)

describe("the example cg", function()
  it("checks its result", function()
    local env = { IRIS_ARCHS = "openmp" }
    local output = shell.output({ shell.interpreter, "scripts/cg.lua", "50" }, { env = env })
    assert.is_truthy(output:find("correct", 1, true), output)
  end)
end)

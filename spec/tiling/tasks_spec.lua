-- Tiles as the arguments of tasks, on devices with memory of their own.
local iris = require "iris"
local shell = require "spec.support.shell"
local support = require "spec.api.support"

describe("tasks on tiles", function()
  local add

  setup(function()
    support.restart { archs = "openmp:cuda", copies = { cuda = 2 } }
    add = support.add_kernel():with { on = "cuda" }
  end)
  teardown(iris.finalize)

  it("mix with tasks on the whole array", function()
    local A, expected = iris.dmem("int", { 5, 7 }, 1), {}
    local anywhere = support.add_kernel():with { policy = "roundrobin" }
    for round = 1, 2 do
      for tile, i, j in iris.tiling(A, { 2, 3 }):tiles() do
        anywhere(#tile, tile, 10 * i + j)
      end
      anywhere(#A, A, 100 * round)
    end
    for i = 1, 5 do
      for j = 1, 7 do
        expected[#expected + 1] = 301 + 2 * (10 * math.ceil(i / 2) + math.ceil(j / 3))
      end
    end
    assert.same(expected, A:totable())
  end)

  it("move a 3-D tile in one copy each way", function()
    local A = iris.dmem("int", { 4, 5, 6 }, function(i, j, k)
      return 100 * i + 10 * j + k
    end)
    local tile, before = iris.tiling(A, { 2, 3, 4 }):at(2, 2, 1), iris.stats()
    add(#tile, tile, 1000)
    tile:flush():wait()
    local after = iris.stats()
    for _, direction in ipairs { "h2d", "d2h" } do
      local bytes = direction .. "_bytes"
      assert.equal(1, after[direction] - before[direction])
      assert.equal(4 * #tile, after[bytes] - before[bytes])
    end
    assert.same({ 1454, 455, 254 }, { A:get(4, 5, 4), A:get(4, 5, 5), A:get(2, 5, 4) })
  end)

  it("are dealt out by their place under block_cycle, ragged ones too", function()
    local cyclic = add:with { policy = { "block_cycle", grid = { 2, 2 } } }
    local T, names = iris.tiling(iris.dmem("int", { 7, 10 }), 3), {}
    for tile, i, j in T:tiles { from = { 3, 3 } } do
      local task = cyclic(#tile, tile, 1)
      task:wait()
      names[#names + 1] = ("%d%d %s"):format(i, j, task:device().name)
    end
    assert.same({ "33 cuda:0", "34 cuda:1" }, names)
  end)

  it("show policies their indices, whatever else cuts the array", function()
    iris.policy.define("spy", function(task, devices, state)
      state.tile = task.args[1].tile
      return devices[1]
    end)
    local A, spied = iris.dmem("int", { 11, 14 }), add:with { policy = "spy" }
    for _, T in ipairs {
      iris.tiling(A, 4),
      iris.tiling(A, 4, { halo = 2 }),
      iris.tiling(A, 5, { stride = { 3, 6 } }),
      iris.tiling(A:view({ 6, 11 }, { 4, 12 }), 4),
    } do
      for tile, i, j in T:tiles() do
        for _, view in ipairs { tile, T:interior(i, j) } do
          spied(#view, view, 1):wait()
          assert.same({ i, j }, iris.policy.state("spy").tile)
        end
      end
    end
  end)
end)

describe("the example", function()
  for _, name in ipairs { "gemm", "lu", "jacobi" } do
    it(name .. " checks its result on the host and two GPUs in turn", function()
      local env = { IRIS_ARCHS = "openmp:cuda", IRIS_POLICY = "roundrobin" }
      local output = shell.output(
        { shell.interpreter, "scripts/" .. name .. ".lua", "140" },
        { env = env }
      )
      assert.is_truthy(output:find("correct", 1, true), output)
    end)
  end
end)

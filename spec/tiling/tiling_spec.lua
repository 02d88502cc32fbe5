-- Which elements each tile covers, and the orders in which tiles are visited.
local iris = require "iris"
local support = require "spec.api.support"

local function numbered(shape)
  local count = 0
  return iris.dmem("int", shape, function()
    count = count + 1
    return count
  end)
end

local function contents(tiling)
  local list = {}
  for tile in tiling:tiles() do
    list[#list + 1] = tile:totable()
  end
  return list
end

-- The places that an iterator visits, such as "11 12 21".
local function visited(tiling, options)
  local places = {}
  for _, i, j, k in tiling:tiles(options) do
    places[#places + 1] = table.concat { i, j, k }
  end
  return table.concat(places, " ")
end

local function of_counts(counts)
  return iris.tiling(iris.dmem("int", counts), 1)
end

describe("a tiling", function()
  setup(support.restart)
  teardown(iris.finalize)

  it("cuts a vector, with a ragged last tile", function()
    local T = iris.tiling(numbered(7), 3)
    assert.same({ 3 }, T.counts)
    assert.same({ { 1, 2, 3 }, { 4, 5, 6 }, { 7 } }, contents(T))
  end)

  it("cuts a matrix, with a size for each axis", function()
    local T = iris.tiling(numbered { 3, 4 }, { 2, 3 })
    assert.same({ 2, 2 }, T.counts)
    assert.same({ { 1, 2, 3, 5, 6, 7 }, { 4, 8 }, { 9, 10, 11 }, { 12 } }, contents(T))
    assert.same({ 3, 4 }, { T:origin(2, 2) })
  end)

  it("cuts a block", function()
    local T = iris.tiling(numbered { 3, 3, 3 }, 2)
    assert.same({ 2, 2, 2 }, T.counts)
    assert.same({ 2, 1, 2 }, T:at(1, 2, 1).shape)
    assert.same({ 7, 8, 16, 17 }, T:at(1, 2, 1):totable())
  end)

  it("cuts a view, and a tile", function()
    local T = iris.tiling(numbered(10):view { 3, 9 }, 4)
    assert.same({ { 3, 4, 5, 6 }, { 7, 8, 9 } }, contents(T))
    assert.same({ { 7, 8 }, { 9 } }, contents(iris.tiling(T:at(2), 2)))
  end)

  it("has one tile if that is larger than the array, and none of an empty array", function()
    assert.same({ { 1, 2 } }, contents(iris.tiling(numbered(2), 100)))
    local empty = iris.tiling(iris.dmem("int", { 0, 4 }), 2)
    assert.same({ { 0, 2 }, {} }, { empty.counts, contents(empty) })
  end)

  it("overlaps or skips by its stride", function()
    local function strided(extent, size, stride)
      return contents(iris.tiling(numbered(extent), size, { stride = stride }))
    end
    assert.same({ { 1, 2, 3 }, { 3, 4, 5 } }, strided(5, 3, 2))
    assert.same({ { 1, 2, 3 }, { 3, 4, 5 }, { 5, 6 } }, strided(6, 3, 2))
    assert.same({ { 1, 2 }, { 4, 5 } }, strided(6, 2, 3))
    assert.same({ { 1, 2 }, { 4, 5 }, { 7 } }, strided(7, 2, 3))
  end)

  it("adds halos, as far as the array goes", function()
    local T = iris.tiling(numbered(7), 3, { halo = 2 })
    assert.same({ { 1, 2, 3, 4, 5 }, { 2, 3, 4, 5, 6, 7 }, { 5, 6, 7 } }, contents(T))
    assert.same({ 4, 5, 6 }, T:interior(2):totable())
    assert.same({ 0, 2, 2 }, { T:margin(1), T:margin(2), T:margin(3) })
    assert.same({ 1, 2, 5 }, { T:origin(1), T:origin(2), T:origin(3) })
  end)

  it("takes a halo for each axis", function()
    local T = iris.tiling(numbered { 6, 6 }, 2, { halo = { 1, 0 } })
    assert.same({ { 4, 2 }, { 1, 0 } }, { T:at(2, 2).shape, { T:margin(2, 2) } })
  end)

  it("gives the same view each time", function()
    local T = iris.tiling(numbered { 4, 6 }, 2)
    local is_alive = support.watch(T:at(2, 3))
    assert.is_true(is_alive())
    assert.is_true(rawequal(T:at(2, 3), T:interior(2, 3)))
  end)

  it("lets its array be collected with it", function()
    -- In a coroutine, so that no stale slot of this stack holds them.
    local is_alive = coroutine.wrap(function()
      local array = numbered(4)
      iris.tiling(array, 2):at(1)
      return support.watch(array)
    end)()
    assert.is_false(is_alive())
  end)

  it("visits by rows, by columns, or right and then down", function()
    local T = of_counts { 2, 3 }
    assert.equal("11 12 13 21 22 23", visited(T))
    assert.equal("11 21 12 22 13 23", visited(T, { order = "column_major" }))
    local tree = { order = "right_down" }
    assert.equal("11 12 13 21 22 23", visited(T, tree))
    assert.equal("11 12 13 21 31 22 23 32 33", visited(of_counts { 3, 3 }, tree))
    assert.equal("11 12 21 31 41 22 32 42", visited(of_counts { 4, 2 }, tree))
    assert.equal("11 12 13", visited(of_counts { 1, 3 }, tree))
  end)

  it("visits a block in six orders", function()
    local T = of_counts { 2, 2, 2 }
    for order, start in pairs {
      ijk = "111 112 121 122 211",
      ikj = "111 121 112 122 211",
      jik = "111 112 211 212 121",
      jki = "111 211 112 212 121",
      kij = "111 121 211 221 112",
      kji = "111 211 121 221 112",
    } do
      local places = visited(T, { order = order })
      assert.same({ start, 8 * 4 - 1 }, { places:sub(1, #start), #places })
    end
    assert.equal(visited(T, { order = "kji" }), visited(T, { order = "column_major" }))
  end)

  it("visits the box between two corners", function()
    local T = of_counts { 4, 4 }
    assert.equal("33 34 43 44", visited(T, { from = 3 }))
    assert.equal("21 22 31 32", visited(T, { from = { 2, 1 }, to = { 3, 2 } }))
    assert.equal("23 24 33 43 34 44", visited(T, { from = { 2, 3 }, order = "right_down" }))
    assert.same({ "", "" }, { visited(T, { from = { 1, 5 } }), visited(T, { to = 0 }) })
  end)

  it("zips tilings with equal counts", function()
    local A, B = iris.tiling(numbered { 2, 4 }, { 1, 2 }), iris.tiling(numbered { 2, 2 }, 1)
    local seen = {}
    for a, b, again, i, j in A:zip(B, A, { order = "column_major", from = { 1, 2 } }) do
      seen[#seen + 1] = { a[1], b[1], again[2], i, j }
    end
    assert.same({ { 3, 2, 4, 1, 2 }, { 7, 4, 8, 2, 2 } }, seen)
    assert.same({ A:at(1, 1), B:at(1, 1), 1, 1 }, { A:zip(B)() })
  end)

  it("refuses a wrong array, size or option", function()
    local A = numbered { 4, 4 }
    for text, arguments in pairs {
      ["takes a DMEM, not 3"] = { 3, 1 },
      ["iris.mem has no elements"] = { iris.mem(8), 1 },
      ["1 to 3 dimensions, not 4"] = { iris.dmem("int", { 1, 1, 1, 1 }), 1 },
      ["size takes whole numbers, 1 or more, not nil"] = { A },
      ["size takes whole numbers, 1 or more, not 0"] = { A, { 2, 0 } },
      ["size must be a number or a list of 2"] = { A, { 2 } },
      ["stride takes whole numbers, 1 or more, not 1.5"] = { A, 2, { stride = 1.5 } },
      ["halo takes whole numbers, 0 or more, not -1"] = { A, 2, { halo = -1 } },
      ['no option "hallo" (it takes halo, stride)'] = { A, 2, { hallo = 1 } },
    } do
      support.raises(text, function()
        iris.tiling(arguments[1], arguments[2], arguments[3])
      end)
    end
  end)

  it("refuses wrong indices, orders and partners", function()
    local T = of_counts { 2, 3 }
    for text, call in pairs {
      ["one index for each dimension: 2, not 1"] = { T.at, 1 },
      ["no tile 4 in dimension 2, which has 3"] = { T.at, 1, 4 },
      ["no tile 0 in dimension 1"] = { T.margin, 0, 1 },
      ['no order "ikj" for a 2-D tiling'] = { T.tiles, { order = "ikj" } },
      ["to is 3 in dimension 1, which has 2 tiles"] = { T.tiles, { to = 3 } },
      ["one tiling has 2 x 3 tiles and another has 6"] = { T.zip, of_counts { 6 } },
      ["zip takes tilings, not a DMEM"] = { T.zip, numbered(1) },
    } do
      support.raises(text, function()
        call[1](T, (table.unpack or unpack)(call, 2))
      end)
    end
    support.raises("is a method called with . instead of :?", function()
      T.at(1, 1)
    end)
  end)
end)

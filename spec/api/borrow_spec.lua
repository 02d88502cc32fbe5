-- Raw memory: iris.wrap, and x:acquire.
local iris = require "iris"
local support = require "spec.api.support"

local foreign, raises = support.foreign(), support.raises

local add

-- The kernel runs in the driver double's memory, so its results must be written back.
setup(function()
  support.restart { archs = "openmp:cuda" }
  add = support.add_kernel():with { on = "cuda" }
end)
teardown(iris.finalize)

describe("iris.wrap", function()
  local pointer

  before_each(function()
    support.collect()
    pointer = foreign.reset()
  end)

  -- Returns whether `keep` is alive.
  local function add_and_drop()
    local keep = {}
    add(4, iris.wrap(pointer, "int", 4, { keep = keep }), 10)
    return support.watch(keep)
  end

  it("holds `keep` until it is freed", function()
    local keep = { {} }
    local x, is_kept = iris.wrap(pointer, "int", 4, { keep = keep[1] }), support.watch(keep[1])
    keep[1] = nil
    add(4, x, 10)
    assert.is_true(is_kept())
    x:free()
    assert.is_false(is_kept())
    assert.same({ 11, 12, 13, 14 }, { foreign.peek(pointer) })
  end)

  it("writes back when it is collected", function()
    assert.is_false(add_and_drop()())
    assert.same({ 11, 12, 13, 14 }, { foreign.peek(pointer) })
  end)

  it("lasts as long as a view of it", function()
    local view = iris.wrap(pointer, "int", 4):view { 3, 4 }
    support.collect()
    add(2, view, 10)
    view:free()
    assert.same({ 1, 2, 13, 14 }, { foreign.peek(pointer) })
  end)

  it("puts off that write-back while a lease is held", function()
    local other = iris.dmem("int", 4)
    other:acquire "w"
    local is_kept = add_and_drop()
    assert.is_true(is_kept())
    other:release()
    assert.same({ 11, 12, 13, 14 }, { foreign.peek(pointer) })
    assert.is_false(is_kept())
  end)

  it("puts it off inside a host task", function()
    local holder = { iris.wrap(pointer, "int", 4) }
    add(4, holder[1], 10)
    iris.host(function()
      holder[1] = nil
      support.collect()
    end)
    iris.synchronize()
    assert.same({ 11, 12, 13, 14 }, { foreign.peek(pointer) })
  end)

  it("keeps its memory alive if free cannot wait", function()
    local other, keep = iris.dmem("int", 4), { {} }
    local x, is_kept = iris.wrap(pointer, "int", 4, { keep = keep[1] }), support.watch(keep[1])
    keep[1] = nil
    other:acquire "rw"
    x:assign(other)
    assert.has_error(function()
      x:free()
    end)
    assert.is_true(is_kept())
    other:release()
    iris.synchronize()
    assert.same({ 0, 0, 0, 0 }, { foreign.peek(pointer) })
  end)

  it("writes back when the runtime ends", function()
    local x = iris.wrap(pointer, "int", 4)
    add(4, x, 10)
    support.restart { archs = "openmp:cuda" }
    add = support.add_kernel():with { on = "cuda" }
    assert.same({ 11, 12, 13, 14 }, { foreign.peek(pointer) })
    x:free()
  end)

  it("refuses what it cannot borrow", function()
    local x = iris.wrap(pointer, "int", 4)
    raises("overlap", function()
      iris.wrap(foreign.next_byte(pointer), "uint8", 1)
    end)
    x:free()
    raises("not aligned for int32", function()
      iris.wrap(foreign.next_byte(pointer), "int", 1)
    end)
    raises("takes a light userdata or a cdata, not a userdata", function()
      iris.wrap(io.stdout, "int", 1)
    end)
    raises('no option "hold"', function()
      iris.wrap(pointer, "int", 1, { hold = true })
    end)
  end)

  if jit then
    local ffi = require "ffi"

    it("takes LuaJIT's arrays and pointers", function()
      local array = ffi.new("int[?]", 4, { 1, 2, 3, 4 })
      for _, cdata in ipairs { array, array + 2 } do
        local x = iris.wrap(cdata, "int", 2)
        add(2, x, 10)
        x:free()
      end
      assert.same({ 11, 12, 13, 14 }, { array[0], array[1], array[2], array[3] })
      raises("the array has 16 bytes, but that shape needs 20", function()
        iris.wrap(array, "int", 5)
      end)
      raises("a pointer or an array", function()
        iris.wrap(ffi.new("int64_t", 4096), "int", 1)
      end)
      raises("null pointer", function()
        iris.wrap(ffi.new "int *", "int", 1)
      end)
    end)
  end
end)

describe("x:acquire", function()
  it("comes after earlier tasks, and before later ones", function()
    local x = iris.dmem("int", 4, { 1, 2, 3, 4 })
    add(4, x, 10)
    local pointer = x:acquire "rw"
    local later = add(4, x, 100)
    foreign.negate(pointer)
    assert.equal("pending", (later:status()))
    x:release()
    assert.same({ 89, 88, 87, 86 }, x:totable())
  end)

  it("lends a strided view as a dense array", function()
    local x = iris.dmem("int", { 2, 3 }, { 1, 2, 3, 4, 5, 6 })
    local tile = x:view({ 1, 2 }, { 2, 3 })
    foreign.negate(tile:acquire "rw")
    tile:release()
    assert.same({ 1, -2, -3, 4, -5, -6 }, x:totable())
  end)

  it("ends when its DMEM is collected", function()
    local x = iris.dmem("int", 4)
    local function acquire_and_drop()
      x:view({ 1, 4 }):acquire "rw"
    end
    acquire_and_drop()
    support.collect()
    assert.equal(0, x[1])
  end)

  it("raises where it would hang or dangle", function()
    local x = iris.dmem("int", 4)
    raises('"r", "w" or "rw"', function()
      x:acquire()
    end)
    raises("not acquired", function()
      x:release()
    end)
    x:acquire "w"
    raises("already acquired", function()
      x:acquire "r"
    end)
    raises("while it is acquired", function()
      x:view({ 1, 1 }):free()
    end)
    raises("acquire", function()
      x:get(1)
    end)
    x:release()
    x[1] = 5
    assert.equal(5, x[1])
  end)
end)

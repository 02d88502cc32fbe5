-- Making DMEMs, and reaching them from Lua.
local files = require "spec.support.files"
local iris = require "iris"
local support = require "spec.api.support"

local raises = support.raises

local function counting(shape)
  local count = 0
  return iris.dmem("int32", shape, function()
    count = count + 1
    return count
  end)
end

setup(support.restart)
teardown(iris.finalize)

describe("iris.dmem", function()
  it("starts from zeros, a number, a table, bytes or a function of the indices", function()
    assert.same({ 0, 0 }, iris.dmem("double", 2):totable())
    assert.same({ 1.5, 1.5 }, iris.dmem("float", 2, 1.5):totable())
    assert.same({ 1, 2, 3, 4 }, iris.dmem("int8", { 2, 2 }, { 1, 2, 3, 4 }):totable())
    assert.same({ 0x0201, 0xffff }, iris.dmem("uint16", 2, "\1\2\255\255"):totable())
    local labels = iris.dmem("int", { 2, 3 }, function(row, column)
      return 10 * row + column
    end)
    assert.same({ 11, 12, 13, 21, 22, 23 }, labels:totable())
  end)

  it("lets that function read other DMEMs", function()
    local source = counting(3)
    local reversed = iris.dmem("int", 3, function(i)
      iris.synchronize()
      return source[4 - i]
    end)
    assert.same({ 3, 2, 1 }, reversed:totable())
  end)

  it("knows its shape, its length and its type's proper name", function()
    local x = iris.dmem("float64", { 2, 3, 4 })
    x.shape[1] = 9
    assert.same({ { 2, 3, 4 }, 24, "double" }, { x.shape, #x, x.type })
    assert.same({ "int32", "float" }, { iris.dmem("int", 0).type, iris.dmem("float32", 0).type })
  end)

  it("may be empty", function()
    local x = iris.dmem("int", { 3, 0 }, {})
    x:assign(""):wait()
    assert.same({ 0, {}, "" }, { #x, x:totable(), x:bytes() })
  end)

  for text, args in pairs {
    ['unknown element type "half"'] = { "half", 1 },
    ["an element type is a name"] = { 4, 1 },
    ["whole number, 0 or more, not -1"] = { "int", -1 },
    ["whole number, 0 or more, not 1.5"] = { "int", { 2, 1.5 } },
    ["whole number, 0 or more, not nil"] = { "int" },
    ["1 to 8 dimensions, not 0"] = { "int", {} },
    ["1 to 8 dimensions, not 9"] = { "int", { 1, 1, 1, 1, 1, 1, 1, 1, 1 } },
    ["too large"] = { "int", { 2 ^ 31, 2 ^ 31 } },
    ["the initial value must be a whole number"] = { "int", 1, 0.5 },
    ["the table has 2 elements, but the DMEM has 3"] = { "int", 3, { 1, 2 } },
    ["element 2 must be a number that fits a float, not a string"] = { "float", 2, { 1, "2" } },
    ["element 1 must be a whole number"] = { "int", 1, function() end },
    ["the string has 3 bytes, but the DMEM has 4"] = { "int", 1, "abc" },
    ["a string or a function, not true"] = { "int", 1, true },
  } do
    it("refuses: " .. text, function()
      raises(text, function()
        iris.dmem(args[1], args[2], args[3])
      end)
    end)
  end
end)

describe("an element", function()
  for type, limits in pairs {
    int8 = { -128, 127 },
    uint8 = { 0, 255 },
    int16 = { -32768, 32767 },
    uint16 = { 0, 65535 },
    int32 = { -2147483648, 2147483647 },
    uint32 = { 0, 4294967295 },
  } do
    it(("of %s takes exactly its range"):format(type), function()
      local x = iris.dmem(type, 2, limits)
      assert.same(limits, { x[1], x[2] })
      for _, value in ipairs { limits[1] - 1, limits[2] + 1, 0.5, 0 / 0, "1" } do
        raises("must be a whole number", function()
          x[1] = value
        end)
      end
    end)
  end

  it("of 64 bits is exact, or raises", function()
    assert.equal(-2 ^ 63, iris.dmem("int64", 1, -2 ^ 63)[1])
    assert.equal("\0\0\0\0\0\0\0\192", iris.dmem("uint64", 1, 3 * 2 ^ 62):bytes())
    raises("must be a whole number", function()
      iris.dmem("int64", 1, 2 ^ 63)
    end)
    local greatest = iris.dmem("uint64", 1, ("\255"):rep(8))
    raises("cannot hold the uint64 18446744073709551615", function()
      greatest:totable()
    end)
    greatest[1] = 1
    assert.equal(1, greatest[1])

    local odd = iris.dmem("int64", 1, "\1\0\0\0\0\0\32\0")
    if math.type then
      assert.equal("9007199254740993", tostring(odd[1]))
    else
      raises("cannot hold the int64 9007199254740993", function()
        odd:get(1)
      end)
    end
  end)

  it("of float rounds, and may be infinite but not overflow", function()
    local x = iris.dmem("float", 2, { 2 ^ 24 + 1, -math.huge })
    assert.same({ 2 ^ 24, -math.huge }, x:totable())
    raises("fits a float, not 1e+39", function()
      x[1] = 1e39
    end)
  end)

  it("is a number whatever bits its NaN has", function()
    local nan = iris.dmem("double", 1, ("\255"):rep(8))[1]
    assert.is_true(type(nan) == "number" and nan ~= nan)
  end)

  it("of a complex type is a pair", function()
    local x = iris.dmem("complex64", 2, { { 1, -2 }, 3 })
    assert.same({ { 1, -2 }, { 3, 0 } }, x:totable())
    raises("{re, im}", function()
      x[1] = { 1, 2, 3 }
    end)
  end)

  it("is found by a flat index, or by one for each dimension", function()
    local x = counting { 2, 3 }
    x:set(2, 1, -4)
    x[6] = -6
    assert.same({ 3, -4, -6 }, { x:get(1, 3), x[4], x:get(2, 3) })
    for _, index in ipairs { 0, 7, 1.5, true } do
      raises("from 1 to 6", function()
        x[1] = x[index]
      end)
    end
    raises("from 1 to 3, not 4", function()
      x:get(1, 4)
    end)
    raises("one index for each dimension: 2, not 1", function()
      x:set(1, 5)
    end)
    raises("with . instead of :", function()
      x.get(1, 1)
    end)
  end)
end)

describe("a view", function()
  it("shares its array's data, even when nothing else holds that", function()
    local x = counting { 3, 4 }
    local tile = x:view({ 2, 3 }, { 2, 4 })
    tile:view({ 2, 2 }, { 1, 2 }):fill(0)
    assert.same({ 9, 0, 0, 12 }, x:view({ 3, 3 }, { 1, 4 }):totable())
    local orphan = counting(5):view({ 2, 5 }):view { 2, 3 }
    support.collect()
    assert.same({ { 2, 3 }, { 3, 4 } }, { tile.shape, orphan:totable() })
  end)

  it("may be empty", function()
    assert.same({}, counting(3):view({ 4, 3 }):totable())
  end)

  it("must fit", function()
    local x = counting { 2, 3 }
    for _, pair in ipairs { { 0, 1 }, { 1, 4 }, { 3, 1 }, { 1, 1.5 } } do
      raises("does not fit dimension 2, which runs from 1 to 3", function()
        x:view({ 1, 2 }, pair)
      end)
    end
    raises("for each dimension: 2, not 1", function()
      x:view { 1, 2 }
    end)
    raises("dimension 1 of a view must be {first, last}", function()
      x:view(1, 2)
    end)
  end)
end)

describe("fill and assign", function()
  it("return without waiting, and capture host data", function()
    local x, values = iris.dmem("int", 2), { 1, 2 }
    support.gate(x)
    local filled, assigned = x:fill(9), x:assign(values)
    values[1] = 0
    support.collect()
    assert.same({ "pending", "pending" }, { filled:status(), (assigned:status()) })
    assert.same({ 1, 2 }, x:totable())
  end)

  it("copy between shapes of one type and length", function()
    local x = iris.dmem("int", { 2, 2 })
    x:assign(counting(4))
    assert.same({ 1, 2, 3, 4 }, x:totable())
    raises("cannot assign a DMEM of float to one of int32", function()
      x:assign(iris.dmem("float", 4))
    end)
    raises("cannot assign 12 bytes to a DMEM of 16", function()
      x:assign(counting(3))
    end)
    raises("not 5", function()
      x:assign(5)
    end)
    raises("fill's value must be a whole number", function()
      x:fill()
    end)
  end)
end)

describe("iris.mem", function()
  it("has bytes and no elements", function()
    local mem = iris.mem(4)
    mem:assign "abcd"
    assert.same({ 4, "bc" }, { #mem, mem:view({ 2, 3 }):bytes() })
    assert.is_nil(mem.type)
    for _, method in ipairs { "get", "totable", "fill" } do
      raises("has no elements", function()
        mem[method](mem, 1)
      end)
    end
  end)
end)

describe("free", function()
  it("ends an array and all its views, and may be repeated", function()
    local x = counting(4)
    local view = x:view { 1, 2 }
    view:free()
    x:free()
    for _, dmem in ipairs { x, view } do
      raises("used after it was freed", function()
        dmem:totable()
      end)
    end
  end)
end)

describe("a .npy file", function()
  it("takes a view and gives it back", function()
    local path = os.tmpname()
    finally(function()
      files.remove(path)
    end)
    counting({ 3, 3 }):view({ 2, 3 }, { 1, 2 }):save(path)
    local x = iris.load(path)
    assert.same({ "int32", { 2, 2 }, { 4, 5, 7, 8 } }, { x.type, x.shape, x:totable() })
  end)

  it("that fails is blamed on the script's line, once", function()
    raises("cannot load /no/such.npy", function()
      iris.load "/no/such.npy"
    end)
    local x = counting(1)
    x:free()
    local _, message = pcall(function()
      x:save "/no/such.npy"
    end)
    assert.matches("^[^:]+:%d+: a DMEM was used after it was freed$", message)
  end)
end)

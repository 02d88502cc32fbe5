-- Structs and vectors by value, and long lists of arguments.
local iris = require "iris"
local suite = require "spec.conformance.suite"

local TYPES = [[
  typedef struct { char tag; double weight; } Inner;
  typedef union { int whole; float real; } Either;
  typedef struct { short id; Inner inner[2]; Either either; float scale; } Outer;
  typedef struct { float x, y; int n; } Small;
  struct __attribute__((packed)) Tight { char a; int b; };
]]
local BODY = [[{
  double values[] = {o.id, o.inner[0].tag, o.inner[1].weight, o.either.real, o.scale, s.x, s.y, s.n,
                     t.a, t.b, list[1].y + list[0].n};
  for (int i = 0; i < 11; i++) out[i] = values[i];
}]]
local PARAMETERS = "(@double *out, Outer o, Small s, struct Tight t, @const Small *list)"

local function source(prefix, space)
  return TYPES .. prefix .. " void read_all" .. PARAMETERS:gsub("@", space) .. BODY
end

local OUTER = {
  id = -3,
  inner = { { tag = 1, weight = 0.1 }, { tag = 2, weight = 0.2 } },
  either = { real = 1.5 },
  scale = 4,
}
local SMALL, TIGHT = { x = 0.25, y = 0.5, n = 7 }, { a = 9, b = 100000 }
local EXPECTED = { -3, 1, 0.2, 1.5, 4, 0.25, 0.5, 7, 9, 100000, 7.5 }

local portable = iris.kernel(source("kernel", "global "))

local function read_all(kernel, range, outer)
  local out = iris.dmem("double", #EXPECTED)
  local list = iris.dmem("uint8", 24, portable:pack("list", { SMALL, SMALL }))
  kernel(range, out, outer, SMALL, TIGHT, list)
  return out:totable()
end

local vectors = iris.kernel [[
  typedef struct { uchar flag; float3 colour; long8 wide; } Style;
  kernel void vectors(global float *out, char2 a, float4 b, Style style, int3 c) {
    vstore8((float8)(a.y, b.xw, style.flag, style.colour.z, style.wide.s7, c.x, c.z), 0, out);
  }]]

local forty
do
  local kinds, parameters, stores = { "char", "double", "int", "float", "long" }, {}, {}
  for i = 1, 39 do
    parameters[i] = i % 6 == 0 and "global const int *a" .. i or kinds[i % 6] .. " a" .. i
    stores[i] = ("out[%d] = %sa%d;"):format(i - 1, i % 6 == 0 and "*" or "", i)
  end
  local format = "kernel void forty(global int *out, %s) { %s }"
  forty = iris.kernel(format:format(table.concat(parameters, ", "), table.concat(stores)))
end

local NATIVE = { openmp = "", cuda = "__global__", hip = "__global__" }

for _, device in ipairs(suite.backends()) do
  describe("arguments " .. device.title, function()
    local there = portable:with { on = device.name }

    it("are structs, from tables or from bytes", function()
      assert.same(EXPECTED, read_all(there, 1, OUTER))
      assert.same(EXPECTED, read_all(there, 1, portable:pack("o", OUTER)))
    end)

    it("are vectors, from lists", function()
      local out = iris.dmem("float", 8)
      local style = { flag = 200, colour = { 1, 2, 3 }, wide = { 0, 0, 0, 0, 0, 0, 0, -8 } }
      vectors:with { on = device.name }(1, out, { 1, -2 }, { 5, 6, 7, 8 }, style, { 10, 20, 30 })
      suite.expect(out, { -2, 5, 8, 200, 3, -8, 10, 30 })
    end)

    it("number forty", function()
      local out = iris.dmem("int", 39)
      local arguments = suite.list(39, function(i)
        return i % 6 == 0 and iris.dmem("int", 1, i) or i
      end)
      forty:with { on = device.name }(1, out, suite.unpack(arguments))
      suite.expect(out, math.abs)
    end)

    if NATIVE[device.backend] then
      it("are structs in native code", function()
        local version = { source = source(NATIVE[device.backend], "") }
        local native = iris.kernel { name = "read_all", [device.backend] = version }
        local range = not device.is_host and 1 or nil
        assert.same(EXPECTED, read_all(native:with { on = device.name }, range, OUTER))
      end)
    end
  end)
end

describe("a struct", function()
  it("is captured at the call, and by args", function()
    local small, out = { x = 1, y = 2, n = 3 }, iris.dmem("double", #EXPECTED)
    local fixed = portable:with { args = { s = small, o = OUTER, t = TIGHT } }
    small.n = 4
    fixed:with { priority = 1 }(1, out, iris.dmem("uint8", 24))
    assert.equal(3, out[8])
  end)

  it("is read back from bytes", function()
    assert.same(SMALL, portable:unpack("s", portable:pack("s", SMALL)))
    assert.same({ SMALL, SMALL }, portable:unpack("list", portable:pack("s", SMALL):rep(2)))
  end)

  for message, value in pairs {
    ["argument s.n is missing"] = { x = 1, y = 2 },
    ['has no field "z" (it has x, y, n)'] = { x = 1, y = 2, n = 3, z = 4 },
    ["argument s.n"] = { x = 1, y = 2, n = 2 ^ 31 },
    ["has 12 bytes, but the string has 2"] = "ab",
    ["must be a table of its fields"] = 5,
  } do
    it("is refused with: " .. message, function()
      local out = iris.dmem("double", #EXPECTED)
      local failure = suite.failure_of(portable, 1, out, OUTER, value, TIGHT, out)
      assert.matches(message, failure, nil, true)
    end)
  end

  it("must be laid out alike in every version", function()
    local other = source("", ""):gsub("float x, y; int n;", "int n; float x, y;")
    local spec = { source = source("kernel", "global "), openmp = { source = other } }
    assert.matches("the versions disagree: parameter 3", suite.failure_of(iris.kernel, spec))
  end)

  it("cannot hold a pointer, or pass the limit", function()
    local format = "typedef struct { %s; } S; kernel void k(S s) {}"
    assert.matches("the pointer p", suite.failure_of(iris.kernel, format:format "global int *p"))
    assert.matches("the limit is 3968", suite.failure_of(iris.kernel, format:format "int a[993]"))
  end)
end)

teardown(iris.finalize)

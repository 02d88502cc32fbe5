-- Kernels and the host see the same data, through any view and for any element size.
local iris = require "iris"
local suite = require "spec.conformance.suite"

local function identity(i)
  return i
end

local function counting(shape)
  return iris.dmem("int32", shape, suite.list(suite.volume(shape), identity))
end

-- Each case stamps its boxes in turn.
local views = {
  { "a 1-D view", { 50 }, { { 8, 41 } } },
  { "one element", { 50 }, { { 50, 50 } } },
  { "whole rows", { 6, 9 }, { { 2, 4 }, { 1, 9 } } },
  { "a tile", { 6, 9 }, { { 2, 5 }, { 3, 7 } } },
  { "a column", { 6, 9 }, { { 1, 6 }, { 4, 4 } } },
  { "a 3-D block", { 4, 5, 6 }, { { 2, 4 }, { 2, 3 }, { 2, 5 } } },
  { "a 4-D block", { 3, 4, 5, 6 }, { { 2, 3 }, { 2, 4 }, { 1, 3 }, { 3, 5 } } },
  { "overlapping 1-D views", { 50 }, { { 1, 30 } }, { { 20, 50 } }, { { 10, 40 } } },
  {
    "overlapping tiles, then the whole",
    { 6, 9 },
    { { 1, 4 }, { 1, 5 } },
    { { 3, 6 }, { 4, 9 } },
    { { 1, 6 }, { 5, 5 } },
    { { 1, 6 }, { 1, 9 } },
    { { 2, 3 }, { 2, 8 } },
  },
}

-- No two bytes of a value are alike where the type allows, so that a narrower fill would show.
local elements = {
  { type = "uint8", size = 1, initial = 0x5a, filled = 0xc3 },
  { type = "int16", size = 2, initial = 0x1234, filled = -0x1235 },
  { type = "uint32", size = 4, initial = 0x12345678, filled = 0x7edcba98 },
  { type = "float", size = 4, initial = 1.5, filled = -0.15625 },
  { type = "int64", size = 8, initial = 0x01020304 * 0x10001, filled = -0x05060708 * 0x10003 },
  { type = "double", size = 8, initial = math.pi, filled = -1e-300 },
  { type = "complex64", size = 8, initial = { 1.5, -2 }, filled = { 0, 7 } },
  { type = "complex128", size = 16, initial = { math.pi, -0.1 }, filled = { 1e300, 0.3 } },
}

for _, device in ipairs(suite.devices()) do
  describe("data " .. device.title, function()
    -- A copy of `x` that a kernel on the device made.
    local function as_seen(x, size)
      local copy = iris.dmem(x.type, #x)
      suite.run(device, "copy_bytes", iris.w(copy), x, #x * size)
      return copy
    end

    for _, case in ipairs(views) do
      it("updates " .. case[1], function()
        local shape = case[2]
        local x, expected = counting(shape), suite.list(suite.volume(shape), identity)
        for _, box in ipairs { suite.unpack(case, 3) } do
          local view = x:view(suite.unpack(box))
          suite.run(device, "stamp", view, #view)
          for i, at in ipairs(suite.indices(shape, box)) do
            expected[at] = 2 * expected[at] + i - 1
          end
        end
        suite.expect(as_seen(x, 4), expected)
        suite.expect(x, expected)
      end)
    end

    it("keeps what surrounds a write-only view of a view", function()
      local x = counting { 3, 4 }
      local inner = x:view({ 2, 3 }, { 2, 4 }):view({ 1, 2 }, { 1, 2 })
      suite.run(device, "ramp", iris.w(inner), 4, 100)
      suite.expect(x, { 1, 2, 3, 4, 5, 100, 101, 8, 9, 102, 103, 12 })
    end)

    it("reads overlapping views while it writes a third of the same array", function()
      local x = counting { 2, 5 }
      local a, b = x:view({ 1, 2 }, { 1, 2 }), x:view({ 1, 2 }, { 2, 3 })
      suite.run(device, "add", iris.w(x:view({ 1, 2 }, { 4, 5 })), a, b, 4)
      suite.expect(x, { 1, 2, 3, 3, 5, 6, 7, 8, 13, 15 })
    end)

    it("takes one view as input and output", function()
      local x = counting { 2, 3 }
      local view = x:view({ 1, 2 }, { 2, 3 })
      suite.run(device, "add", view, view, view, 4)
      suite.expect(x, { 1, 4, 6, 4, 10, 12 })
    end)

    it("orders host reads and writes with kernels", function()
      local x = counting { 3 }
      suite.run(device, "stamp", x, 3)
      x[2] = 50
      suite.run(device, "stamp", x, 3)
      assert.equal(101, x[2])
      x[3] = 0
      suite.run(device, "stamp", x, 3)
      suite.expect(x, { 8, 203, 2 })
    end)

    it("does not let a later write reach an earlier read", function()
      local x, copies = iris.dmem("int32", 1000), {}
      for round = 1, 20 do
        x:assign(suite.list(1000, function()
          return round
        end))
        copies[round] = as_seen(x, 4)
      end
      for round, copy in ipairs(copies) do
        suite.expect(copy, function()
          return round
        end)
      end
    end)

    for _, element in ipairs(elements) do
      local zero = type(element.initial) == "table" and { 0, 0 } or 0

      it(("starts %s as zeros"):format(element.type), function()
        suite.expect(as_seen(iris.dmem(element.type, 37), element.size), function()
          return zero
        end)
      end)

      it(("gives %s its initial value, and fills parts"):format(element.type), function()
        -- A table would be taken for the list of elements.
        local x = iris.dmem(element.type, { 5, 7 }, zero == 0 and element.initial or 3)
        local expected = suite.list(35, function()
          return zero == 0 and element.initial or { 3, 0 }
        end)
        suite.expect(as_seen(x, element.size), expected)

        x = as_seen(x, element.size)
        for i, box in ipairs { { { 1, 35 } }, { { 4, 20 } }, { { 35, 35 } } } do
          local value = i == 1 and element.initial or element.filled
          x:view(box[1]):fill(value)
          for _, at in ipairs(suite.indices({ 35 }, box)) do
            expected[at] = value
          end
          suite.expect(as_seen(x, element.size), expected)
        end
        suite.expect(x, expected)
      end)

      it(("fills a tile of %s"):format(element.type), function()
        local x, a, b = iris.dmem(element.type, { 3, 3 }), zero, element.filled
        suite.run(device, "copy_bytes", x, x, 9 * element.size)
        x:view({ 2, 3 }, { 2, 3 }):fill(b)
        suite.expect(as_seen(x, element.size), { a, a, a, a, b, b, a, b, b })
      end)
    end

    it("assigns from a table, from bytes and from another view", function()
      local x, source = iris.dmem("int32", { 3, 3 }), iris.dmem("int32", { 2, 4 })
      suite.run(device, "ramp", iris.w(x), 9, 1)
      suite.run(device, "ramp", iris.w(source), 8, 11)
      local values = { -1, -2, -3 }
      x:view({ 1, 3 }, { 1, 1 }):assign(values)
      values[1] = 0
      x:view({ 1, 1 }, { 2, 3 }):assign(counting({ 2 }):bytes())
      x:view({ 2, 3 }, { 2, 3 }):assign(source:view({ 1, 2 }, { 2, 3 }))
      suite.run(device, "stamp", source, 8)
      suite.expect(as_seen(x, 4), { -1, 1, 2, -2, 12, 13, -3, 16, 17 })
    end)

    it("fills and drains untyped memory in separate tasks", function()
      local mem, result = iris.mem(12), iris.dmem("int32", 3)
      iris.task():h2d(mem, counting { 3 }):submit { on = device.name }
      suite.run(device, "stamp", mem, 3)
      iris.task():d2h(mem, result):submit { on = device.name }
      suite.expect(result, { 2, 5, 8 })
    end)

    it("runs the commands of one task in order", function()
      local mem, input = iris.mem(12), counting { 3 }
      local early, late, stamp = iris.dmem("int32", 3), iris.dmem("int32", 3), suite.kernel "stamp"
      local task = iris.task { name = "round trip" }
      task:h2d(mem, input):kernel(stamp, suite.lanes, mem, 3):d2h(mem, early)
      task:kernel(stamp, suite.lanes, mem, 3):d2h(mem, late):flush(late)
      task:submit({ on = device.name }):wait()
      assert.equal(device.name, task:device().name)
      suite.expect(input, { 1, 2, 3 })
      suite.expect(early, { 2, 5, 8 })
      suite.expect(late, { 4, 11, 18 })
    end)

    it("shows a kernel's result to a host task, and the reverse", function()
      local x = counting { 3 }
      suite.run(device, "stamp", x, 3)
      iris.host(function(held)
        held[1] = held[2] + held[3]
      end, x)
      suite.run(device, "stamp", x, 3)
      suite.expect(x, { 26, 11, 18 })
    end)

    it("finishes the tasks of an array that was freed", function()
      local x = counting { 3 }
      suite.run(device, "stamp", x, 3)
      local copy = as_seen(x, 4)
      x:free()
      suite.expect(copy, { 2, 5, 8 })
    end)
  end)
end

teardown(iris.finalize)

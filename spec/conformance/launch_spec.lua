-- Arguments reach the kernel, and exactly the range that was asked for runs.
local iris = require "iris"
local suite = require "spec.conformance.suite"

local function padded(list, default)
  return { list[1] or default, list[2] or default, list[3] or default }
end

-- The bytes of a box with a margin of one past the range: 1 inside the range and 0 elsewhere.
local function visited_once(size, offset)
  local inside, outside = "\1", "\0"
  for dim = 1, 3 do
    inside = outside:rep(offset[dim]) .. inside:rep(size[dim]) .. outside
    outside = ("\0"):rep(#inside)
  end
  return inside
end

local ranges = {
  { "one item", { 1 } },
  { "a prime count", { 10007 } },
  { "two prime dimensions", { 37, 11 } },
  { "three dimensions", { 5, 7, 3 } },
  { "an offset", { 37 }, offset = { 5 } },
  { "offsets in three dimensions", { 5, 7, 3 }, offset = { 2, 0, 4 } },
  { "groups and offsets", { 8, 6, 4 }, group = { 4, 3, 2 }, offset = { 1, 2, 3 } },
  { "more rows than a CUDA grid has", { 1, 70001 }, group = { 1, 1 } },
  { "more slices than a CUDA grid has", { 1, 1, 70001 }, group = { 1, 1, 1 } },
  { "a tall range without a group", { 1, 1, 70001 }, offset = { 0, 0, 2 } },
}

for _, device in ipairs(suite.devices()) do
  describe("a launch " .. device.title, function()
    local function echo(v)
      local integers, reals = iris.dmem("int64", 8), iris.dmem("double", 2)
      local kernel = suite.kernel("echo", { on = device.name })
      kernel(1, integers, reals, v[1], v[7], v[2], v[10], v[3], v[8], v[4], v[5], v[9], v[6])
      suite.expect(integers, { suite.unpack(v, 1, 8) })
      suite.expect(reals, { v[9], v[10] })
    end

    local function expect_places(size, options, dim)
      local places = iris.dmem("int32", suite.volume(size), -1)
      options.on = device.name
      suite.kernel("locate", options)(size, places, dim - 1)
      local stride, group = suite.volume { suite.unpack(size, 1, dim - 1) }, options.group[dim]
      suite.expect(places, function(item)
        local id = math.floor((item - 1) / stride) % size[dim]
        return math.floor(id / group) * 1000 + id % group
      end)
    end

    it("runs where it was told to", function()
      local task = suite.run(device, "ramp", iris.dmem("int32", 4), 4, 0)
      task:wait()
      assert.equal("done", (task:status()))
      assert.equal(device.name, task:device().name)
    end)

    it("passes the least scalar of each type", function()
      local least = math.mininteger or 1 - 2 ^ 53
      echo { -128, 0, -32768, 0, -2147483648, 0, least, 0, -2 ^ 127, -1e308 }
    end)

    it("passes the greatest scalar of each type", function()
      local most = math.maxinteger or 2 ^ 53 - 1
      echo { 127, 255, 32767, 65535, 2147483647, 4294967295, most, most - 1, 2 ^ 127, 1e308 }
    end)

    it("captures scalars at the call", function()
      local x = iris.dmem("int32", 200)
      for i = 1, 200 do
        suite.run(device, "ramp", iris.w(x:view { i, i }), 1, i * i)
      end
      suite.expect(x, function(i)
        return i * i
      end)
    end)

    for _, case in ipairs(ranges) do
      it("covers exactly " .. case[1], function()
        local size, offset = padded(case[2], 1), padded(case.offset or {}, 0)
        local expected = visited_once(size, offset)
        local cells = iris.dmem("uint8", #expected)
        local options = { on = device.name, group = case.group, offset = case.offset }
        local width, height = offset[1] + size[1] + 1, offset[2] + size[2] + 1
        suite.kernel("visit", options)(case[2], cells, width, height)
        assert.is_true(cells:bytes() == expected, "a cell was missed, repeated or out of range")
      end)
    end

    it("runs nothing for an empty range", function()
      local cells = iris.dmem("uint8", 4)
      suite.kernel("visit", { on = device.name })({ 4, 0 }, cells, 4, 1):wait()
      suite.expect(cells, { 0, 0, 0, 0 })
    end)

    it("takes an empty buffer", function()
      local x = iris.dmem("int32", 0)
      suite.run(device, "stamp", x, 0):wait()
      suite.expect(x, {})
    end)

    it("numbers groups from the offset", function()
      for dim = 1, 3 do
        expect_places({ 8, 6, 4 }, { group = { 4, 3, 2 }, offset = { 1, 2, 3 } }, dim)
      end
    end)

    it("numbers more groups than a CUDA grid has", function()
      expect_places({ 1, 66000 }, { group = { 1, 1 } }, 2)
    end)

    it("gives each scratch argument aligned memory of its own", function()
      local x = iris.dmem("int32", 15)
      suite.run(device, "ramp", x, 15, 1)
      local reverse = suite.kernel("reverse_groups", { on = device.name, group = { 5 } })
      reverse(15, x, iris.scratch(5), iris.scratch(20))
      suite.expect(x, { 5, 4, 3, 2, 1, 10, 9, 8, 7, 6, 15, 14, 13, 12, 11 })
    end)
  end)
end

teardown(iris.finalize)

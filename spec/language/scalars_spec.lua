-- The scalar part of OpenCL C, on every device. Compiling costs far more than running, so each
-- kernel checks many things.
local expressions = require "spec.language.expressions"
local iris = require "iris"

local FIXTURES = "spec/language/fixtures/"

local function generate(count, value_at)
  local values = {}
  for index = 0, count - 1 do
    values[index + 1] = value_at(index)
  end
  return values
end

local evaluate = iris.kernel(expressions.source)

local ids = iris.kernel [[
  size_t from_start(uint d) { return get_global_id(d) - get_global_offset(d); }
  kernel void ids(global long *out) {
    size_t row = from_start(2) * get_global_size(1) + from_start(1);
    size_t item = row * get_global_size(0) + from_start(0);
    if (item == 1) return;
    out[item] += get_global_id(0) * 10000 + get_global_id(1) * 1000 + get_global_id(2) * 100;
    out[item] += get_work_dim();
  }]]

local scalars = iris.kernel [[
  typedef struct { int whole; float part; } Pair;
  kernel void scalars(global double *out, global double *again, global const Pair *pairs,
                      char a, uchar b, short c, ushort d, int e, uint f, long g, size_t h,
                      float i, double j) {
    double values[] = {a, b, c, d, e, f, g, h, i, j, pairs[1].whole + pairs[1].part};
    size_t id = get_global_id(0);
    out[id] = values[id];
    again[id] *= 2;
    out[id] += 1;
  }]]

local function from_groups(name)
  return iris.kernel { name = name, file = FIXTURES .. "groups.cl" }
end
local cooperate, positions = from_groups "cooperate", from_groups "positions"
local tally, beyond = from_groups "tally", from_groups "beyond"

local function check_expressions(device)
  local results
  for topic, cases in pairs(expressions.topics) do
    it("evaluates " .. topic, function()
      if not results then
        local out = iris.dmem("double", expressions.count)
        evaluate:with { on = device }(1, out, 0)
        results = out:totable()
      end
      local wrong = {}
      for _, case in ipairs(cases) do
        local actual, expected = results[case.slot], case[2]
        local tolerance = topic == "real built-ins" and 1e-5 * math.abs(expected) or 0
        local is_close = math.abs(actual - expected) <= tolerance
        wrong[case[1]] = not is_close and ("%.17g, not %.17g"):format(actual, expected) or nil
      end
      assert.same({}, wrong)
    end)
  end
end

local function check_ranges(device)
  for _, launch in ipairs {
    { size = { 1031 }, offset = { 7 } },
    { size = { 37, 5 }, offset = { 0, 2 } },
    { size = { 5, 3, 4 }, offset = { 1, 2, 3 } },
    { size = { 40 }, offset = { 2 ^ 31 - 20 } },
  } do
    local size, offset = launch.size, launch.offset
    it(("runs each work-item of %d dimensions once, from %d"):format(#size, offset[1]), function()
      local width, height = size[1], size[2] or 1
      local count = width * height * (size[3] or 1)
      local out = iris.dmem("int64", count + 1)
      ids:with { on = device, offset = offset }(size, out)
      local expected = generate(count + 1, function(item)
        local x = item % width + offset[1]
        local y = math.floor(item / width) % height + (offset[2] or 0)
        local z = math.floor(item / width / height) + (offset[3] or 0)
        return (item == 1 or item == count) and 0 or x * 10000 + y * 1000 + z * 100 + #size
      end)
      assert.same(expected, out:totable())
    end)
  end

  it("passes every scalar type, structs behind pointers, and one buffer twice", function()
    local out = iris.dmem("double", 11)
    local pairs = iris.dmem("int32", 4, { 0, 0, 3, 0x3f000000 })
    scalars:with { on = device }(
      11,
      out,
      out,
      pairs,
      -128,
      255,
      -32768,
      65535,
      -2 ^ 31,
      2 ^ 32 - 1,
      -2 ^ 40,
      2 ^ 50,
      0.25,
      0.1
    )
    local given = { -128, 255, -32768, 65535, -2 ^ 31, 2 ^ 32 - 1, -2 ^ 40, 2 ^ 50, 0.25, 0.1, 3.5 }
    assert.same(
      generate(11, function(index)
        return 2 * given[index + 1] + 1
      end),
      out:totable()
    )
  end)
end

local function check_groups(device)
  it("shares __local memory across barriers, in loops and helpers", function()
    local n, size, rounds = 48, 16, 3
    local out = iris.dmem("int32", 5 * n)
    cooperate:with { on = device, group = size }(
      n,
      out,
      iris.scratch(4 * size),
      iris.scratch(size),
      rounds
    )
    local expected = generate(5 * n, function(index)
      local id, me = index % n, index % size
      local first = id - me
      local rows = {
        first * 1000 + first + size - 1 - me - (me + 1) % size,
        2 * (size * first + size * (size - 1) / 2),
        (first + (me + rounds) % size) * 100 + (me % 2 == 0 and 7 * rounds or 0),
        100 * me + size - 1 - me,
        me < 4 and 10 + 2 * me or 0,
      }
      return rows[math.floor(index / n) + 1]
    end)
    assert.same(expected, out:totable())
  end)

  it("numbers groups in three dimensions", function()
    local size, group = { 8, 6, 4 }, { 4, 2, 2 }
    local out = iris.dmem("int32", 3 * 8 * 6 * 4)
    positions:with { on = device, offset = { 3, 0, 1 } }(size, out)
    local expected = generate(#out, function(index)
      local d = index % 3 + 1
      local position = math.floor(index / 3 / ({ 1, 8, 48 })[d]) % size[d]
      return size[d] / group[d] * 1000
        + group[d] * 100
        + math.floor(position / group[d]) * 10
        + position % group[d]
    end)
    assert.same(expected, out:totable())
  end)

  it("has atomics on global and __local memory", function()
    local n = 4096
    local counts, wide, real = iris.dmem("int32", 10), iris.dmem("int64", 2), iris.dmem("float", 1)
    tally:with { on = device, group = 32 }(n, counts, wide, real)
    assert.same(
      { n / 32 * 63, -2 * n, -n, 1 - n, -2 ^ 31, 255, n, 3 * n, n - 1, 1 },
      counts:totable()
    )
    assert.same({ n * 2 ^ 33, (1 - n) * 2 ^ 33 }, wide:totable())
    assert.equal(2.5, real[1])
  end)
end

local function check_translation(device)
  -- A double runs on the host's processor, which traps where a GPU would not.
  local divisor = device.model:find "double" and 2 or 0
  for _, offset in ipairs { 0, 2 ^ 32 } do
    it(("survives a return before a barrier, and division by 0, from %d"):format(offset), function()
      local out = iris.dmem("int64", 16)
      beyond:with { on = device, group = 8, offset = { offset } }(16, out, divisor, 5)
      assert.same(
        generate(16, function(id)
          return id % 8 < 5 and 5 - id % 8 + (id + offset) * 10 or 0
        end),
        out:totable()
      )
    end)
  end
end

local seen = {}
for _, device in ipairs(iris.devices()) do
  local title = ("OpenCL C on %s (%s)"):format(device.backend, device.model)
  local is_new = not seen[title]
  seen[title] = true
  describe(title, function()
    if not is_new then
      return
    end
    check_expressions(device)
    check_ranges(device)
    check_groups(device)
    if device.backend ~= "opencl" and device.backend ~= "levelzero" then
      check_translation(device)
    end
  end)
end

-- iris.commute and iris.reduce.
local iris = require "iris"
local suite = require "spec.conformance.suite"

local function kernel(source)
  return iris.kernel("__kernel void " .. source)
end

local function append_digit(x, digit)
  x[1] = 10 * x[1] + digit
end

-- Holds back the tasks that follow it until it is released.
local function gate()
  local key = iris.dmem("int", 1)
  key:acquire("w")
  return key
end

describe("commuting updates", function()
  before_each(suite.restart)
  teardown(iris.finalize)

  it("overtake one that is not ready, between the accesses before and after", function()
    local x, key = iris.dmem("int", 1), gate()
    iris.host(append_digit, x, 1)
    iris.host(append_digit, iris.commute(x), 2, iris.r(key))
    iris.host(append_digit, iris.commute(x), 3):wait()
    local seen
    iris.host(function(view)
      seen = view[1]
    end, iris.r(x))
    iris.host(append_digit, iris.commute(x), 4)
    key:release()
    assert.same({ 1324, 132 }, { x[1], seen })
  end)

  it("run one at a time, on every device, on overlapping views and on several buffers", function()
    local add = kernel [[add(__global int *x, int n, __global int *count) {
      for (int i = 0; i < n; i++) x[i]++;
      ++*count;
    }]]
    local x, count = iris.dmem("int", 100), iris.dmem("int", 1)
    local anywhere, expected = add:with { policy = "roundrobin" }, {}
    for round = 1, 400 do
      local first = round * 7 % 90 + 1
      anywhere(1, iris.commute(x:view { first, first + 10 }), 11, iris.commute(count))
      for i = first, first + 10 do
        expected[i] = (expected[i] or 0) + 1
      end
      if round % 150 == 0 then
        assert.equal(round, count[1])
      end
    end
    suite.expect(x, expected)
  end)

  it("poison the data if one of them fails", function()
    local x = iris.dmem("int", 1)
    iris.host(function()
      error("out of coffee")
    end, iris.commute(x))
    iris.host(append_digit, iris.commute(x), 1)
    assert.matches("out of coffee", suite.failure_of(x.totable, x))
  end)
end)

describe("a reduction", function()
  before_each(suite.restart)
  teardown(iris.finalize)

  it("makes a histogram on every device, on top of what was there", function()
    local tally = kernel [[tally(__global int *bins, __global const int *values) {
      atomic_add(&bins[values[get_global_id(0)] % 4], 1);
    }]]
    local values = iris.dmem("int", 6400, function(i)
      return i
    end)
    local bins, used = iris.dmem("int", 4, 5), {}
    local anywhere, tasks = tally:with { policy = "roundrobin" }, {}
    for first = 1, #values, 100 do
      tasks[#tasks + 1] = anywhere(100, iris.reduce(bins, "+"), values:view { first, first + 99 })
    end
    assert.same({ 1605, 1605, 1605, 1605 }, bins:totable())
    for _, task in ipairs(tasks) do
      used[task:device().index] = true
    end
    assert.equal(#iris.devices(), #used)
  end)

  it("waits neither for the view's earlier users nor for its other updates", function()
    local x, key = iris.dmem("int", 1), gate()
    local function add(total, amount)
      total[1] = total[1] + amount
    end
    iris.host(append_digit, x, 7, iris.r(key))
    iris.host(add, iris.reduce(x, "+"), 10, iris.r(key))
    iris.host(add, iris.reduce(x, "+"), 100):wait()
    key:release()
    assert.equal(117, x[1])
  end)

  it("is not overtaken by a commuting update that follows it", function()
    local x, key = iris.dmem("int", 1), gate()
    iris.host(append_digit, iris.reduce(x, "+"), 1, iris.r(key))
    iris.host(append_digit, iris.commute(x), 2)
    iris.poll()
    key:release()
    assert.equal(12, x[1])
  end)

  for _, type in ipairs { "int8", "uint16", "int64", "uint64", "float", "double" } do
    it("finds the least and the most of " .. type .. ", and closes when that changes", function()
      local c_type = ({ int8 = "char", uint16 = "ushort", int64 = "long", uint64 = "ulong" })[type]
      local function offer(comparison)
        local source = "offer(__global %s *x, int v) { if (v %s x[0]) x[0] = v; }"
        return kernel(source:format(c_type or type, comparison)):with { on = "openmp" }
      end
      local x, lower, raise = iris.dmem(type, 2, 50), offer("<"), offer(">")
      for _, value in ipairs { 70, 20, 30 } do
        lower(1, iris.reduce(x, "min"), value)
      end
      raise(1, iris.reduce(x, "max"), 25)
      raise(1, iris.reduce(x, "max"), 10)
      assert.same({ 25, 50 }, x:totable())
    end)
  end

  it("takes a user's kernel, and many views of one array", function()
    local times = kernel [[times(__global int *into, __global const int *from) {
      into[get_global_id(0)] *= from[get_global_id(0)];
    }]]
    local x, twos = iris.dmem("int", { 100, 3 }, 3), iris.dmem("int", 2, 2)
    for _ = 1, 2 do
      for row = 1, 100 do
        times(2, iris.reduce(x:view({ row, row }, { 2, 3 }), times, 1), twos)
      end
    end
    suite.expect(x, function(i)
      return i % 3 == 1 and 3 or 12
    end)
  end)

  it("passes a failure on to the view, and may be dropped or left open", function()
    local x = iris.dmem("int", 1)
    iris.host(function()
      error("out of coffee")
    end, iris.reduce(x, "+"))
    assert.matches("out of coffee", suite.failure_of(x.totable, x))
    iris.host(append_digit, iris.reduce(iris.dmem("int", 1), "+"), 1):wait()
    iris.host(append_digit, iris.reduce(x, "+"), 1):wait()
    collectgarbage()
  end)

  it("refuses a kernel that would not combine as it says", function()
    local x = iris.dmem("int", 2)
    local backwards = kernel "backwards(__global const int *from, __global int *into) {}"
    local pair = kernel "pair(__global int *into, __global const int *from) {}"
    assert.matches("write its first buffer", suite.failure_of(iris.reduce, x, backwards, 0))
    for _, options in ipairs { { args = { from = x } }, { offset = 1 } } do
      assert.matches("args or an offset", suite.failure_of(iris.reduce, x, pair:with(options), 0))
    end
    assert.matches('a number, not "most"', suite.failure_of(iris.reduce, x, pair, "most"))
    assert.matches("takes no identity", suite.failure_of(iris.reduce, x, "+", 0))
  end)

  it("refuses a kernel whose items are larger than the elements", function()
    local function combiner(item)
      local source = [[
        typedef struct { float re, im; } pair;
        __kernel void f(__global @ *into, __global const @ *from) {}]]
      return iris.kernel((source:gsub("@", item)))
    end
    for _, item in ipairs { "float2", "pair" } do
      local failure = suite.failure_of(iris.reduce, iris.dmem("float", 4), combiner(item), 0)
      assert.matches("two buffers of float", failure)
    end
    iris.reduce(iris.dmem("complex64", 4), combiner "pair", 0)
  end)

  it("names what is wrong with it", function()
    local x, one = iris.dmem("int", 2), kernel "one(__global int *x) {}"
    assert.matches('"%+", "min", "max"', suite.failure_of(iris.reduce, x, "*"))
    assert.matches("two buffers of int32", suite.failure_of(iris.reduce, x, one, 0))
    assert.matches("with a type", suite.failure_of(iris.reduce, iris.mem(4), "+"))
    assert.matches("real numbers", suite.failure_of(iris.reduce, iris.dmem("complex64", 1), "+"))
    assert.matches("passed twice", suite.failure_of(iris.host, print, iris.reduce(x, "+"), x))
  end)
end)

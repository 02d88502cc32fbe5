-- Lua functions as tasks.
local iris = require "iris"
local shell = require "spec.support.shell"
local support = require "spec.api.support"

local raises = support.raises

local x, other

-- The message with which a host task fails.
local function failure_of(...)
  local task = iris.host(...)
  assert.is_false((pcall(task.wait, task)))
  return (select(2, task:status()))
end

setup(support.restart)
before_each(function()
  x, other = iris.dmem("int", { 2, 3 }, { 1, 2, 3, 4, 5, 6 }), iris.dmem("int", 1)
end)
after_each(function()
  pcall(iris.synchronize)
end)
teardown(iris.finalize)

describe("a host task", function()
  it("that fails leaves LuaJIT's compiled loops on the script's own stack", function()
    local result = shell.lua [[
      local iris = require "iris"
      iris.init { archs = "openmp" }
      local function count(n)
        local total = 0
        for i = 1, n do total = total + i % 7 end
        return total
      end
      count(1000)
      for round = 1, 20 do
        local task = iris.host(error, "no")
        local succeeded, message = pcall(task.wait, task)
        local total = count(round + 100)
        assert(not succeeded and message:find "no" and total > 0)
        collectgarbage()
      end
      print "survived"]]
    assert.equal("survived\n", result.stdout, result.stderr)
  end)

  it("gets its arguments as they were given, without marks", function()
    local got, list = nil, {}
    local function note(...)
      got = { count = select("#", ...), ... }
    end
    iris.host(note, nil, iris.r(x), list, "text", nil):wait()
    assert.same({ count = 5, nil, x, list, "text" }, got)
    assert.equal(list, got[3])
  end)

  it("runs only in a poll or a wait", function()
    local ran = false
    iris.host(function()
      ran = true
    end)
    assert.is_false(ran)
    assert.is_true(iris.poll() > 0)
    assert.is_true(ran)
  end)

  it("sees data at its own place in the order, even if it was freed since", function()
    local seen = {}
    for round = 1, 3 do
      x:fill(round)
      iris.host(function()
        seen[round] = x[6]
      end, iris.r(x))
    end
    x:free()
    iris.synchronize()
    assert.same({ 1, 2, 3 }, seen)
  end)

  it("reaches a strided argument and views within it", function()
    local seen
    local function edit(tile)
      local column = x:view({ 1, 2 }, { 3, 3 })
      tile:set(2, 1, 50)
      column[1] = 30
      seen = { tile:totable(), column:totable(), #column:bytes(), column:get(2, 1) }
    end
    iris.host(edit, x:view({ 1, 2 }, { 2, 3 }))
    assert.same({ 1, 2, 30, 4, 50, 6 }, x:totable())
    assert.same({ { 2, 30, 50, 6 }, { 30, 6 }, 8, 6 }, seen)
  end)

  it("can have a pointer to an argument", function()
    local foreign = support.foreign()
    local function negate(tile)
      foreign.negate(tile:acquire "rw")
      tile:release()
    end
    iris.host(negate, x:view({ 1, 2 }, { 1, 2 }))
    assert.same({ -1, -2, 3, -4, -5, 6 }, x:totable())
  end)

  it("reaches no other data", function()
    local function touch_other()
      other[1] = 1
    end
    local function touch_x()
      x[1] = x[1]
    end
    assert.matches("host_spec.lua:%d+: .* not among its arguments", failure_of(touch_other))
    assert.matches("cannot write", failure_of(touch_x, iris.r(x)))
    assert.matches("not among its arguments", failure_of(touch_x, x:view({ 1, 1 }, { 1, 3 })))
  end)

  it("can neither submit, wait, yield nor end the runtime", function()
    local add, earlier = support.add_kernel(), x:flush()
    local function launch()
      add(1, other, 1)
    end
    assert.matches("cannot submit", failure_of(launch))
    assert.matches("cannot submit", failure_of(iris.host, print))
    assert.matches("cannot submit", failure_of(other.fill, iris.dmem("int", 1), 1))
    assert.matches("cannot wait", failure_of(earlier.wait, earlier))
    assert.matches("cannot wait", failure_of(iris.synchronize))
    assert.matches("cannot poll", failure_of(iris.poll))
    assert.matches("cannot free", failure_of(other.free, iris.dmem("int", 1)))
    assert.matches("cannot make a DMEM", failure_of(iris.dmem, "int", 1))
    assert.matches("cannot finalize", failure_of(iris.finalize))
    assert.matches("yield", coroutine.wrap(failure_of)(coroutine.yield))
    assert.equal(1, x[1])
  end)

  it("fails with the text of any error value", function()
    local printable = setmetatable({}, {
      __tostring = function()
        return "out of coffee"
      end,
    })
    assert.matches("out of coffee", failure_of(error, printable))
    assert.matches("raised a table", failure_of(error, {}))
    assert.matches("raised nil", failure_of(error, nil))
    assert.matches("100%%s", failure_of(error, "100%s"))
  end)

  it("is let go once it has run, or never will", function()
    local function submit(...)
      local token = {}
      return iris.host(function()
        return token
      end, ...), support.watch(token)
    end
    local ran, ran_is_held = submit()
    assert.is_true(ran_is_held())
    ran:wait()
    assert.is_false(ran_is_held())

    iris.host(error, x)
    local skipped, skipped_is_held = submit(x)
    pcall(iris.synchronize)
    assert.is_false(skipped_is_held())
    assert.equal("failed", (skipped:status()))
  end)

  it("runs inside a submission when too many are unfinished", function()
    local count, total = 0, iris.poll() + 100
    local function increment()
      count = count + 1
    end
    for _ = 1, total do
      iris.host(increment, other)
    end
    assert.is_true(count > 0)
    iris.synchronize()
    assert.equal(total, count)
  end)

  it("must be a function, of live data", function()
    raises("takes a function first, not a DMEM", function()
      iris.host(x)
    end)
    x:free()
    raises("argument 2 of the host task was freed", function()
      iris.host(print, 1, x)
    end)
  end)
end)

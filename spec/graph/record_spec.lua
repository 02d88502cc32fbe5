local iris = require "iris"
local suite = require "spec.conformance.suite"
local support = require "spec.graph.record_support"

local failure_of, ints = suite.failure_of, support.ints

describe("iris.graph", function()
  local axpy, x, y

  setup(function()
    suite.restart { archs = "openmp" }
    axpy = iris.kernel(support.AXPY)
  end)
  teardown(iris.finalize)
  before_each(function()
    x, y = ints(4, 1), ints(4)
  end)

  local function record_axpy()
    return iris.graph(function(inputs)
      axpy(4, inputs.y, inputs.a, inputs.x)
    end, { x = x, y = y, a = 2 })
  end

  it("records every kind of task without running it, and runs them in order", function()
    local mem, seen = iris.mem(16), {}
    local g = iris.graph(function()
      y:fill(1)
      x:assign { 1, 2, 3, 4 }
      local first = axpy(4, y, 10, x)
      iris.task():h2d(mem, y):kernel(axpy, 4, mem, 1, x):d2h(mem, y):depend(first):submit()
      iris.host(function(result, label)
        seen[#seen + 1] = label .. result[4]
      end, iris.r(y), "got ")
      y:flush()
    end)
    assert.same({ 6, "pending", 0 }, { #g, g:status(), y[1] })
    local cost = suite.cost_of(function()
      g:run()
      g:run()
    end)
    assert.same({ 12, 23, 34, 45 }, y:totable())
    assert.same({ { "got 45", "got 45" }, 12, "done" }, { seen, cost.tasks, g:status() })
  end)

  it("orders a run with other tasks and with the script", function()
    local g = record_axpy()
    for round = 1, 40 do
      x[1] = round
      g:run()
      axpy(4, y, -1, x)
    end
    assert.equal(40 * 41 / 2, y[1])
  end)

  it("replaces scalars and buffers for one run", function()
    local g = record_axpy()
    for _ = 1, 20 do
      x:fill(1)
      y:fill(0)
      g:run { a = 5 }
      g:run { x = y, y = x }
      g:run()
      assert.same({ 11, 27 }, { x[1], y[1] })
    end
  end)

  it("replaces a scalar that a kernel takes as a bool", function()
    local source = [[#include <stdbool.h>
      #include <stddef.h>
      void store(int *x, bool flag, size_t *offset, size_t *size) { x[0] = flag ? 7 : 8; }]]
    local store = iris.kernel { name = "store", openmp = { source = source } }
    local g = iris.graph(function(inputs)
      store(1, x, inputs.flag)
    end, { flag = false })
    g:run { flag = true }
    assert.equal(7, x[1])
    g:run()
    assert.equal(8, x[1])
    assert.matches("input flag must be a boolean, not 2", failure_of(g.run, g, { flag = 2 }))
  end)

  it("moves the views within an input, which may itself be a view", function()
    local all = ints(12)
    local g = iris.graph(function(inputs)
      inputs.part:view({ 2, 3 }):fill(inputs.value)
    end, { part = all:view { 1, 4 }, value = 1 })
    g:run()
    g:run { part = all:view { 7, 10 }, value = 2 }
    assert.same({ 0, 1, 1, 0, 0, 0, 0, 2, 2, 0, 0, 0 }, all:totable())
  end)

  it("takes inputs in fixed arguments, in ranges and in host tasks", function()
    local seen
    local g = iris.graph(function(inputs)
      axpy:with { args = { a = inputs.a } }(inputs.n, y, x)
      iris.host(function(a)
        seen = a
      end, inputs.a)
    end, { a = 1, n = 4 })
    g:run()
    g:run { a = 10, n = 2 }
    g:wait()
    assert.same({ { 11, 11, 1, 1 }, 10 }, { y:totable(), seen })
  end)

  it("is right when a run gives one buffer for two inputs", function()
    local g = iris.graph(function(inputs)
      inputs.x:fill(3)
      axpy(4, inputs.y, 1, inputs.x)
    end, { x = x, y = y })
    support.settle(g, 10, { x = y })
    assert.equal(6, y[1])
  end)

  it("makes reductions and commuting updates in order, after those before it", function()
    axpy(4, iris.reduce(y, "+"), 100, x)
    local g = iris.graph(function()
      axpy(4, iris.reduce(y, "+"), 1, x)
      axpy(4, iris.commute(y), 2, x)
    end)
    support.settle(g, 2)
    assert.equal(106, y[1])
  end)

  it("records the runs of another graph, and follows tasks from outside", function()
    local inner, order = record_axpy(), {}
    local before = iris.host(function()
      order[#order + 1] = "before"
    end)
    local outer = iris.graph(function(inputs)
      inner:run { a = inputs.b }
      axpy:with { after = before }(4, y, 1, x)
    end, { b = 0 })
    assert.equal(0, y[1])
    outer:run({ b = 7 }):wait()
    assert.same({ 8, { "before" } }, { y[1], order })
  end)

  it("keeps what it needs alive, even when the script frees or drops it", function()
    local calls = 0
    iris
      .graph(function()
        local temporary = ints(4, 5)
        axpy(4, y, 1, temporary)
        temporary:free()
        iris.host(function()
          calls = calls + 1
        end, y)
      end)
      :run()
    collectgarbage()
    collectgarbage()
    assert.same({ 5, 1 }, { y[1], calls })
  end)

  it("runs more tasks than may be unfinished, many of them readers of one buffer", function()
    local outputs = suite.list(200, function()
      return ints(4)
    end)
    local g = iris.graph(function()
      for round = 1, 25 do
        x:fill(round)
        for _, output in ipairs(outputs) do
          axpy(4, output, 1, x)
        end
      end
    end)
    support.settle(g, 4)
    assert.same({ 4 * 325, 4 * 325 }, { outputs[1][1], outputs[200][4] })
  end)

  it("replays linear algebra", function()
    local linalg, a = require "iris.linalg", iris.dmem("double", { 4, 4 })
    local g = iris.graph(function()
      linalg.cholesky(a, { tile = 2 })
    end)
    for root = 2, 3 do
      a:assign(suite.list(16, function(i)
        return i % 5 == 1 and root * root or 0
      end))
      g:run():wait()
      assert.equal(root, a:get(4, 4))
    end
    a:fill(-1)
    assert.matches("positive definite", failure_of(g.wait, g:run() and g))
    failure_of(iris.synchronize)
  end)

  it("asks a user's policy in every run", function()
    iris.policy.define("counting", function(_, devices, state)
      state.count = (state.count or 0) + 1
      return devices[1]
    end)
    local g = iris.graph(function()
      for _ = 1, 3 do
        axpy:with { policy = "counting" }(4, y, 1, x)
      end
    end)
    support.settle(g, 20)
    assert.equal(60, iris.policy.state("counting").count)
  end)

  it("fails a run with its task's cause, and leaves other data alone", function()
    local other, fails = ints(1), true
    local g = iris.graph(function()
      local first = iris.host(function()
        assert(not fails, "planned")
      end, iris.w(y))
      iris.task():depend(first):submit()
      other:fill(7)
    end)
    g:run()
    assert.matches("planned", failure_of(g.wait, g))
    assert.equal("failed", (g:status()))
    assert.matches("planned", failure_of(y.totable, y))
    assert.equal(7, other[1])
    failure_of(iris.synchronize)
    fails = false
    g:run()
    g:wait()
    assert.equal("done", g:status())
  end)

  it("refuses host access and waits while it records, and then recovers", function()
    local earlier = axpy(4, y, 1, x)
    for action, attempt in pairs {
      ["read a DMEM"] = function()
        return x[1]
      end,
      ["write a DMEM"] = function()
        x[1] = 0
      end,
      ["acquire a DMEM"] = function()
        x:acquire "r"
      end,
      wait = function()
        earlier:wait()
      end,
      poll = iris.poll,
      ["finalize the runtime"] = iris.finalize,
    } do
      local message = failure_of(iris.graph, attempt)
      assert.matches("cannot " .. action .. " while it records a graph", message)
    end
    assert.matches("records a graph", failure_of(iris.graph, iris.synchronize))
    assert.equal(1, y[1])
  end)

  it("refuses a yield, after which it would record the rest of the script", function()
    local message = coroutine.wrap(failure_of)(iris.graph, coroutine.yield)
    assert.matches("cannot yield while it records", message)
    y:fill(3)
    assert.equal(3, y[1])
  end)

  it("refuses a number that is only compared", function()
    local function choose(inputs)
      y:fill(inputs.mode == 1 and 1 or 2)
    end
    assert.matches("input mode is passed to no task", failure_of(iris.graph, choose, { mode = 1 }))
  end)

  it("refuses a scalar input that is tested, computed with or another graph's", function()
    for expected, fn in pairs {
      ["input a is passed to no task"] = function(inputs)
        y:fill(inputs.a and 1 or 2)
      end,
      ["input a changes between runs"] = function(inputs)
        y:fill(inputs.a == inputs.b and 1 or 2)
      end,
      ["not a graph's scalar input"] = function(inputs)
        ints(2):assign { inputs.a, 1 }
      end,
      ["input b belongs to another graph"] = function(inputs)
        iris.graph(function()
          y:fill(inputs.b)
        end, { b = 2 })
      end,
    } do
      assert.matches(expected, failure_of(iris.graph, fn, { a = false, b = 1 }))
    end
  end)

  it("names what is wrong with its inputs", function()
    local g = record_axpy()
    assert.matches('no input "b" %(it has a, x, y%)', failure_of(g.run, g, { b = 1 }))
    assert.matches("input a must be a whole number", failure_of(g.run, g, { a = 0.5 }))
    assert.matches("input x must be a DMEM of int32, {4}", failure_of(g.run, g, { x = ints(3) }))
    assert.matches(
      "inputs a and b overlap",
      (failure_of(iris.graph, print, { a = x, b = x }):gsub("b and a", "a and b"))
    )
    assert.matches("must be a DMEM or a scalar", failure_of(iris.graph, print, { a = "text" }))
    local function compute(inputs)
      return inputs.a * 2
    end
    assert.matches("input a changes between runs", failure_of(iris.graph, compute, { a = 1 }))
    local function straddle()
      x:fill(0)
    end
    assert.matches("only partly", failure_of(iris.graph, straddle, { part = x:view { 1, 2 } }))
    x:free()
    assert.matches("freed", failure_of(g.run, g))
  end)

  it("says that a recorded task never runs by itself", function()
    local recorded
    iris.graph(function()
      recorded = axpy(4, y, 1, x)
    end)
    assert.matches("only recorded", failure_of(recorded.wait, recorded))
    assert.matches("only recorded", failure_of(axpy:with { after = recorded }, 4, y, 1, x))
  end)
end)

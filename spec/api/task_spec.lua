-- Task handles, and iris.task.
local iris = require "iris"
local support = require "spec.api.support"

local raises = support.raises

local add, x

local function failing_task()
  return iris.host(function()
    error("out of coffee", 0)
  end)
end

setup(function()
  support.restart { archs = "openmp:cuda" }
  add = support.add_kernel()
end)
before_each(function()
  x = iris.dmem("int", 2)
end)
after_each(function()
  pcall(iris.synchronize)
end)
teardown(iris.finalize)

describe("a task", function()
  it("keeps its outcome long after it ran", function()
    local done, failed = add:with { on = "cuda:0" }(2, x, 1), failing_task()
    pcall(iris.synchronize)
    for _ = 1, 1000 do
      x:fill(0)
    end
    iris.synchronize()
    support.collect()

    done:wait()
    assert.same({ "done" }, { done:status() })
    assert.equal(iris.devices()[2], done:device())
    assert.is_false(done:cancel())
    local status, message = failed:status()
    assert.equal("failed", status)
    assert.matches("out of coffee", message)

    add:with { after = { done } }(2, x, 1):wait()
    raises("out of coffee", function()
      add:with { after = { done, failed } }(2, x, 1):wait()
    end)
  end)

  it("has no device until it is placed, and can be cancelled until then", function()
    local task = add:with { after = support.gate() }(2, x, 1)
    assert.is_nil(task:device())
    assert.is_true(task:cancel())
    assert.equal("cancelled", (task:status()))
    raises("cancel", function()
      task:wait()
    end)
  end)

  it("that failed is raised by the next synchronize only", function()
    failing_task()
    raises("out of coffee", function()
      iris.synchronize()
    end)
    iris.synchronize()
  end)

  it("can be submitted from a coroutine that then dies", function()
    local task = coroutine.wrap(function()
      return (iris.host(function(held)
        held[1] = 3
      end, x))
    end)()
    support.collect()
    coroutine.wrap(function()
      task:wait()
    end)()
    assert.equal(3, x[1])
  end)
end)

describe("iris.task", function()
  it("runs nothing until it is submitted, with the values it was given", function()
    local task, range = iris.task { name = "twice" }, { 2 }
    assert.equal(task, task:kernel(add, range, x, 1):kernel(add, 1, x:view { 2, 2 }, 10):flush(x))
    range[1] = 0
    support.collect()
    assert.same({ { 0, 0 }, "pending" }, { x:totable(), task:status() })
    assert.is_nil(task:device())
    assert.equal(task, task:submit { on = "cuda:0", policy = "data" })
    task:wait()
    assert.same({ { 1, 11 }, "done" }, { x:totable(), task:status() })
    assert.equal("cuda:0", task:device().name)
  end)

  it("copies in and out", function()
    local mem, result = iris.mem(8), iris.dmem("int", 2)
    x:assign { 3, 4 }
    iris.task():h2d(mem, x):kernel(add, 2, mem, 1):d2h(mem, result):submit()
    assert.same({ 4, 5 }, result:totable())
  end)

  it("without commands joins others", function()
    local gate = support.gate()
    local join = iris.task():depend(gate, x:fill(1)):submit()
    local task = add:with { after = { join } }(2, x, 1)
    assert.equal("pending", (join:status()))
    task:wait()
    assert.same({ "done", "done" }, { gate:status(), (join:status()) })
    assert.is_nil(join:device())
  end)

  it("obeys its kernels' own options", function()
    local on_gpu = add:with { on = "cuda:0", after = { support.gate() } }
    local task = iris.task():kernel(add, 2, x, 1):kernel(on_gpu, 2, x, 1)
    raises("no device is in", function()
      task:submit { on = "cpu" }
    end)
    assert.equal("pending", (task:submit():status()))
    task:wait()
    assert.equal("cuda:0", task:device().name)
  end)

  it("checks each command as it is added", function()
    local task = iris.task()
    raises("kernel add: argument amount", function()
      task:kernel(add, 2, x, "1")
    end)
    raises("takes a kernel first, not 2", function()
      task:kernel(2, x, 1)
    end)
    raises("h2d needs equal sizes, but mem has 4 bytes and host has 8", function()
      task:h2d(iris.mem(4), x)
    end)
    raises("argument 2 of d2h must be a DMEM, not a table", function()
      task:d2h(x, {})
    end)
    raises("can depend only on tasks, not on nil", function()
      task:depend(nil)
    end)
    raises("with . instead of :", function()
      task.submit { on = "cpu" }
    end)
    task:flush(x)
    x:free()
    raises("freed before the task was submitted", function()
      task:submit()
    end)
  end)

  it("is submitted once, and only then waited for", function()
    local task = iris.task { name = "late" }
    raises("task late has not been submitted", function()
      task:wait()
    end)
    raises("cannot depend on a task that has not been submitted", function()
      iris.task():depend(task)
    end)
    raises("cannot depend on a task that has not been submitted", function()
      add:with { after = { task } }
    end)
    task:submit()
    raises("already been submitted", function()
      task:submit()
    end)
  end)
end)

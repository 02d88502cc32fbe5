-- What a long script leaves behind.
local iris = require "iris"
local support = require "spec.api.support"

-- An object whose collection calls `action`.
local function finalizer(action)
  local newproxy = rawget(_G, "newproxy")
  if not newproxy then
    return setmetatable({}, { __gc = action })
  end
  local proxy = newproxy(true)
  getmetatable(proxy).__gc = action
  return proxy
end

local function heap_kibibytes()
  pcall(iris.synchronize)
  support.collect()
  return collectgarbage "count"
end

setup(support.restart)
teardown(iris.finalize)

describe("a long script", function()
  it("keeps nothing for tasks that have finished", function()
    local add, x = support.add_kernel(), iris.dmem("int", 1)
    local function run(count)
      for i = 1, count do
        add(1, iris.rw(x), 1)
        support.gate()
        iris.host(error, "unwanted"):cancel()
        if i % 100 == 0 then
          pcall(iris.synchronize)
        end
      end
      return heap_kibibytes()
    end
    local early = run(1000)
    assert.is_true(run(20000) < early + 200)
    assert.equal(21000, x[1])
  end)

  it("has large buffers collected when it drops them", function()
    local source = [[
      local alive, most = setmetatable({}, { __mode = "v" }), 0
      for round = 1, 100 do
        alive[round] = iris.dmem("uint8", 2 ^ 26)
        local count = 0
        for _ in pairs(alive) do count = count + 1 end
        most = math.max(most, count)
      end
      io.write(most)]]
    assert.is_true(tonumber(support.output(source)) <= 3)
  end)

  it("may use the runtime from its finalizers", function()
    local add, x, finalized = support.add_kernel(), iris.dmem("int", 1), 0
    local function add_one()
      finalized = finalized + 1
      add(1, x, 1)
    end
    for _ = 1, 20000 do
      finalizer(add_one)
      add(1, x, 1)
    end
    support.collect()
    assert.same({ 20000, 40000 }, { finalized, x[1] })
  end)

  it("gets an error from a DMEM that was collected before the finalizer that uses it", function()
    local message
    local function drop()
      local holder = {}
      holder.finalizer = finalizer(function()
        message = select(2, pcall(holder.x.totable, holder.x))
      end)
      holder.x = iris.dmem("int", 1)
    end
    drop()
    support.collect()
    assert.matches("a DMEM was used after it was collected", message)
  end)
end)

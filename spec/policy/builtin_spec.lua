-- The built-in policies, under all their names.
local files = require "spec.support.files"
local iris = require "iris"
local support = require "spec.policy.support"

teardown(iris.finalize)

local function count_keys(map)
  local count = 0
  for _ in pairs(map) do
    count = count + 1
  end
  return count
end

describe("on a host and two GPUs, the policy", function()
  local add

  setup(function()
    support.restart_with_gpus()
    add = support.add_kernel()
  end)

  local function choice(options)
    return support.ran_on(support.submit(add, options))
  end

  local function written_on(device, count)
    local x = iris.dmem("int", count)
    add:with { on = device }(count, x, 1):wait()
    return x
  end

  it("that is a kind or a number keeps to those devices", function()
    assert.equal("openmp:0", choice { policy = "cpu" })
    assert.matches("^cuda", choice { policy = "gpu" })
    for number, device in ipairs(iris.devices()) do
      assert.equal(device.name, choice { policy = tostring(number - 1) })
    end
    support.raises("policy 'fpga' allows no device", function()
      add:with { policy = "fpga" }(1, iris.dmem("int", 1), 1)
    end)
  end)

  it("default runs a task", function()
    assert.equal("cuda:1", choice { policy = "default", on = "cuda:1" })
  end)

  it("roundrobin takes the offered devices in turn", function()
    local options = { policy = "roundrobin", on = "gpu" }
    local first, second = choice(options), choice(options)
    assert.not_equal(first, second)
    assert.same({ first, second }, { choice(options), choice(options) })
  end)

  it("random reaches every device, in no fixed turn", function()
    local seen, repeats, last = {}, 0, nil
    for _ = 1, 60 do
      local name = choice { policy = "random" }
      seen[name], repeats, last = true, repeats + (name == last and 1 or 0), name
    end
    assert.equal(3, count_keys(seen))
    assert.is_true(repeats > 0)
  end)

  it("data moves the fewest bytes", function()
    local sum =
      iris.kernel "__kernel void sum(__global int *a, __global const int *b) { *a += *b; }"
    local task = sum:with { policy = "data" }(1, written_on("cuda:0", 4), written_on("cuda:1", 400))
    assert.equal("cuda:1", support.ran_on(task))
  end)

  it("depend goes where a predecessor ran", function()
    local earlier = support.submit(add, { on = "cuda:1" })
    assert.equal("cuda:1", choice { policy = "depend", after = earlier })
    local x = written_on("cuda:0", 4)
    x:flush():wait()
    assert.equal("cuda:0", support.ran_on(add:with { policy = "depend" }(4, x, 1)))
  end)

  -- Records outlive a run, so this one has a cache of its own.
  it("profile tries each device, and then shuns the slow one", function()
    local source = [=[
      local uneven = iris.kernel {
        source = "__kernel void uneven(__global int *x) { *x = 1; }",
        openmp = { source = [[
          #include <unistd.h>
          void uneven(int *x, size_t *offset, size_t *size) { usleep(300000); }]] },
      }
      for _ = 1, 4 do
        local task = uneven:with { policy = "profile" }(1, iris.dmem("int", 1))
        iris.synchronize()
        io.write(task:device().name, " ")
      end]=]
    local cache = files.temp_dir()
    local output = support.output(source, { IRIS_ARCHS = "openmp:cuda", IRIS_CACHE_DIR = cache })
    files.remove(cache)
    assert.matches("^openmp:0 cuda:0 cuda:1 cuda:%d $", output)
  end)
end)

describe("on four devices, the policy", function()
  local add

  setup(function()
    support.restart { archs = "openmp", copies = { openmp = 4 }, threads = 1 }
    add = support.add_kernel()
  end)

  local HOLD = [[
    #include <unistd.h>
    void hold(const char *path) { while (access(path, F_OK) == 0) usleep(1000); }]]

  -- Keeps the device loaded until the function that it returns is called.
  local function occupy(device)
    local hold = iris.kernel {
      name = "hold",
      openmp = { source = HOLD },
      signature = "void hold(const char *path)",
    }
    local path = os.tmpname()
    local name = iris.dmem("char", #path + 1, path .. "\0")
    hold:with { on = device }:prepare()(nil, name)
    return function()
      os.remove(path)
    end
  end

  for _, name in ipairs { "sdq", "any" } do
    it(name .. " picks the shortest queue", function()
      local releases = { occupy("openmp:0"), occupy("openmp:1"), occupy("openmp:3") }
      local task = support.submit(add, { policy = name })
      for _, release in ipairs(releases) do
        release()
      end
      assert.equal("openmp:2", support.ran_on(task))
      iris.synchronize()
    end)
  end

  for name, pair in pairs { ftf = { "openmp:0", "openmp:1" }, all = { "openmp:1", "openmp:0" } } do
    it(name .. " leaves a task to the first device that falls idle", function()
      local release_first, release_second = occupy(pair[1]), occupy(pair[2])
      local task = support.submit(add, { policy = name, on = pair })
      local while_busy = task:device()
      release_first()
      support.eventually(function()
        return task:device()
      end)
      release_second()
      assert.is_nil(while_busy)
      assert.equal(pair[1], support.ran_on(task))
      iris.synchronize()
    end)
  end

  local function tiles_of(policy)
    local a, rows = iris.dmem("int", { 4, 4 }), {}
    for i = 1, 4 do
      rows[i] = ""
      for j = 1, 4 do
        local task = add:with { policy = policy }(1, a:view({ i, i }, { j, j }), 1)
        rows[i] = rows[i] .. support.ran_on(task):sub(-1)
      end
    end
    return rows
  end

  it("block_cycle deals tiles over a square grid, or the one it is given", function()
    assert.same({ "0101", "2323", "0101", "2323" }, tiles_of("block_cycle"))
    assert.same({ "0123", "0123", "0123", "0123" }, tiles_of { "block_cycle", grid = { 1, 4 } })
    assert.same({ "0000", "1111", "2222", "0000" }, tiles_of { "block_cycle", grid = { 3, 1 } })
  end)
end)

-- Calling kernels, and their options.
local iris = require "iris"
local support = require "spec.api.support"

local raises = support.raises

local add, x

setup(function()
  support.restart { archs = "openmp:cuda:hexagon" }
  add = support.add_kernel()
end)
before_each(function()
  x = iris.dmem("int", 4)
end)
teardown(iris.finalize)

describe("a call", function()
  it("runs on a count or a list", function()
    add(3, x, 1)
    add({ 2 }, x, 10.0)
    assert.same({ 11, 11, 1, 0 }, x:totable())
  end)

  it("names the kernel and the argument that is wrong", function()
    raises("kernel add takes 3 arguments (range, x, amount), not 2", function()
      add(x, 1)
    end)
    raises("not 4", function()
      add(4, x, 1, nil)
    end)
    raises("kernel add: argument x must be a DMEM, not a table", function()
      add(4, {}, 1)
    end)
    raises("argument x must be a DMEM, not a userdata", function()
      add(4, io.stdout, 1)
    end)
    raises("kernel add: argument x must be a DMEM of int32, not of float", function()
      add(4, iris.w(iris.dmem("float", 4)), 1)
    end)
    raises("argument amount must be a whole number from -2147483648 to 2147483647", function()
      add(4, x, 2 ^ 31)
    end)
    raises("(int32), not a DMEM", function()
      add(4, x, x)
    end)
    x:free()
    raises("kernel add: argument x was freed", function()
      add(4, x, 1)
    end)
  end)

  it("refuses a bad range", function()
    for _, range in ipairs { -1, 0.5, "4", false, {}, { 1, 1, 1, 1 }, { 1, -1 } } do
      raises("range", function()
        add(range, x, 1)
      end)
    end
    raises("the range must be a count", function()
      add(nil, x, 1)
    end)
  end)

  it("of a plain function takes nil for a range, and booleans", function()
    local source = "#include <stdbool.h>\nvoid set(int *x, bool flag) { *x = flag ? 7 : 8; }"
    local set = iris.kernel { name = "set", openmp = { source = source } }
    set(nil, x, true)
    assert.equal(7, x[1])
    set(nil, x, false)
    assert.equal(8, x[1])
    raises("its range must be nil, not 1", function()
      set(1, x, true)
    end)
    raises("argument flag must be a boolean, not 2", function()
      set(nil, x, 2)
    end)
  end)

  it("refuses a written view that partly overlaps another", function()
    local shift = iris.kernel [[
      __kernel void shift(__global int *to, __global const int *from) { *to = *from; }]]
    raises("overlap", function()
      shift(1, x:view { 1, 2 }, x:view { 2, 3 })
    end)
  end)

  it("takes its mode from a mark", function()
    local ignore = iris.kernel("__kernel void ignore(__global int *x) {}"):with { on = "cpu" }
    -- A lease to read holds back writers only.
    x:acquire "r"
    ignore(1, iris.r(x)):wait()
    local writer = ignore(1, x)
    assert.equal("pending", (writer:status()))
    x:release()
    raises("iris.w takes a DMEM, not 4", function()
      iris.w(4)
    end)
  end)

  it("keeps a marked DMEM alive", function()
    local marked = iris.rw(iris.dmem("int", 1, 5))
    support.collect()
    local seen
    add(1, marked, 1)
    iris.host(function(held)
      seen = held[1]
    end, marked)
    iris.synchronize()
    assert.equal(6, seen)
  end)
end)

describe("a kernel that works in groups", function()
  local SOURCE = [[
    __kernel %s void place(__global int *x, __local int *spare) {
      x[get_global_id(0)] = get_local_id(0);
    }]]

  it("needs a group that divides the range, and scratch memory", function()
    local place, spare = iris.kernel(SOURCE:format ""), iris.scratch(4)
    raises("kernel place works in groups", function()
      place(4, x, spare)
    end)
    raises("in dimension 1 it is 3 and the range is 4", function()
      place:with { group = 3 }(4, x, spare)
    end)
    raises("in dimension 2 it is 2 and the range is 1", function()
      place:with { group = { 2, 2 } }(4, x, spare)
    end)
    raises("argument spare is __local and must be iris.scratch(bytes), not 4", function()
      place:with { group = 2 }(4, x, 4)
    end)
    raises("a positive number of bytes, not 0", function()
      iris.scratch(0)
    end)
    place:with { group = 2, on = "cpu" }(4, x, spare)
    assert.same({ 0, 1, 0, 1 }, x:totable())
  end)

  it("may fix its own", function()
    local place = iris.kernel(SOURCE:format "__attribute__((reqd_work_group_size(4, 1, 1)))")
    raises("group must be {4, 1, 1}", function()
      place:with { group = 2 }
    end)
    place:with { on = "cpu" }(4, x, iris.scratch(4))
    assert.same({ 0, 1, 2, 3 }, x:totable())
  end)
end)

describe("with", function()
  it("keeps earlier options, and leaves the original alone", function()
    local shifted = add:with { offset = 2, on = "gpu" }
    local task = shifted:with { on = "cpu", priority = 3, name = "n", meta = {} }(1, x, 1)
    add(1, x, 5)
    assert.same({ 5, 0, 1, 0 }, x:totable())
    assert.equal("openmp:0", task:device().name)
    raises("the offset has more dimensions than the range", function()
      add:with { offset = { 0, 1 } }(1, x, 1)
    end)
  end)

  it("selects by device, name, kind, back end or list", function()
    local gpu = iris.devices()[2]
    for _, on in ipairs { gpu, "cuda:0", "gpu", "cuda", { "fpga", "hip", "cuda:99", gpu } } do
      local task = add:with { on = on }(4, x, 1)
      task:wait()
      assert.equal(gpu.backend, task:device().backend)
    end
    assert.equal(5, x[4])
  end)

  it("applies a policy", function()
    local spread, seen = add:with { policy = "roundrobin" }, {}
    for _ = 1, #iris.devices() do
      local task = spread(4, x, 1)
      task:wait()
      seen[task:device().backend] = true
    end
    assert.same({ openmp = true, cuda = true }, seen)
  end)

  it("orders after tasks", function()
    local gate = support.gate()
    local task = add:with { after = { x:fill(1), gate } }(4, iris.dmem("int", 4), 1)
    assert.equal("pending", (task:status()))
    task:wait()
    assert.equal("done", (gate:status()))
  end)

  it("fixes arguments by name", function()
    local add_two = add:with { args = { amount = 2 } }
    add_two(4, x)
    local bound = add_two:with { args = { x = x:view { 1, 2 } } }
    support.collect()
    bound(2)
    assert.same({ 4, 4, 2, 2 }, x:totable())
    raises("takes 2 arguments (range, x), not 3", function()
      add_two(4, x, 2)
    end)
    x:free()
    raises("argument x was freed", function()
      bound(2)
    end)
  end)

  for text, options in pairs {
    ['with has no option "device"'] = { device = "cpu" },
    ["a back end or a list of those, not 1"] = { on = 1 },
    ['"gpus" is not a device, a kind or a back end'] = { on = { "cpu", "gpus" } },
    ['no device for "cuda:99": the devices are openmp:0, cuda:0'] = { on = "cuda:99" },
    ["IRIS_ARCHS"] = { on = "opencl" },
    ["; hexagon: "] = { on = "hexagon" },
    ["an empty list"] = { on = {} },
    ['no policy "fastest"'] = { policy = "fastest" },
    ["policy must be a name"] = { policy = 1 },
    ["group takes whole numbers, 1 or more, not 0"] = { group = 0 },
    ["offset must be a number or a list of 1 to 3"] = { offset = { 0, 0, 0, 0 } },
    ["priority must be a whole number"] = { priority = 0.5 },
    ["can depend only on tasks, not on 1"] = { after = { 1 } },
    ["after must list tasks"] = { after = { [2] = true } },
    ["name must be a string"] = { name = 1 },
    ["meta must be a table"] = { meta = "x" },
    ['args names "n", which is not one of its parameters (amount, x)'] = { args = { n = 1 } },
    ["argument amount must be a whole number"] = { args = { amount = 0.5 } },
  } do
    it("refuses: " .. text, function()
      raises(text, function()
        add:with(options)
      end)
    end)
  end
end)

describe("iris.kernel", function()
  it("blames the script's line for a mistake in its source", function()
    raises("<source>:1:", function()
      iris.kernel "__kernel void broken(__global int *x"
    end)
  end)

  it("gives the reasons when no device can run it", function()
    raises("openmp: <source>:1: the type sampler_t is not supported", function()
      iris.kernel "__kernel void sample(__global float *x) { sampler_t nearest; }"
    end)
    local native = iris.kernel { cuda = { source = "__global__ void nothing() {}" } }
    raises("the devices asked for: openmp: the kernel has no version for openmp", function()
      native:with { on = "cpu" }
    end)
  end)

  it("can be built ahead of its first call", function()
    local broken = iris.kernel "__kernel void broken(__global int *x) { *x = missing; }"
    raises("missing", function()
      broken:with({ on = "cpu" }):prepare()
    end)
    add:prepare()(4, x, 1)
    assert.equal(1, x[1])
  end)

  it("may be collected while its tasks are pending", function()
    support.gate(x)
    support.add_kernel()(4, x, 3)
    support.collect()
    assert.equal(3, x[4])
  end)
end)

describe("asking for a GPU where there is none", function()
  it("says why none was found", function()
    local source = [[
      local reason
      for _, absent in ipairs(iris.absent()) do
        reason = absent.backend == "opencl" and absent.reason or reason
      end
      local kernel = iris.kernel "__kernel void nothing() {}"
      local _, message = pcall(kernel.with, kernel, { on = "gpu" })
      io.write(tostring(message:find("opencl: " .. reason, 1, true) ~= nil))]]
    local env = { IRIS_ARCHS = "openmp:opencl", OCL_ICD_VENDORS = "/no/such/folder/" }
    assert.equal("true", support.output(source, env))
  end)
end)

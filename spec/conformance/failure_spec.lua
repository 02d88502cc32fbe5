-- A failure reaches what depends on it, with its cause, and nothing else.
local iris = require "iris"
local shell = require "spec.support.shell"
local suite = require "spec.conformance.suite"

local broken_source = [[
  __kernel void broken(__global int *x) {
    x[0] = no_such_name;
  }]]

local function expect_cause(cause, action, ...)
  assert.matches(cause, suite.failure_of(action, ...))
end

for _, device in ipairs(suite.devices()) do
  describe("a failure " .. device.title, function()
    local broken

    setup(function()
      broken = iris.kernel(broken_source):with { on = device.name }
    end)

    after_each(function()
      pcall(iris.synchronize)
    end)

    it("to compile is raised by prepare, with the compiler's words", function()
      expect_cause("no_such_name", broken.prepare, broken)
    end)

    it("reaches readers and explicit dependents, and leaves other tasks alone", function()
      local x, sum, other = iris.dmem("int32", 2), iris.dmem("int32", 2), iris.dmem("int32", 2)
      local failed = broken(1, x)
      local reader = suite.run(device, "add", iris.w(sum), x, x, 2)
      local follower = iris.task():depend(failed):submit()
      suite.run(device, "ramp", other, 2, 5)

      for _, task in ipairs { failed, reader, follower } do
        expect_cause("no_such_name", task.wait, task)
        assert.equal("failed", (task:status()))
      end
      expect_cause("no_such_name", sum.totable, sum)
      expect_cause("no_such_name", iris.synchronize)
      suite.expect(other, { 5, 6 })
    end)

    it("poisons only its view, until that is overwritten", function()
      local x = iris.dmem("int32", 4)
      suite.run(device, "ramp", x, 4, 1)
      broken(1, x:view { 2, 3 })
      assert.equal(4, x[4])
      expect_cause("no_such_name", x.totable, x)
      suite.run(device, "ramp", iris.w(x:view { 2, 3 }), 2, 20)
      suite.expect(x, { 1, 20, 21, 4 })
    end)

    it("of a host task stops the kernel that reads its output", function()
      local x = iris.dmem("int32", 2)
      iris.host(function()
        error("out of coffee")
      end, x)
      local reader = suite.run(device, "stamp", x, 2)
      expect_cause("out of coffee", reader.wait, reader)
    end)

    it("by cancellation keeps the kernel from running", function()
      local x, gate = iris.dmem("int32", 2), iris.host(function() end)
      local task = suite.kernel("stamp", { on = device.name, after = { gate } })(suite.lanes, x, 2)
      assert.is_true(task:cancel())
      expect_cause("cancel", x.totable, x)
      assert.equal("cancelled", (task:status()))
    end)
  end)
end

-- In a process of its own, since CUDA and HIP do not recover.
local losing_script = [[
  local iris = require "iris"
  local suite = require "spec.conformance.suite"
  local gpu, host = { name = os.getenv("DOOMED") }, { name = "openmp" }
  local crash = { source = 'extern "C" __global__ void crash(int *x) { x[1L << 40] = 1; }' }
  local trap = iris.kernel { cuda = crash, hip = crash }
  local kept = iris.dmem("int32", 2, { 1, 2 })
  local stranded, x = iris.dmem("int32", 2), iris.dmem("int32", 2)
  suite.run(gpu, "add", iris.w(stranded), kept, kept, 2):wait()

  local trapped = trap:with { on = gpu.name }(1, x)
  local dependent = suite.run(gpu, "stamp", x, 2)
  print(suite.failure_of(trapped.wait, trapped))
  suite.failure_of(dependent.wait, dependent)
  suite.failure_of(stranded.totable, stranded)
  suite.failure_of(function()
    suite.run(gpu, "stamp", iris.dmem("int32", 2), 2):wait()
  end)
  suite.failure_of(iris.synchronize)

  suite.run(host, "stamp", kept, 2)
  suite.expect(kept, { 2, 5 })
  iris.finalize()]]

-- AMD's own runtime ends the process over a kernel's fault.
local function reports_faults(device)
  return device.backend == "cuda" or device.backend == "hip" and not device.model:find("AMD")
end

for _, device in ipairs(suite.backends()) do
  if reports_faults(device) then
    describe("a lost context " .. device.title, function()
      it("fails its tasks and the data that only it had, while the host goes on", function()
        local env = { DOOMED = device.name, IRIS_ARCHS = "openmp:" .. device.backend }
        local result =
          shell.lua("package.path = './?.lua;' .. package.path\n" .. losing_script, { env = env })
        assert.equal(0, result.status, result.stderr)
        assert.matches("illegal", result.stdout:lower())
      end)
    end)
  end
end

teardown(iris.finalize)

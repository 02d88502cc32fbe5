local iris = require "iris"
local shell = require "spec.support.shell"
local suite = require "spec.conformance.suite"

local SCRIPT = [=[
  local iris = require "iris"
  iris.kernel [[
    kernel void say(int n, float x) {
      if (get_global_id(0) != 2) return;
      printf("%d %5.2f %s %#x %c %lu 100%%|", -n, x, "text", n, 'a' + n, (ulong)n << 33);
      uchar16 bytes = (uchar16)((uchar8)(255), (uchar8)(n)); // PoCL misreads fewer from SPIR
      printf("%v4hld %.1v2hlf %v16hhx\n", (int4)(1, 2, 3, n), (float2)(x, 2), bytes);
    }]]:with { on = os.getenv("DEVICE") }(4, 10, 1.5):wait()
  iris.finalize()]=]

describe("printf", function()
  for _, device in ipairs(suite.backends()) do
    it("prints scalars and vectors " .. device.title, function()
      local result = shell.lua(SCRIPT, { env = { DEVICE = device.name } })
      local scalars, vectors = result.stdout:match "^(.*)|(.*)$"
      assert.equal("-10  1.50 text 0xa k 85899345920 100%", scalars, result.stderr)
      -- NVIDIA's OpenCL garbles vectors by itself.
      if not (device.backend == "opencl" and device.title:find "NVIDIA") then
        assert.equal("1,2,3,10 1.5,2.0 ff,ff,ff,ff,ff,ff,ff,ff,a,a,a,a,a,a,a,a\n", vectors)
      end
    end)
  end
  teardown(iris.finalize)
end)

-- Loops of short kernels, which the engine turns into CUDA graphs by itself.
local setting = require "spec.support.setting"
local shell = require "spec.support.shell"
local suite = require "spec.conformance.suite"

local SEED = setting("PROPERTY_SEED", 1)
local COUNT = setting("PROPERTY_COUNT", 9)

local function run(loops, env)
  env.IRIS_ARCHS, env.GPU_DOUBLE_TIDY = "openmp:cuda", 1
  local script = "spec/backend/fixtures/loops.lua"
  return shell.run({ "timeout", 120, shell.interpreter, script, SEED, loops }, { env = env })
end

describe("a loop of short kernels on a CUDA device", function()
  local device = suite.device_for_children "cuda"
  if not device then
    return pending("there is no CUDA device")
  end

  it("runs as if in order, whatever comes between its turns", function()
    assert.same({ status = 0, stdout = "correct", stderr = "" }, run(COUNT, {}))
  end)

  if not device.is_double then
    return pending("only the double fails calls on demand")
  end

  for _, call in ipairs { "cuGraphCreate:1", "cuGraphAddKernelNode_v2:3", "cuGraphLaunch:2" } do
    it("goes on kernel by kernel after a failure of " .. call, function()
      local result = run(3, { GPU_DOUBLE_FAIL = call })
      assert.same({ 0, "correct" }, { result.status, result.stdout })
      assert.matches("failing " .. call:match("[^:]*"), result.stderr)
    end)
  end

  it("never drops a launch that fails, whether or not it was held", function()
    for call = 1150, 1350, 50 do
      local result = run(2, { GPU_DOUBLE_FAIL = "cuLaunchKernel:" .. call })
      assert.matches("CUDA could not launch it", result.stderr)
      assert.not_matches("a wrong result", result.stderr)
    end
  end)

  it("reports a context that is lost in launching its graph", function()
    local result = run(3, { GPU_DOUBLE_FAIL = "cuGraphLaunch:2", GPU_DOUBLE_FAIL_BY_LOSS = 1 })
    assert.same({ 1, "" }, { result.status, result.stdout })
    assert.matches("cuda:0 was lost: CUDA could not launch a graph", result.stderr)
  end)
end)

-- What a tiled LU copies among eight devices. The counts depend on neither the size nor the timing.
local iris = require "iris"
local machine = require "scripts.bench.harness.machine"
local program = require "scripts.bench.harness.program"

local function why_no_opencl()
  iris.init { archs = "openmp:opencl" }
  local absence = iris.absent()[1]
  iris.finalize()
  return absence and "no OpenCL device: " .. absence.reason
end

local ours = { program.script("lua-iris", "transfers.lua", "16") }
ours[1].absent = machine.no_gpu or why_no_opencl()

return {
  rounds = 1,
  rows = {
    { name = "linalg-transfers", work = "transfers", unit = "copies", ours = ours, at_most = 1100 },
    { name = "linalg-balance", work = "balance", unit = "x mean", ours = ours, at_most = 1.25 },
  },
}

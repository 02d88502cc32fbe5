-- iris.linalg on an NVIDIA GPU, from the host and back to it.
local machine = require "scripts.bench.harness.machine"
local program = require "scripts.bench.harness.program"

local function on_gpu(entry)
  entry.absent = machine.no_gpu or entry.absent
  return { entry }
end

local ours = on_gpu(program.script("lua-iris", "linalg.lua", "gpu"))
local one_call =
  on_gpu(program.built { label = "one call", file = "one_call", needs = "nvcc with cuSOLVER" })
local without = on_gpu(program.script("lua-iris without it", "linalg.lua", "gpu-peer"))

local function row(work, peer, at_least)
  return {
    name = "linalg-gpu-" .. work,
    work = work,
    unit = "GFLOPS",
    ours = ours,
    peer = peer,
    at_least = at_least,
  }
end

-- Neighbours share their matrices, and `limited` restarts the runtime.
return {
  rounds = 1,
  rows = {
    row("gemm", one_call, 1.4),
    row("fine", without, 0.8),
    row("cholesky", one_call, 1.2),
    row("lu", one_call, 1.2),
    row("copying", without, 1),
    row("flattening", without, 1.2),
    row("limited", without, 0.8),
  },
}

-- One OpenCL C source: on the host beside PoCL, and on the GPU beside hand-written CUDA.
local machine = require "scripts.bench.harness.machine"
local program = require "scripts.bench.harness.program"

local function pocl(label, env)
  local peer = program.built { label = label, file = "pocl", needs = "libOpenCL", env = env }
  peer.absent = peer.absent
    or not select(2, program.capture(peer.argv)) and "PoCL was not found"
    or nil
  return peer
end

local host = {
  ours = { program.script("lua-iris", "portable.lua", "openmp") },
  peer = {
    pocl("PoCL"),
    pocl(
      "PoCL, pinned, huge pages",
      { POCL_AFFINITY = 1, GLIBC_TUNABLES = "glibc.malloc.hugetlb=1" }
    ),
  },
}

local ours = program.script("lua-iris", "portable.lua", "cuda")
local cuda = program.built { label = "plain CUDA", file = "portable", needs = "nvcc" }
ours.absent, cuda.absent = machine.no_gpu, machine.no_gpu or cuda.absent
local gpu = { ours = { ours }, peer = { cuda } }

local function row(place, sides, work, at_least)
  return {
    name = ("portable-%s-%s"):format(place, work),
    work = work,
    unit = work == "product" and "GFLOPS" or "GB/s",
    ours = sides.ours,
    peer = sides.peer,
    at_least = at_least,
  }
end

return {
  rounds = 3,
  rows = {
    row("host", host, "saxpy", 1),
    row("host", host, "stencil", 1),
    row("host", host, "reduction", 0.5),
    row("host", host, "product", 0.5),
    row("gpu", gpu, "saxpy", 0.95),
    row("gpu", gpu, "stencil", 0.95),
    row("gpu", gpu, "reduction", 0.95),
    row("gpu", gpu, "product", 0.95),
  },
}

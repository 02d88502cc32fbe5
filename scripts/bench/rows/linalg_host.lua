-- iris.linalg on the host's cores, beside one call of the library that its tiles use.
local program = require "scripts.bench.harness.program"

-- Otherwise the threads that filled the matrix would still spin during the work.
local env = { OMP_WAIT_POLICY = "passive" }

local ours = { program.script("lua-iris", "linalg.lua", "host", env) }
local peer = {
  program.built { label = "threaded OpenBLAS", file = "openblas", needs = "OpenBLAS", env = env },
}

local function row(work)
  local name = "linalg-host-" .. work
  return { name = name, work = work, unit = "GFLOPS", ours = ours, peer = peer, at_least = 0.9 }
end

return { rounds = 3, rows = { row "gemm", row "cholesky" } }

-- iris.linalg on the host's cores, beside one call of the library that its tiles use.
local program = require "scripts.bench.harness.program"

local ours = { program.script("lua-iris", "linalg.lua", "host") }
local peer = {
  program.built {
    label = "threaded OpenBLAS",
    file = "openblas",
    needs = "OpenBLAS",
    -- Otherwise the threads that filled the matrix would still spin beside OpenBLAS's own.
    env = { OMP_WAIT_POLICY = "passive" },
  },
}

local function row(work)
  local name = "linalg-host-" .. work
  return { name = name, work = work, unit = "GFLOPS", ours = ours, peer = peer, at_least = 0.9 }
end

return { rounds = 3, rows = { row "gemm", row "cholesky" } }

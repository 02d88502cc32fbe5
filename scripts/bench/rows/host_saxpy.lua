-- A portable kernel on the host, beside the loop that gcc vectorises.
local program = require "scripts.bench.harness.program"

local function gcc(label, huge_pages)
  local env = { OMP_PROC_BIND = "spread", HUGE_PAGES = huge_pages }
  return program.built { label = label, file = "saxpy", needs = "gcc with libgomp", env = env }
end

return {
  rounds = 7,
  rows = {
    {
      name = "host-saxpy",
      work = "saxpy",
      unit = "GB/s",
      ours = { program.script("lua-iris", "speed.lua", "openmp") },
      peer = { gcc("gcc"), gcc("gcc, huge pages", 1) },
      at_least = 0.95,
    },
  },
}

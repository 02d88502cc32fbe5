-- A long run must not grow, and a runtime with nothing to do must not spin.
local program = require "scripts.bench.harness.program"

local long = { program.script("ten million tasks", "footprint.lua", "1e7") }
local short = { program.script("one million tasks", "footprint.lua", "1e6") }

return {
  rounds = 1,
  rows = {
    { name = "memory-peak", work = "peak", unit = "MiB", ours = long, peer = short, at_most = 1.2 },
    -- Not quite zero: starting `sleep` is counted, and so are the workers on their way to sleep.
    { name = "idle-cpu", work = "idle", unit = "% core", ours = short, at_most = 0.1 },
  },
}

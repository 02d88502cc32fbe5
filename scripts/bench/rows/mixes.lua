-- The default policy, beside every other one and each device alone.
local machine = require "scripts.bench.harness.machine"
local program = require "scripts.bench.harness.program"

local function placed_by(choice, label)
  local script = program.script(label or choice, "mixes.lua", choice)
  script.absent = machine.no_gpu
  return script
end

local others = { placed_by("cuda", "the GPU alone"), placed_by("openmp", "the host alone") }
for policy in ("roundrobin random data depend profile sdq ftf block_cycle"):gmatch("%S+") do
  others[#others + 1] = placed_by(policy)
end

local ours, rows = { placed_by("auto") }, {}
for mix in ("small large apart coupled serial touched"):gmatch("%S+") do
  rows[#rows + 1] =
    { name = "auto-" .. mix, work = mix, unit = "ms", ours = ours, peer = others, at_most = 1.1 }
end

return { rounds = 3, rows = rows }

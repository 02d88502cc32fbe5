-- Usage: footprint.lua TASKS [peak] [idle]
-- Runs the stencil on the host, then measures what that left behind.
local bench = require "scripts.bench.ours.bench"
local iris = require "iris"
local patterns = require "scripts.bench.ours.patterns"

local works = {}

---The most mebibytes that were ever resident.
function works.peak()
  for line in io.lines("/proc/self/status") do
    local kibibytes = line:match("^VmHWM:%s*(%d+)")
    if kibibytes then
      return tonumber(kibibytes) / 1024
    end
  end
  error("this kernel does not report peak memory (VmHWM)")
end

---The share of one core, in percent, that all threads use while the script sleeps.
function works.idle()
  local cpu, start = os.clock(), iris.now()
  os.execute("sleep 2")
  return 100 * (os.clock() - cpu) / (iris.now() - start)
end

iris.init { archs = "openmp" }
patterns.stencil("openmp", bench.scaled(tonumber(arg[1])))
for i = 2, #arg do
  bench.sample(arg[i], works[arg[i]]())
end

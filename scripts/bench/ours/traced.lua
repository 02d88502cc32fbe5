-- Usage: traced.lua on|off WORK...
-- Task patterns on the host. The time includes shutting down, which writes the rest of the trace.
local bench = require "scripts.bench.ours.bench"
local iris = require "iris"
local patterns = require "scripts.bench.ours.patterns"

local TASKS = 100000

local path = os.getenv("BENCH_BUILD") .. "/trace.json"

local function run(work, count)
  iris.init { archs = "openmp", trace = arg[1] == "on" and path or nil }
  local microseconds = patterns[work]("openmp", count)
  local start = iris.now()
  iris.finalize()
  microseconds = microseconds + (iris.now() - start) * 1e6 / count
  os.remove(path)
  return microseconds
end

for i = 2, #arg do
  run(arg[i], bench.scaled(TASKS / 10))
  bench.sample(arg[i], run(arg[i], bench.scaled(TASKS)))
end

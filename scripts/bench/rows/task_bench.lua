-- METG(50%) of Task Bench's patterns, on 2 cores and on 16.
local machine = require "scripts.bench.harness.machine"
local openmp = require "scripts.bench.harness.openmp"
local program = require "scripts.bench.harness.program"
local starpu = require "scripts.bench.harness.starpu"

local PATTERNS = { "trivial", "no_comm", "stencil_1d", "tree", "fft", "all_to_all" }

---@param programs bench.Program[]
---@param cores integer
---@return bench.Program[]
local function confined(programs, cores)
  for _, entry in ipairs(programs) do
    entry.argv = { "taskset", "-c", machine.first_cores(cores), entry.argv[1], tostring(cores) }
    entry.absent = entry.absent or cores > machine.cores and "there are too few cores" or nil
  end
  return programs
end

---StarPU is built for a fixed number of cores, and silently uses no more. Debian's has 4.
---@param cores integer
---@return bench.Program[]
local function starpu_on(cores)
  -- Its submitter runs no tasks, so it may be better off with a core to itself. One worker could
  -- never pass half of the peak of two cores.
  local programs = confined(starpu("metg_starpu", { cores, cores > 2 and cores - 1 or nil }), cores)
  local first = programs[1]
  if not first.absent then
    local succeeded, problem = pcall(program.run, first, { "trivial" }, 0.001, {})
    if not succeeded and tostring(problem):find("fewer workers") then
      for _, entry in ipairs(programs) do
        entry.absent = ("StarPU was not configured with --enable-maxcpus=%d"):format(cores)
      end
    end
  end
  return programs
end

local rows = {}
for _, cores in ipairs { 2, 16 } do
  local ours = confined({ program.built { label = "lua-iris", file = "metg_iris" } }, cores)
  local tbb = program.built { label = "oneTBB", file = "metg_tbb", needs = "oneTBB (libtbb-dev)" }
  local peers = {
    { "starpu", starpu_on(cores), 0.2 },
    { "openmp", confined(openmp("metg_", { cores }), cores), 1 },
    { "tbb", confined({ tbb }, cores) },
  }
  for _, pattern in ipairs(PATTERNS) do
    for _, peer in ipairs(peers) do
      rows[#rows + 1] = {
        name = ("metg-%d-%s-%s"):format(cores, pattern, peer[1]),
        work = pattern,
        unit = "us",
        ours = ours,
        peer = peer[2],
        at_most = peer[3],
      }
    end
  end
end

return { rounds = 5, rows = rows }

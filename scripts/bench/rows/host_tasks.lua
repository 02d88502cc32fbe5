-- What a task costs on the host, beside StarPU and OpenMP at their best settings.
local machine = require "scripts.bench.harness.machine"
local program = require "scripts.bench.harness.program"

---`first`, then its doubles, then every core.
local function thread_counts(first)
  local counts = { first }
  while counts[#counts] < machine.cores do
    counts[#counts + 1] = math.min(2 * counts[#counts], machine.cores)
  end
  return counts
end

local starpu = {}
for _, scheduler in ipairs { "eager", "prio", "ws", "lws" } do
  for _, workers in ipairs(thread_counts(1)) do
    starpu[#starpu + 1] = program.built {
      label = ("StarPU, %s, STARPU_NCPU=%d"):format(scheduler, workers),
      file = "starpu",
      needs = "StarPU (libstarpu-dev)",
      env = {
        STARPU_SCHED = scheduler,
        STARPU_NCPU = workers,
        -- Unbounded, its submitter runs far ahead and each task takes up to twice as long.
        STARPU_LIMIT_MAX_SUBMITTED_TASKS = 2000,
        STARPU_LIMIT_MIN_SUBMITTED_TASKS = 1000,
        STARPU_NOPENCL = 0,
        STARPU_NCUDA = 0,
        STARPU_SILENT = 1,
        STARPU_HOME = os.getenv("BENCH_BUILD"),
      },
    }
  end
end

-- A team of one runs each task where it is made and tracks nothing, so teams start at two.
local openmp = {}
for _, library in ipairs { "libgomp", "libomp" } do
  for _, threads in ipairs(thread_counts(2)) do
    for _, env in ipairs { {}, { OMP_PROC_BIND = "close", OMP_WAIT_POLICY = "active" } } do
      local label = ("%s, %d threads%s"):format(library, threads, next(env) and ", pinned" or "")
      env.OMP_NUM_THREADS = threads
      openmp[#openmp + 1] =
        program.built { label = label, file = library, needs = library, env = env }
    end
  end
end

local c = { program.built { label = "lua-iris from C", file = "iris" } }
local lua = { program.script("lua-iris from Lua", "speed.lua", "openmp") }

local function row(name, ours, peer, at_most)
  local work = name:match("^host%-(%a+)")
  return { name = name, work = work, unit = "us", ours = ours, peer = peer, at_most = at_most }
end

return {
  rounds = 7,
  rows = {
    row("host-chain-c", c, starpu, 0.15),
    row("host-chain-c-openmp", c, openmp, 1),
    row("host-stencil-c", c, starpu, 0.15),
    row("host-stencil-c-openmp", c, openmp, 1),
    row("host-chain-lua", lua, starpu, 0.35),
    row("host-stencil-lua", lua, starpu, 0.35),
    row("host-wait-lua", lua, starpu, 0.2),
  },
}

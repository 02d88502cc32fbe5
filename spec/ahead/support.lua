-- What the specs of `iris build` share.
local files = require "spec.support.files"
local shell = require "spec.support.shell"

local support = {}

support.SOURCES = {
  ["step.h"] = "#define STEP (BASE + 1)\n",
  ["kernels.cl"] = [[
    #include "step.h"
    __kernel void bump(__global int *x, int by) { x[get_global_id(0)] += by * STEP; }
    __kernel __attribute__((reqd_work_group_size(4, 1, 1))) void mirror(__global int *x) {
      __local int seen[4];
      seen[get_local_id(0)] = x[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      x[get_global_id(0)] = seen[3 - get_local_id(0)];
    }]],
}

-- What `run` prints when the kernels of SOURCES were built with BASE=9.
support.EXPECTED = "24 23 22 21\n"

local SCRIPT = [[
  local iris = require "iris"
  local x = iris.dmem("int", 4, { 1, 2, 3, 4 })
  iris.kernel { file = "kernels.irk", name = "bump" }:with { on = %q }(4, x, 2)
  iris.kernel { file = "kernels.irk", name = "mirror" }:with { on = %q }(4, x)
  print(table.concat(x:totable(), " "))]]

function support.folder_with(contents)
  local dir = files.temp_dir()
  for name, text in pairs(contents) do
    files.write(dir .. "/" .. name, text)
  end
  return dir
end

-- Runs `iris build` in `dir` with the arguments in `words`.
function support.build(dir, words, env)
  local argv = { "iris", "build" }
  for word in words:gmatch("%S+") do
    argv[#argv + 1] = word
  end
  return shell.run(argv, { cwd = dir, env = env })
end

-- Runs both kernels from kernels.irk on `backend`, with no cache and no C compiler.
function support.run(dir, backend, env)
  local settings =
    { IRIS_ARCHS = backend, IRIS_CC = "no-such-cc", IRIS_CACHE_DIR = dir .. "/cache" }
  for name, value in pairs(env or {}) do
    settings[name] = value
  end
  return shell.lua(SCRIPT:format(backend, backend), { cwd = dir, env = settings })
end

return support

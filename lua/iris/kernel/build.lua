-- Compiles source files ahead of time, into what iris.kernel.archive stores.
local archived = require "iris.kernel.archived"
local check_request = require "iris.kernel.request"
local core = require "iris.core"
local describe = require "iris.kernel.describe"
local find_origins = require "iris.kernel.origins"
local problem = require "iris.kernel.problem"
local signature = require "iris.kernel.signature"
local tables = require "iris.kernel.tables"

---@class iris.kernel.BuildOrder
---@field files string[]
---@field targets string[]
---@field kernels string[] if empty, all
---@field defines table<string, string|true>
---@field compiler? string for the host
---@field note fun(message: string) hears of each kernel that a target does not get

local TARGETS = {
  { "openmp", "^host$", "^x86%-64%-v%d$" },
  { "cuda", "^sm_%d+%a?$", "^compute_%d+%a?$" },
  { "hip", "^gfx%x+$" },
  { "levelzero", "^spirv$" },
}
local EXAMPLES = "host, x86-64-v3, sm_90, compute_80, gfx90a or spirv"

local function backend_of(target)
  for _, patterns in ipairs(TARGETS) do
    for i = 2, #patterns do
      if target:find(patterns[i]) then
        return patterns[1]
      end
    end
  end
  return problem.misuse("%s is not a target, such as %s", target, EXAMPLES)
end

---@return iris.kernel.ArchivedSource
local function read_source(path, defines)
  local found = find_origins(check_request({ file = path, defines = defines }, {}))[1]
  if found.form ~= "source" or found.prebuilt then
    problem.misuse("%s is compiled already: iris build takes source", path)
  end
  local language = found.backend or "portable"
  return { language = language, path = path, text = found.unit:code(), kernels = {} }
end

-- C has no word for a kernel, so it must have IRIS's form or be named.
local function can_launch(fn, backend, note)
  local found, failure = problem.catch(signature.of, fn, backend == "openmp")
  if backend == "openmp" then
    return found and found.takes_range
  elseif failure then
    note(("%s is not built: %s"):format(fn.name, tostring(failure)))
  end
  return found ~= nil
end

---@param origins iris.kernel.Origin[]
---@param note fun(message: string)
local function all_kernel_names(origins, note)
  local names = {}
  for _, found in ipairs(origins) do
    if found.unit.parser.unread_kernel then
      error(found.unit.parser.unread_kernel)
    end
    for _, fn in ipairs(found.unit:kernels()) do
      names[fn.name] = can_launch(fn, found.backend, note) or names[fn.name]
    end
  end
  return next(names) and tables.sorted_keys(names)
    or problem.misuse("the files define no kernel to build; name a plain C function with --kernel")
end

-- Lists the kernel in each source that has it. Returns their origins, whose `prebuilt` is stored.
local function enter_kernel(name, sources, origins)
  local having, paths = {}, {}
  for index, source in ipairs(sources) do
    if origins[index].unit:find_kernel(name) then
      if paths[source.language] then
        problem.misuse("%s and %s both define %s", paths[source.language], source.path, name)
      end
      local kernel = { name = name, prebuilt = {} }
      table.insert(source.kernels, kernel)
      table.insert(having, tables.merge(origins[index], { prebuilt = kernel.prebuilt }))
      paths[source.language] = source.path
    end
  end
  return having[1] and having or problem.misuse("none of the files has a kernel named %s", name)
end

---@param order iris.kernel.BuildOrder
---@return boolean built
local function compile(order, name, origins, target)
  local backend = backend_of(target)
  local languages = { [backend] = backend == "levelzero" and "opencl" or "own" }
  local description = describe({ name = name }, languages, origins)
  local version = description.versions[backend]
  if not version then
    order.note(("%s is not built for %s: %s"):format(name, target, description.refusals[backend]))
    return false
  end
  local named = tables.merge(version, { backend = backend })
  local code, symbol_or_failure = core.compile(name, named, target, order.compiler)
  if not code then
    problem.misuse("for %s: %s", target, symbol_or_failure)
  end
  for _, found in ipairs(origins) do
    if found.path == version.path then
      local built = { backend = backend, target = target, symbol = symbol_or_failure, code = code }
      table.insert(found.prebuilt, built)
    end
  end
  return true
end

---@param order iris.kernel.BuildOrder
local function build(order)
  tables.map(order.targets, backend_of)
  local sources = tables.map(order.files, function(path)
    return read_source(path, order.defines)
  end)
  -- From the stored text, so that what is compiled is what a later reader will see.
  local origins, served = tables.map(sources, archived.origin_of), {}
  local names = order.kernels[1] and order.kernels or all_kernel_names(origins, order.note)
  for _, name in ipairs(names) do
    local having = enter_kernel(name, sources, origins)
    for _, target in ipairs(order.targets) do
      served[target] = compile(order, name, having, target) or served[target]
    end
  end
  for _, target in ipairs(order.targets) do
    if not served[target] then
      problem.misuse("no kernel has a version for %s", target)
    end
  end
  return sources
end

---@param order iris.kernel.BuildOrder
---@return iris.kernel.ArchivedSource[]
return function(order)
  local sources, failure = problem.catch(build, order)
  return sources or error(tostring(failure), 0)
end

-- Finds where each version of a kernel comes from: the keys given, or else IRIS's default files.
local archive = require "iris.kernel.archive"
local archived = require "iris.kernel.archived"
local default_files = require "iris.kernel.default_files"
local formats = require "iris.kernel.formats"
local origin = require "iris.kernel.origin"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"

local BUILT_IN = { "opencl", "levelzero", "cuda", "hip", "openmp" }

local function keyed_origin(name, request)
  local backend, given = formats.of[name], request[name]
  if not backend then
    return origin.of_plugin(name, given)
  elseif type(given) == "string" then
    return origin.of_file(backend, request, given)
  elseif given.source then
    return origin.of_source(backend, request, given.source, ("<%s source>"):format(name))
  end
  return origin.of_library(name, given)
end

-- The back ends that file= is a version for. With none, it is OpenCL C.
local function owners_of(path)
  if formats.stem(path, ".so") then
    return { "openmp" }
  end
  local owners = {}
  for _, name in ipairs(formats.stem(path, ".cl") and {} or BUILT_IN) do
    owners[#owners + 1] = formats.classify(formats.of[name], path) and name or nil
  end
  return owners
end

local function main_origins(request)
  local path = request.file
  if not path then
    return { request.source and origin.of_portable_source(request, request.source, "<source>") }
  elseif formats.stem(path, archive.EXTENSION) then
    return archived.origins(request)
  end
  local origins = tables.map(owners_of(path), function(name)
    if request[name] then
      problem.misuse("file= and %s= both give a version for %s", name, name)
    end
    return origin.of_file(formats.of[name], request, path)
  end)
  return origins[1] and origins or { origin.of_portable_source(request, origin.read(path), path) }
end

---Of two for one back end, the later wins.
---@param request iris.kernel.Request
---@return iris.kernel.Origin[]
return function(request)
  local origins = main_origins(request)
  for _, names in ipairs { BUILT_IN, request.plugins } do
    for _, name in ipairs(names) do
      origins[#origins + 1] = request[name] and keyed_origin(name, request)
    end
  end
  if origins[1] then
    return origins
  elseif not request.name then
    problem.misuse("a kernel needs source=, file=, a back end's key or name=")
  end
  return default_files(request)
end

-- Finds where each version of a kernel comes from: the keys given, or else IRIS's default files.
local Unit = require "iris.kernel.unit"
local binary_files = require "iris.kernel.binary"
local dialects = require "iris.kernel.dialects"
local files = require "iris.kernel.files"
local libraries = require "iris.kernel.libraries"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"

---@class iris.kernel.Origin
---@field backend? string nil for the portable source
---@field form "source"|"binary"|"library"
---@field unit? iris.kernel.Unit the source, or for a binary the source beside it
---@field path? string
---@field bytes? string of a binary or library that was given as a file
---@field library? iris.kernel.Library
---@field symbol? string
---@field call? string
---@field optional? boolean a default file, which need not have the kernel

local OPENCL = { name = "opencl", dialect = dialects.opencl, sources = ".cl", binaries = ".so" }
local CUDA =
  { name = "cuda", dialect = dialects.cuda, sources = ".cu .cuh", binaries = ".ptx .cubin .so" }
local HIP =
  { name = "hip", dialect = dialects.hip, sources = ".hip.cpp .hip", binaries = ".hsaco .co .so" }
local OPENMP = { name = "openmp", dialect = dialects.c, sources = ".c .h", binaries = ".so" }

local DEFAULT_FILES = {
  { backend = OPENCL, variable = "SPV", source = "kernel.cl" },
  { backend = OPENCL, variable = "HOST2OPENCL", binary = "kernel.host2opencl.so" },
  { backend = CUDA, variable = "HOST2CUDA", binary = "kernel.host2cuda.so" },
  { backend = CUDA, variable = "CUDA", source = "kernel.cu", binary = "kernel.ptx" },
  { backend = HIP, variable = "HOST2HIP", binary = "kernel.host2hip.so" },
  { backend = HIP, variable = "HIP", source = "kernel.hip.cpp", binary = "kernel.hip" },
  {
    backend = OPENMP,
    variable = "OPENMP",
    source = "kernel.openmp.h",
    binary = "kernel.openmp.so",
  },
}

local fail = problem.misuse

local function read(path)
  local contents, failure = files.read(path)
  return contents or fail("cannot read %s", failure)
end

-- Returns the path without its extension, if that is one of those listed.
local function stem_of(path, extensions)
  path = path:gsub("%.so[.%d]*$", ".so")
  for extension in extensions:gmatch("%S+") do
    if path:sub(-#extension):lower() == extension then
      return path:sub(1, -#extension - 1)
    end
  end
end

-- To IRIS a .hip file is a code object, and to hipcc it is source.
local function hip_form(path)
  return stem_of(path, ".hip")
    and (binary_files.is_code_object(read(path)) and "binary" or "source")
end

local function source_origin(backend, request, text, name)
  local unit = Unit.read(text, name, backend.dialect, request.defines)
  return { backend = backend.name, form = "source", unit = unit, path = name }
end

local function binary_origin(backend, request, path, source)
  local origin = { backend = backend.name, form = "binary", path = path, bytes = read(path) }
  if backend == OPENMP or stem_of(path, ".so") then
    -- Without a slash, dlopen would search the system's directories instead.
    origin.form, origin.path = "library", path:find("/") and path or "./" .. path
    origin.library = backend ~= OPENMP and libraries.describe { origin.path } or nil
  end
  origin.unit = source and Unit.read(read(source), source, backend.dialect, request.defines)
  return origin
end

local function source_beside(backend, stem)
  for extension in backend.sources:gmatch("%S+") do
    local path = stem .. extension
    if files.exists(path) and hip_form(path) ~= "binary" then
      return path
    end
  end
end

local function file_origin(backend, request, path)
  local stem = stem_of(path, backend.binaries)
    or backend == HIP and hip_form(path) == "binary" and stem_of(path, ".hip")
  if stem then
    local source = not request.signature and source_beside(backend, stem) or nil
    return binary_origin(backend, request, path, source)
  elseif stem_of(path, backend.sources) then
    return source_origin(backend, request, read(path), path)
  elseif path:find("[{\n]") then
    fail("%s= takes a file's name; give text as %s = {source = ...}", backend.name, backend.name)
  end
  local known = (backend.sources .. " " .. backend.binaries):gsub(" $", "")
  fail("%s cannot use %s: it takes files that end in %s", backend.name, path, known)
end

local function keyed_origin(backend, request, given)
  if type(given) == "string" then
    return file_origin(backend, request, given)
  elseif given.source then
    return source_origin(backend, request, given.source, ("<%s source>"):format(backend.name))
  end
  local library = libraries.describe(given.library)
  return {
    backend = backend.name,
    form = "library",
    path = library[1],
    library = library,
    symbol = given.symbol,
    call = given.call,
  }
end

local function portable(origin)
  origin.backend = nil
  return origin
end

-- file= is OpenCL C, unless its extension belongs to another back end.
local function main_origin(request)
  local path = request.file
  for _, backend in ipairs(path and { OPENMP, CUDA, HIP } or {}) do
    if stem_of(path, backend.sources) or stem_of(path, backend.binaries) then
      if request[backend.name] then
        fail("file= and %s= both give a version for %s", backend.name, backend.name)
      end
      return file_origin(backend, request, path)
    end
  end
  return portable(source_origin(OPENCL, request, request.source or read(path), path or "<source>"))
end

local function setting(name)
  local value = os.getenv(name)
  return value ~= "" and value or nil
end

-- Returns the path, if the file exists or the user named it; and whether the user did.
local function default_path(variable, name)
  local chosen = name and setting(variable)
  local path = name and files.join(setting("IRIS_KERNEL_DIR") or "", chosen or name)
  return path and (chosen or files.exists(path)) and path or nil, chosen
end

-- Source is preferred, since it has the signature and is compiled for the device at hand.
local function default_origin(default, request)
  local source, source_chosen = default_path("IRIS_KERNEL_SRC_" .. default.variable, default.source)
  local binary, binary_chosen = default_path("IRIS_KERNEL_BIN_" .. default.variable, default.binary)
  if binary and (not source or binary_chosen and not source_chosen) then
    if hip_form(binary) ~= "source" then
      return binary_origin(default.backend, request, binary, source)
    end
    source = binary
  end
  local origin = source and source_origin(default.backend, request, read(source), source)
  return origin and default.backend == OPENCL and portable(origin) or origin
end

local function default_origins(request)
  local origins, names = {}, {}
  for _, default in ipairs(DEFAULT_FILES) do
    local origin = default_origin(default, request)
    origins[#origins + 1] = origin and tables.merge(origin, { optional = true })
    names[#names + 1] = default.source
    names[#names + 1] = default.binary
  end
  if not origins[1] then
    local directory = setting("IRIS_KERNEL_DIR") or "the working directory"
    fail("no source was given, and %s has none of %s", directory, table.concat(names, ", "))
  end
  return origins
end

---The portable source comes first.
---@param request iris.kernel.Request
---@return iris.kernel.Origin[]
return function(request)
  local origins = { (request.source or request.file) and main_origin(request) or nil }
  for _, backend in ipairs({ OPENCL, CUDA, HIP, OPENMP }) do
    local given = request[backend.name]
    origins[#origins + 1] = given and keyed_origin(backend, request, given)
  end
  if origins[1] then
    return origins
  elseif request.levelzero then
    fail("there is no version for openmp, cuda, hip or opencl, the back ends of this release")
  elseif not request.name then
    fail("a kernel needs source=, file=, a back end's key or name=")
  end
  return default_origins(request)
end

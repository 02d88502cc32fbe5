-- iris.kernel and k:with. Calling a kernel is all in C.
local core = require "iris.core"
local eligible = require "iris.eligible"
local misuse = require "iris.misuse"
local placeholder = require "iris.graph.placeholder"
local placing = require "iris.placing"
local runtime = require "iris.runtime"
local tables = require "iris.kernel.tables"

---@alias iris.KernelVersion string|table a file, {source=} or {library=, symbol= or call=}

---A plug-in's name is a key too.
---@class iris.KernelSpec
---@field source? string OpenCL C
---@field file? string
---@field name? string
---@field defines? table<string, string|number|boolean>
---@field modes? table<string, iris.Mode>
---@field signature? string a C prototype
---@field openmp? iris.KernelVersion
---@field cuda? iris.KernelVersion
---@field hip? iris.KernelVersion
---@field levelzero? iris.KernelVersion
---@field opencl? iris.KernelVersion

---@class iris.KernelOptions
---@field on? iris.Selector
---@field policy? iris.PolicyChoice
---@field group? integer|integer[]|"tune"
---@field offset? integer|integer[]
---@field priority? integer
---@field after? iris.Task|iris.Task[]
---@field name? string
---@field meta? table
---@field args? table<string, any>

---All that a kernel is made from. It never changes.
---@class iris.KernelSettings
---@field description iris.kernel.Description
---@field program iris.core.Program
---@field placing iris.Placing
---@field placement iris.core.Placement
---@field group? integer[]|"tune" three numbers
---@field offset? integer[] of three
---@field args? table<string, any>
---@field inputs? table<string, table> the placeholders among those, while a graph is recorded
---@field plain iris.Kernel the kernel without options

local WITH_KEYS = {}
for key in ("on policy group offset priority after name meta args"):gmatch("%S+") do
  WITH_KEYS[key] = true
end

---Pads a count or a list to three dimensions with `least`, which is also what a value can be.
---@return integer[]
local function check_triple(subject, key, given, least)
  local list, triple = type(given) == "table" and given or { given }, { least, least, least }
  local length = misuse.list_length(list) or 0
  if length < 1 or length > 3 then
    misuse.raise("%s: %s must be a number or a list of 1 to 3", subject, key)
  end
  for axis, value in ipairs(list) do
    if not misuse.is_whole(value, least, 2 ^ 62) then
      local format = "%s: %s takes whole numbers, %d or more, not %s"
      misuse.raise(format, subject, key, least, misuse.describe(value))
    end
    triple[axis] = value
  end
  return triple
end

local checks = {}

---@param base iris.KernelSettings
function checks.group(subject, given, base)
  local required = base.description.group
  if given == "tune" then
    return required or given
  elseif type(given) == "string" then
    misuse.raise('%s: group must be a size or "tune", not %s', subject, misuse.describe(given))
  end
  local group = check_triple(subject, "group", given, 1)
  for axis, size in ipairs(required or {}) do
    if group[axis] ~= size then
      local format = "%s: group must be {%s}, its reqd_work_group_size"
      misuse.raise(format, subject, table.concat(required or {}, ", "))
    end
  end
  return group
end

function checks.offset(subject, given)
  return check_triple(subject, "offset", given, 0)
end

---Adds to those that are fixed already. core.kernel checks the values.
---@param base iris.KernelSettings
function checks.args(subject, given, base)
  if type(given) ~= "table" then
    misuse.raise("%s: args must be a table, not %s", subject, misuse.describe(given))
  end
  local args, known = {}, {}
  for index, param in ipairs(base.description.params) do
    known[param.name] = index
    args[param.name] = base.args and base.args[param.name]
  end
  for name, value in tables.entries(given) do
    if not known[name] then
      local format = "%s: args names %s, which is not one of its parameters (%s)"
      misuse.raise(format, subject, misuse.describe(name), misuse.list_keys(known))
    end
    -- Kernels made from this one must not see later changes to a table.
    local is_struct = base.description.params[known[name]].kind == "struct"
    args[name] = is_struct and core.pack(base.program, known[name], value)
      or placeholder.value(value)
  end
  return args
end

---@param base iris.KernelSettings
local function inputs_among(args, base)
  local inputs = {}
  for _, fixed in ipairs { base.inputs or {}, args } do
    for name, value in tables.entries(fixed) do
      inputs[name] = placeholder.name(value) and value or nil
    end
  end
  return inputs
end

---@param kernel iris.Kernel
---@param options iris.KernelOptions
---@return iris.Kernel
function core.kernel_methods.with(kernel, options)
  local base = core.kernel_settings(kernel)
  local subject = "kernel " .. base.description.name
  options = misuse.check_options(subject .. ": with", options, WITH_KEYS)

  local extended = placing.extend(subject, base.placing, options)
  if options.on then
    extended.devices = eligible(base.description, extended.devices)
  end
  local settings = {
    description = base.description,
    program = base.program,
    plain = base.plain,
    placing = extended,
    placement = placing.seal(subject, extended),
  }
  for key, check in tables.entries(checks) do
    settings[key] = options[key] ~= nil and check(subject, options[key], base) or base[key]
  end
  settings.inputs = options.args and inputs_among(options.args, base) or base.inputs
  return core.kernel(settings)
end

---What each back end that has a device makes of the kernel.
---@param kernel iris.Kernel
---@return table<string, {runs: boolean, library: string?, reason: string?}>
function core.kernel_methods.versions(kernel)
  local description, report = core.kernel_settings(kernel).description, {}
  for backend, refusal in pairs(description.refusals) do
    report[backend] = { runs = false, reason = refusal }
  end
  for backend, version in pairs(description.versions) do
    local library = (version.form == "library" or version.form == "calls") and version.path or nil
    report[backend] = { runs = true, library = library, reason = description.fallbacks[backend] }
  end
  return report
end

---@param kernel iris.Kernel
---@return iris.core.Program
---@return integer position
local function find_struct(kernel, name)
  local settings = core.kernel_settings(kernel)
  local subject, structs = "kernel " .. settings.description.name, {}
  for position, param in ipairs(settings.description.params) do
    structs[param.name] = param.layout and position or nil
    if param.name == name and param.no_layout and not param.layout then
      misuse.raise("%s: the layout of %s is not known: %s", subject, name, param.no_layout)
    end
  end
  if not structs[name] then
    local format = "%s: %s is not one of its parameters that take structs (%s)"
    misuse.raise(format, subject, misuse.describe(name), misuse.list_keys(structs))
  end
  return settings.program, structs[name]
end

for _, method in ipairs { "pack", "unpack" } do
  core.kernel_methods[method] = function(kernel, name, value)
    local program, position = find_struct(kernel, name)
    return (core[method](program, position, value))
  end
end

---@param description iris.kernel.Description
local function list_versions(description)
  local versions = {}
  for backend, version in pairs(description.versions) do
    versions[#versions + 1] = setmetatable({ backend = backend }, { __index = version })
  end
  return versions
end

---For saved graphs, which outlive files. Only portable source that includes nothing can move.
---@param spec string|table
---@return table
local function self_contained(spec)
  if type(spec) == "string" then
    return { source = spec }
  end
  local text = spec.file and spec.file:find "%.cl$" and require("iris.kernel.files").read(spec.file)
  if not text or text:find "#%s*include" then
    return spec
  end
  local copy = tables.merge(spec, { source = text })
  copy.file = nil
  return copy
end

---@param spec string|iris.KernelSpec
---@return iris.Kernel
return function(spec)
  -- The front end is most of the library, and a script that makes no kernel need not load it.
  local describe = require "iris.kernel.describe"
  local description = misuse.relay(describe, spec, runtime.need().languages)
  eligible(description)
  local portable = self_contained(spec)
  description.spec, description.source = core.encode(portable), portable.source
  local unplaced = { after = {} }
  local settings = {
    description = description,
    program = core.program(description, list_versions(description)),
    placing = unplaced,
    placement = placing.seal("iris.kernel", unplaced),
    group = description.group,
  }
  settings.plain = core.kernel(settings)
  return settings.plain
end

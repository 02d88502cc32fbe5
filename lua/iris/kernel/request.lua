-- Checks what iris.kernel was given, and brings it to one form.
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"

---@class iris.kernel.Request
---@field name? string
---@field source? string
---@field file? string
---@field signature? string
---@field defines string #define lines
---@field modes table<string, string>
---@field plugins string[] the plug-in back ends that are present
---@field [string] any a back end's key holds a path, {source=} or {library=, symbol= or call=}

local VERSION = "string or table"
local KEYS = {
  name = "string",
  source = "string",
  file = "string",
  signature = "string",
  defines = "table",
  modes = "table",
  openmp = VERSION,
  cuda = VERSION,
  hip = VERSION,
  opencl = VERSION,
  levelzero = VERSION,
}
local VERSION_KEYS =
  { source = "string", library = "string or table", symbol = "string", call = "string" }
local MODES = tables.set "r w rw"

local fail = problem.misuse

local function check_keys(given, known, prefix)
  for key, value in pairs(given) do
    if not known[key] then
      local names = table.concat(tables.sorted_keys(known), ", ")
      fail("unknown key %s%s (the keys are %s)", prefix, tostring(key), names)
    elseif not known[key]:find(type(value), 1, true) then
      fail("%s%s must be a %s, not a %s", prefix, key, known[key], type(value))
    end
  end
end

local function check_version(backend, version)
  check_keys(version, VERSION_KEYS, backend .. ".")
  if (version.source == nil) == (version.library == nil) then
    fail("%s needs either source= or library=", backend)
  elseif version.symbol and not version.library then
    fail("%s.symbol goes with library=", backend)
  elseif version.call and (version.symbol or not version.library) then
    fail("%s.call goes with library=, and without symbol=", backend)
  end
end

-- A whole number is an integer in C, whichever subtype this Lua gave it.
local function number_text(name, number)
  if number ~= number or math.abs(number) == math.huge then
    fail("defines.%s is not finite", name)
  elseif number % 1 == 0 and math.abs(number) < 2 ^ 63 then
    return ("%d"):format(number)
  end
  return (("%.17g"):format(number):gsub(",", "."))
end

local function macro_text(name, value)
  if type(value) == "number" then
    return number_text(name, value)
  elseif type(value) ~= "string" and value ~= true then
    fail("defines.%s must be a string, a number or a boolean, not a %s", name, type(value))
  end
  return value == true and "1" or value:gsub("\r\n?", "\n"):gsub("\\?\n", " \\\n")
end

local function define_lines(defines)
  local lines = {}
  for name, value in pairs(defines) do
    if type(name) ~= "string" or not name:gsub("%([%w_,. ]*%)$", ""):find("^[%a_][%w_]*$") then
      fail("defines has the key %s, which is not a macro's name", tostring(name))
    elseif value ~= false then
      lines[#lines + 1] = ("#define %s %s\n\n"):format(name, (macro_text(name, value)))
    end
  end
  table.sort(lines)
  return table.concat(lines)
end

local function check_modes(modes)
  for name, mode in pairs(modes) do
    if type(name) ~= "string" then
      fail('modes maps the names of parameters to modes, as in {z = "w"}')
    elseif not MODES[mode] then
      fail('modes.%s must be "r", "w" or "rw", not %s', name, tostring(mode))
    end
  end
  return modes
end

-- Returns all the keys that may be given, and the plug-ins whose versions are of use.
local function known_keys(backends)
  local keys, plugins = tables.merge(KEYS), {}
  for _, name in ipairs(tables.sorted_keys(backends)) do
    if not keys[name] then
      keys[name], plugins[#plugins + 1] = VERSION, backends[name] and name or nil
    end
  end
  return keys, plugins
end

---@param spec any
---@param backends table<string, any> those that are known, present or not
---@return iris.kernel.Request
return function(spec, backends)
  if type(spec) == "string" then
    spec = { source = spec }
  elseif type(spec) ~= "table" then
    fail(
      "a kernel is made from source text or a table, not from %s",
      spec == nil and "nil" or "a " .. type(spec)
    )
  end
  local keys, plugins = known_keys(backends)
  check_keys(spec, keys, "")
  for key, value in pairs(spec) do
    if keys[key] == VERSION and type(value) == "table" then
      check_version(key, value)
    end
  end
  if spec.source and spec.file then
    fail("give source= or file=, not both")
  end
  return tables.merge(spec, {
    defines = define_lines(spec.defines or {}),
    modes = check_modes(spec.modes or {}),
    plugins = plugins,
  })
end

-- Makes a kernel's version from a library, if that is present and has the functions.
local compile = require "iris.kernel.calls"
local libraries = require "iris.kernel.libraries"
local tables = require "iris.kernel.tables"

-- IRIS's word: the number of streams << 24 | this stream's index << 16 | the device.
local STREAM_ARGUMENTS = ("&stream, (uint32_t)(%d + device), "):format(2 ^ 24)

-- A function of IRIS's host2cuda kind gets the kernel's arguments as they are, and then the range.
-- The parameters are renamed, since one may be called `stream` or `device`.
local function compile_wrapper(file, match, params)
  local prefix = "iris_host2" .. match.backend
  local library, arguments = tables.merge(match.library), ""
  local renamed = tables.map(params, function(param, index)
    arguments = ("%sarg%d, "):format(arguments, index)
    return tables.merge(param, { name = "arg" .. index })
  end)
  if libraries.exports(file, prefix .. "_init_handles") then
    library.open, library.per_device = prefix .. "_init_handles(device)", true
  end
  local format = libraries.exports(file, prefix .. "_launch_with_obj")
      and "%s(" .. STREAM_ARGUMENTS .. "%s_off, _ndr)"
    or "finish(); %s(%s_off, _ndr); finish()"
  return compile(match.backend, library, format:format(match.entry, arguments), renamed)
end

---Completes `version`, or says why it cannot run.
---@param version iris.kernel.Version
---@param match iris.kernel.Match
---@param params iris.kernel.Param[]
---@return string? absence
return function(version, match, params)
  -- First, so that a mistake in the text shows on a machine without the library too.
  local steps = match.call and compile(match.backend, match.library, match.call, params)
  local file, absence = libraries.find(match.library)
  if not file then
    return absence
  elseif not steps and match.backend ~= "openmp" then
    steps = compile_wrapper(file, match, params)
  end
  for _, step in ipairs(steps or { { symbol = match.entry } }) do
    if step.symbol and not libraries.exports(file, step.symbol) then
      return ("%s has no function %s"):format(file, step.symbol)
    end
  end
  version.form, version.path, version.steps = steps and "calls" or "library", file, steps or nil
end

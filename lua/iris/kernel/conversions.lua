-- convert_TYPE[_sat][_ROUNDING] and as_TYPE, made from the name. T is the type of the result, or of
-- its components.
local builtins = require "iris.kernel.builtins"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

local conversions = {}

local ROUNDINGS = { [""] = "trunc", _rtz = "trunc", _rte = "rint", _rtp = "ceil", _rtn = "floor" }

-- When a real that was rounded to nearest is on the wrong side, and which way to step then.
local CORRECTIONS = {
  _rtz = { "x < 0 ? below : above", "0" },
  _rtp = { "below", "INFINITY" },
  _rtn = { "above", "-INFINITY" },
}

local COMPONENTS = tables.set(table.concat(types.COMPONENTS, " "))

local function named_type(name)
  return name and COMPONENTS[name:match("^%l+")] and types[name] or nil
end

---@param name string
---@return iris.kernel.Type? result nil if it is not a conversion
---@return boolean? saturates
---@return string? rounding nil for as_TYPE
function conversions.parse(name)
  local result, modifiers = name:match("^convert_(%w+)(.*)$")
  if not result then
    return named_type(name:match("^as_(%w+)$"))
  end
  local rounding, saturations = modifiers:gsub("^_sat", "")
  return ROUNDINGS[rounding] and named_type(result) or nil, saturations > 0, rounding
end

-- A double cannot hold every 64-bit integer, so those are compared as integers.
local function comparisons(from)
  if from.kind == "real" or from.size < 8 then
    return "int below = (double)near < x, above = (double)near > x;"
  end
  local past = from.signed and "0x1p63" or "0x1p64"
  return ("int above = near >= %s || (FROM)near > x, below = !above && (FROM)near < x;"):format(
    past
  )
end

local function to_real(from, rounding)
  local correction = CORRECTIONS[rounding]
  if not correction then
    return "x"
  end
  local body = "T near = x; %s return (%s) ? @nextafter(near, %s) : near;"
  return body:format(comparisons(from), correction[1], correction[2])
end

local function to_integer(from, saturates, rounding)
  if from.kind == "integer" then
    local below = "x < 0 ? ((long)x < (long)MIN ? MIN : (T)x)"
    return saturates and below .. " : (unsigned long)x > (unsigned long)MAX ? MAX : (T)x" or "x"
  end
  local rounded = ("@@%s((double)x)"):format(ROUNDINGS[rounding])
  if not saturates then
    return ROUNDINGS[rounding] == "trunc" and "x" or rounded
  end
  return "double r = "
    .. rounded
    .. "; return r != r ? 0 : r <= MIN ? MIN : r >= (double)MAX ? MAX : (T)r;"
end

local function convert(at, from, result, saturates, rounding)
  if from.width ~= result.width then
    return nil
  end
  local width, name = from.width, at.text:gsub("%d+", "")
  from, result = from.component or from, result.component or result
  local body = result.kind == "real" and to_real(from, rounding)
    or to_integer(from, saturates, rounding)
  local scalar = builtins.instantiate(name, { "T convert(FROM x)", body }, result, { FROM = from })
  return width and builtins.lift(scalar, width) or scalar
end

local REINTERPRET = { "TO as(FROM x)", "union { FROM from; TO to; } u = {x}; return u.to;" }

---@param at iris.kernel.Token the name
---@param arguments iris.kernel.Expression[]
---@return iris.kernel.Builtin? builtin nil if the arguments do not fit
function conversions.select(at, arguments)
  local result, saturates, rounding = conversions.parse(at.text)
  ---@cast result iris.kernel.Type
  local from = arguments[1] and types.value(arguments[1].type)
  if not (from and (types.is_arithmetic(from) or from.width)) then
    return nil
  elseif rounding then
    return convert(at, from, result, saturates, rounding)
  elseif result.size ~= from.size then
    problem.mistake(at, "%s cannot take a %s, whose size differs", at.text, from.name)
  end
  return builtins.instantiate(
    "as",
    REINTERPRET,
    result.component or result,
    { FROM = from, TO = result }
  )
end

return conversions

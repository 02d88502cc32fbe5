-- Catalogue entries for convert_TYPE[_sat][_ROUNDING] and as_TYPE, made from the name. T is the
-- result's type.
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

local conversions = {}

local ROUNDINGS = { [""] = "trunc", _rtz = "trunc", _rte = "rint", _rtp = "ceil", _rtn = "floor" }

-- When a real that was rounded to nearest is on the wrong side, and which way to step then.
local CORRECTIONS = {
  _rtz = { "x < 0 ? (double)near < x : (double)near > x", "0" },
  _rtp = { "(double)near < x", "INFINITY" },
  _rtn = { "(double)near > x", "-INFINITY" },
}

local SCALARS = tables.set "char uchar short ushort int uint long ulong float double"

local function scalar_type(name)
  return SCALARS[name] and types[name] or nil
end

---@param name string
---@return iris.kernel.Type? result nil if it is not a scalar conversion
---@return boolean? saturates
---@return string? rounding nil for as_TYPE
function conversions.parse(name)
  local result, modifiers = name:match("^convert_(%l+)(.*)$")
  if not result then
    return scalar_type(name:match("^as_(%l+)$"))
  end
  local rounding, saturations = modifiers:gsub("^_sat", "")
  return ROUNDINGS[rounding] and scalar_type(result) or nil, saturations > 0, rounding
end

local function to_real(at, from, rounding)
  local correction = CORRECTIONS[rounding]
  if not correction then
    return "x"
  elseif from.kind == "integer" and from.size == 8 then
    problem.unsupported(at, "%s of a %s", at.text, from.name)
  end
  local body = "T near = x; return (%s) ? @nextafter(near, %s) : near;"
  return body:format(correction[1], correction[2])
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

---@param at iris.kernel.Token the name
---@param from iris.kernel.Type
---@return table entry
---@return iris.kernel.Type result
function conversions.entry(at, from)
  local result, saturates, rounding = conversions.parse(at.text)
  ---@cast result iris.kernel.Type
  local prototype = ("T %s(%s x)"):format(at.text, from.name)
  if rounding then
    local body = result.kind == "real" and to_real(at, from, rounding)
      or to_integer(from, saturates, rounding)
    return { prototype, body }, result
  elseif result.size ~= from.size then
    problem.mistake(at, "%s cannot take a %s, whose size differs", at.text, from.name)
  end
  return { prototype, "union { FROM from; T to; } u = {x}; return u.to;" }, result
end

return conversions

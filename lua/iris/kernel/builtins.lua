-- Instantiates built-in functions for the types at hand. Only the instances that a kernel uses are
-- ever compiled. catalogue.lua explains the entries.
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

local builtins = {}

---@class iris.kernel.Builtin
---@field name string of the instance, in generated code
---@field result iris.kernel.Type
---@field parameters iris.kernel.Type[]
---@field parameter_names string[]
---@field generic iris.kernel.Type what T stands for
---@field named table<string, iris.kernel.Type> what other words stand for
---@field entry table
---@field needs? iris.kernel.Builtin[] those that it calls, as $1, $2 and so on
---@field on_local_memory? boolean

---@param entry table
---@return string result the name of its type
---@return {type: string, name: string, pointer: boolean, qualifiers: table}[] parameters
function builtins.prototype(entry)
  local result, list = entry[1]:match("^(%w+) [%w_]+%((.*)%)$")
  local parameters = {}
  for text in list:gmatch("[^,]+") do
    local type, star, name = text:match("(%w+) (%*?)(%w+)$")
    local qualifiers =
      { volatile = text:find("volatile") and true, const = text:find("const") and true }
    parameters[#parameters + 1] =
      { type = type, pointer = star == "*", qualifiers = qualifiers, name = name }
  end
  return result, parameters
end

local function related_types(generic)
  return {
    T = generic,
    U = types.integer(generic.size, false),
    S = types.integer(generic.size, true),
    W = types.integer(math.min(2 * generic.size, 8), generic.signed),
    F = generic.size == 8 and types.double or types.float,
  }
end

---@param name string
---@param entry table
---@param generic iris.kernel.Type a scalar
---@param others? table<string, iris.kernel.Type> further types that the entry names
---@return iris.kernel.Builtin
function builtins.instantiate(name, entry, generic, others)
  local named = tables.merge(related_types(generic), others or {})
  local result, parameters = builtins.prototype(entry)
  local builtin = {
    name = ("iris_%s_%s"):format(name, generic.name),
    result = named[result] or types[result],
    parameters = {},
    parameter_names = {},
    generic = generic,
    named = named,
    entry = entry,
  }
  for _, word in ipairs(tables.sorted_keys(others or {})) do
    builtin.name = builtin.name .. "_" .. named[word].name
  end
  for index, parameter in ipairs(parameters) do
    local type = named[parameter.type] or types[parameter.type]
    builtin.parameters[index] = parameter.pointer
        and types.pointer(types.qualify(type, parameter.qualifiers))
      or type
    builtin.parameter_names[index] = parameter.name
  end
  return builtin
end

---The function that applies a scalar one to each component.
---@param scalar iris.kernel.Builtin
---@param width integer
---@return iris.kernel.Builtin
function builtins.lift(scalar, width)
  local parameters, arguments = {}, {}
  for index, type in ipairs(scalar.parameters) do
    local vector = types.vector(type.target or type, width)
    parameters[index] = type.target and types.pointer(vector) or vector
    arguments[index] = (type.target and "&%s->s[i]" or "%s.s[i]"):format(
      scalar.parameter_names[index]
    )
  end
  local is_test = scalar.entry.is_test
  local result = is_test and types.mask(parameters[1]) or types.vector(scalar.result, width)
  local body = "V r = {}; EACH r.s[i] = %s$1(%s); return r;"
  return {
    name = ("%s_x%d"):format(scalar.name, width),
    result = result,
    parameters = parameters,
    parameter_names = scalar.parameter_names,
    generic = scalar.generic,
    named = { V = result },
    entry = { [2] = body:format(is_test and "-" or "", table.concat(arguments, ", ")) },
    needs = { scalar },
  }
end

-- OpenCL C lets an integer division give any value where the host's processor would trap.
local DIVISIONS = {
  ["/"] = { "T quotient(T x, T y)", "y == 0 ? 0 : MIN < 0 && y == (T)-1 ? (T)(0 - (U)x) : x / y" },
  ["%"] = { "T modulo(T x, T y)", "y == 0 || (MIN < 0 && y == (T)-1) ? 0 : x % y" },
}

---@param operator "/"|"%"
---@param type iris.kernel.Type
---@return iris.kernel.Builtin
function builtins.division(operator, type)
  return builtins.instantiate(DIVISIONS[operator][1]:match("(%l+)%("), DIVISIONS[operator], type)
end

local REAL_LIMITS = {
  float = { MIN = "0x1p-126f", MAX = "0x1.fffffep127f" },
  double = { MIN = "0x1p-1022", MAX = "0x1.fffffffffffffp1023" },
}

local function limits_of(type)
  if type.kind == "real" then
    return REAL_LIMITS[type.name]
  elseif type.signed then
    return { MIN = "(-MAX - 1)", MAX = "((T)((U)-1 >> 1))" }
  end
  return { MIN = "((T)0)", MAX = "((T)-1)" }
end

local function word_meanings(named)
  local generic = named.T
  local words = { INFINITY = "(1.0f / 0.0f)", NAN = "(0.0f / 0.0f)" }
  for word, type in pairs(named) do
    words[word] = types.spell(type)
  end
  local extra = generic.size == 8 and " long" or ""
  words.A = words.T .. extra
  words.AU = generic.kind == "real" and words.T or words.U .. extra
  words.BITS = ("%d"):format(8 * generic.size)
  words.N = named.V and ("%d"):format(named.V.width or 1)
  words.EACH = words.N and ("for (int i = 0; i < %s; i++)"):format(words.N)
  return words
end

---Replaces the words that stand for types and their properties.
---@param text string
---@param generic iris.kernel.Type
---@param others? table<string, iris.kernel.Type>
---@return string
function builtins.expand(text, generic, others)
  local limits = limits_of(generic)
  text = text:gsub("%f[%w_]MIN%f[^%w_]", limits.MIN):gsub("%f[%w_]MAX%f[^%w_]", limits.MAX)
  return (text:gsub("[%w_]+", word_meanings(tables.merge(related_types(generic), others or {}))))
end

---@param builtin iris.kernel.Builtin
---@param target iris.kernel.Target
---@return string statements
function builtins.body(builtin, target)
  local entry, generic = builtin.entry, builtin.generic
  local plain = builtin.on_local_memory and target.owns_local_memory and entry.plain
  local body = plain or entry[target.backend] or entry[2]
  body = body:find(";") and body or "return " .. body .. ";"
  body = body:gsub("@(@?)(%w+)", function(in_double, name)
    return target.library_prefix .. name .. (in_double == "" and generic.size == 4 and "f" or "")
  end)
  body = builtins.expand(body, generic, builtin.named):gsub("%$(%d)", function(index)
    return builtin.needs[tonumber(index)].name
  end)
  return (body:gsub("%s+", " "))
end

return builtins

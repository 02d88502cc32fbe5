-- Picks the built-in function that a call means, as OpenCL C's overloading does, and instantiates
-- it for the types at hand. Only the instances that a kernel uses are ever compiled.
local catalogue = require "iris.kernel.catalogue"
local conversions = require "iris.kernel.conversions"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

local builtins = {}

---@class iris.kernel.Builtin
---@field name string of the instance, in generated code
---@field result iris.kernel.Type
---@field parameters iris.kernel.Type[]
---@field parameter_names string[]
---@field generic iris.kernel.Type what T stands for
---@field entry table from the catalogue
---@field on_local_memory? boolean

---@param name string
---@return boolean
function builtins.exists(name)
  for _, entries in pairs(catalogue) do
    if entries[name] then
      return true
    end
  end
  return conversions.parse(name) ~= nil
end

-- Returns the result's type name, and a {type=, pointer=, volatile=, name=} for each parameter.
local function read_prototype(entry)
  local result, list = entry[1]:match("^(%w+) [%w_]+%((.*)%)$")
  local parameters = {}
  for text in list:gmatch("[^,]+") do
    local type, star, name = text:match("(%w+) (%*?)(%w+)$")
    parameters[#parameters + 1] =
      { type = type, pointer = star == "*", volatile = text:find("volatile") ~= nil, name = name }
  end
  return result, parameters
end

local function related_types(generic)
  return {
    T = generic,
    U = types.integer(generic.size, false),
    S = types.integer(generic.size, true),
    W = types.integer(math.min(2 * generic.size, 8), generic.signed),
  }
end

local function instantiate(name, entry, generic)
  local related = related_types(generic)
  local result, parameters = read_prototype(entry)
  local builtin = {
    name = ("iris_%s_%s"):format(name, generic.name),
    result = related[result] or types[result],
    parameters = {},
    parameter_names = {},
    generic = generic,
    entry = entry,
  }
  for index, parameter in ipairs(parameters) do
    local type = related[parameter.type] or types[parameter.type]
    builtin.parameters[index] = parameter.pointer
        and types.pointer(types.qualify(type, { volatile = parameter.volatile }))
      or type
    builtin.parameter_names[index] = parameter.name
  end
  return builtin
end

local function no_match(at, arguments)
  local names = tables.map(arguments, function(argument)
    return types.describe(argument.type)
  end)
  return problem.mistake(at, "%s does not take (%s)", at.text, table.concat(names, ", "))
end

-- Arguments of one type keep it, as in min(uchar, uchar). Mixed ones are converted as for `+`.
local function deduce(at, entry, arguments)
  local _, parameters = read_prototype(entry)
  local generic
  for index, parameter in ipairs(parameters) do
    local type = arguments[index] and arguments[index].type
    if parameter.type == "T" and not parameter.pointer then
      type = type and types.is_arithmetic(type) and types.value(type) or no_match(at, arguments)
      generic = generic and generic ~= type and types.common(generic, type) or type
    end
  end
  return generic == types.bool and types.int or generic
end

-- Casting a pointer argument to make it fit would have the function write past its object.
local function check_pointers(at, builtin, arguments)
  for index, parameter in ipairs(builtin.parameters) do
    local target = parameter.target and arguments[index] and arguments[index].type.target
    if target and (target.name ~= parameter.target.name or target.const) then
      no_match(at, arguments)
    end
  end
  return builtin
end

local function select_atomic(at, entry, arguments)
  local target = arguments[1] and arguments[1].type.target or no_match(at, arguments)
  local is_integer = target.kind == "integer" and target.size >= 4
  if not (is_integer or entry.takes_float and target.name == "float") then
    problem.unsupported(at, "%s on %s", at.text, types.describe(target))
  end
  local builtin = instantiate(at.text, entry, types.value(target))
  if target.space == "local" then
    builtin.name, builtin.on_local_memory = builtin.name .. "_local", true
  end
  return builtin
end

local function select_conversion(at, arguments)
  local from = arguments[1] and types.value(arguments[1].type)
  if not (from and types.is_arithmetic(from)) then
    no_match(at, arguments)
  end
  return instantiate(at.text .. "_" .. from.name, conversions.entry(at, from))
end

local function select_generic(at, arguments)
  local real, integer = catalogue.real[at.text], catalogue.integer[at.text]
  local generic = deduce(at, real or integer, arguments)
  if generic.kind == "integer" and integer and not (integer.narrow_only and generic.size == 8) then
    return instantiate(at.text, integer, generic)
  end
  return instantiate(
    at.text,
    real or no_match(at, arguments),
    generic.kind == "real" and generic or types.double
  )
end

---@param at iris.kernel.Token the name of one that exists
---@param arguments iris.kernel.Expression[]
---@return iris.kernel.Builtin
function builtins.select(at, arguments)
  local name = at.text
  if catalogue.fixed[name] then
    return instantiate(name, catalogue.fixed[name], types.uint)
  elseif catalogue.atomic[name] then
    return check_pointers(at, select_atomic(at, catalogue.atomic[name], arguments), arguments)
  elseif conversions.parse(name) then
    return select_conversion(at, arguments)
  end
  return check_pointers(at, select_generic(at, arguments), arguments)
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
  return instantiate(DIVISIONS[operator][1]:match("(%l+)%("), DIVISIONS[operator], type)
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

local function type_words(builtin)
  local generic = builtin.generic
  local words = { INFINITY = "(1.0f / 0.0f)", NAN = "(0.0f / 0.0f)" }
  for word, type in pairs(related_types(generic)) do
    words[word] = types.spell(type)
  end
  local extra = generic.size == 8 and " long" or ""
  words.A = words.T .. extra
  words.AU = generic.kind == "real" and words.T or words.U .. extra
  words.FROM = builtin.parameters[1]
    and builtin.parameters[1].name
    and types.spell(builtin.parameters[1])
  words.BITS = ("%d"):format(8 * generic.size)
  return words
end

---@param builtin iris.kernel.Builtin
---@param target iris.kernel.Target
---@return string statements
function builtins.body(builtin, target)
  local entry, generic = builtin.entry, builtin.generic
  local plain = builtin.on_local_memory and target.owns_local_memory and entry.plain
  local body = plain or entry[target.backend] or entry[2]
  body = body:find(";") and body or "return " .. body .. ";"
  local limits = limits_of(generic)
  body = body:gsub("%f[%w_]MIN%f[^%w_]", limits.MIN):gsub("%f[%w_]MAX%f[^%w_]", limits.MAX)
  body = body:gsub("@(@?)(%w+)", function(in_double, name)
    return target.library_prefix .. name .. (in_double == "" and generic.size == 4 and "f" or "")
  end)
  return (body:gsub("[%w_]+", type_words(builtin)):gsub("%s+", " "))
end

return builtins

-- Picks the built-in function that a call means, as OpenCL C's overloading does.
local builtins = require "iris.kernel.builtins"
local catalogue = require "iris.kernel.catalogue"
local conversions = require "iris.kernel.conversions"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local transfers = require "iris.kernel.transfers"
local types = require "iris.kernel.types"
local whole_vectors = require "iris.kernel.whole_vectors"

local overloads = {}

-- The functions below give nil if the arguments fit no form.

local function widest(arguments)
  local width
  for _, argument in ipairs(arguments) do
    width = width or argument.type.width
  end
  return width
end

-- Arguments of one type keep it, as in min(uchar, uchar). Mixed ones are converted as for `+`, and
-- scalars beside a vector take its type.
local function deduce(entry, arguments)
  local _, parameters = builtins.prototype(entry)
  local generic
  for index, parameter in ipairs(parameters) do
    local type = types.value(arguments[index] and arguments[index].type or types.void)
    if parameter.type == "T" and not parameter.pointer then
      if type.width then
        return type.component
      elseif not types.is_arithmetic(type) then
        return nil
      end
      generic = generic and generic ~= type and types.common(generic, type) or type
    end
  end
  return generic == types.bool and types.int or generic
end

local function select_scalar(name, arguments)
  local real, integer = catalogue.real[name], catalogue.integer[name]
  local generic = deduce(real or integer, arguments)
  if not generic then
    return nil
  elseif generic.kind == "integer" and integer then
    local fits = not (
      integer.narrow_only and generic.size == 8 or name == "nan" and generic.size < 4
    )
    return fits and builtins.instantiate(name, integer, generic) or nil
  end
  return real
    and builtins.instantiate(name, real, generic.kind == "real" and generic or types.double)
end

local function select_generic(at, arguments)
  local width = widest(arguments)
  local scalar = select_scalar(at.text, arguments)
  if not (scalar and width) then
    return scalar
  end
  return whole_vectors.select(at, arguments, types.vector(scalar.generic, width))
    or not whole_vectors.has(at.text) and builtins.lift(scalar, width)
    or nil
end

local function select_for_vectors(at, arguments)
  local first = arguments[1] and arguments[1].type
  return first and first.width and whole_vectors.select(at, arguments, types.value(first))
end

local function select_atomic(at, arguments)
  local entry, target = catalogue.atomic[at.text], arguments[1] and arguments[1].type.target
  if not target then
    return nil
  end
  local is_integer = target.kind == "integer" and target.size >= 4
  if not (is_integer or entry.takes_float and target.name == "float") then
    problem.unsupported(at, "%s on %s", at.text, types.describe(target))
  end
  local builtin = builtins.instantiate(at.text, entry, types.value(target))
  if target.space == "local" then
    builtin.name, builtin.on_local_memory = builtin.name .. "_local", true
  end
  return builtin
end

local function select_fixed(at)
  return builtins.instantiate(at.text, catalogue.fixed[at.text], types.uint)
end

---@return fun(at: iris.kernel.Token, arguments: iris.kernel.Expression[]): iris.kernel.Builtin?
local function selector(name)
  return catalogue.fixed[name] and select_fixed
    or catalogue.atomic[name] and select_atomic
    or (catalogue.real[name] or catalogue.integer[name]) and select_generic
    or whole_vectors.has(name) and select_for_vectors
    or conversions.parse(name) and conversions.select
    or transfers.has(name) and transfers.select
end

-- Casting a pointer to make it fit would have the function go past its object.
local function fits(argument, parameter)
  local given, wanted = argument.target, parameter.target
  if wanted and given and wanted.kind ~= "void" then
    return given.name == wanted.name and (wanted.const or not given.const)
  elseif parameter.width and not argument.width then
    return argument.kind == "integer" or argument.kind == parameter.component.kind
  end
  return not argument.width or argument.name == parameter.name
end

local function all_fit(arguments, parameters)
  for index, argument in ipairs(arguments) do
    if parameters[index] and not fits(argument.type, parameters[index]) then
      return false
    end
  end
  return true
end

---@param name string
---@return boolean
function overloads.exists(name)
  return selector(name) and true or false
end

---@param at iris.kernel.Token the name of one that exists
---@param arguments iris.kernel.Expression[]
---@return iris.kernel.Builtin
function overloads.select(at, arguments)
  local names = tables.map(arguments, function(argument)
    types.refuse_opaque(argument.type, argument.at)
    return types.describe(argument.type)
  end)
  local builtin = selector(at.text)(at, arguments)
  return builtin and all_fit(arguments, builtin.parameters) and builtin
    or problem.mistake(at, "%s does not take (%s)", at.text, table.concat(names, ", "))
end

return overloads

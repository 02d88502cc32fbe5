-- The values of literals and of integer constant expressions.
local integer = require "iris.kernel.integer"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

local constant = {}

local ZERO, ONE = integer.from(0), integer.from(1)
local ESCAPES = { a = 7, b = 8, t = 9, n = 10, v = 11, f = 12, r = 13, e = 27 }
local INTEGER_SUFFIXES = tables.set "- u l ul lu ll ull llu"

---@param value iris.kernel.Integer
---@param type iris.kernel.Type
---@return iris.kernel.Integer
function constant.convert(value, type)
  if type.name == "bool" then
    return integer.is_zero(value) and ZERO or ONE
  end
  return integer.truncate(value, type.size, type.signed)
end

local function integer_type(value, suffix, is_decimal)
  local unsigned = suffix:find("u")
  if value.high == 0 and not suffix:find("l") then
    if value.low < 2 ^ 31 and not unsigned then
      return types.int
    elseif unsigned or not is_decimal then
      return types.uint
    end
  end
  return (unsigned or value.high >= 2 ^ 31) and types.ulong or types.long
end

local function real_type(token, text)
  local mantissa, suffix = text:match("^0x([%x.]+)p[+-]?%d+(.*)$")
  if not mantissa then
    mantissa, suffix = text:match("^([%d.]+)(.*)$")
    suffix = suffix:gsub("^e[+-]?%d+", "")
  end
  if suffix == "h" or suffix == "l" then
    problem.unsupported(token, "the type %s", suffix == "h" and "half" or "long double")
  end
  return not mantissa:find("%..*%.")
    and (suffix == "f" and types.float or suffix == "" and types.double)
end

---@param token iris.kernel.Token a number
---@return iris.kernel.Type
---@return iris.kernel.Integer? value nil for a real
function constant.number(token)
  local text = token.text:lower()
  local type, value
  if text:find("^%d*[.e]") or text:find("^0x[%x.]+p") then
    type = real_type(token, text)
  else
    local prefix = text:match("^0[xb]") or text:match("^0?")
    local digits, suffix = text:match("^(%x*)(.*)$", #prefix + 1)
    value = integer.parse(digits, ({ ["0x"] = 16, ["0b"] = 2, ["0"] = 8, [""] = 10 })[prefix])
    local well_formed = INTEGER_SUFFIXES[suffix == "" and "-" or suffix] and #digits > #prefix - 2
    type = value and well_formed and integer_type(value, suffix, prefix == "")
  end
  return type or problem.mistake(token, "%s is not a number that C can hold", token.text), value
end

---@param token iris.kernel.Token a string or a character
---@return integer[]
function constant.bytes(token)
  local text, bytes, position = token.text:sub(2, -2), {}, 1
  while position <= #text do
    local spelling = text:match("^\\x%x%x?", position)
      or text:match("^\\[0-7][0-7]?[0-7]?", position)
      or text:match("^\\?.", position)
    local escape = spelling:match("^\\(.+)") or ""
    if escape == "u" or escape == "U" then
      problem.unsupported(token, "the escape \\%s", escape)
    end
    bytes[#bytes + 1] = escape:find("^x.") and tonumber(escape:sub(2), 16)
      or escape:find("^[0-7]") and tonumber(escape, 8)
      or ESCAPES[escape]
      or spelling:byte(-1)
    position = position + #spelling
  end
  return bytes
end

local folders = {}

local function fold_as(node, type)
  local value = constant.fold(node)
  return value and constant.convert(value, type)
end

function folders.parentheses(node)
  return constant.fold(node[1])
end
folders.cast = folders.parentheses

-- Compilers for OpenCL C take `const int n = 4` for a constant, and kernels rely on it.
function folders.variable(node)
  local variable = node.variable
  local is_fixed = variable.type.const and not variable.type.volatile and variable.initializer
  return is_fixed and constant.fold(variable.initializer) or nil
end

function folders.unary(node)
  local value = constant.fold(node[1])
  if not value or node.operator == "+" then
    return value
  elseif node.operator == "!" then
    return integer.is_zero(value) and ONE or ZERO
  end
  return integer.operators["-"](node.operator == "-" and ZERO or integer.from(-1), value)
end

function folders.conditional(node)
  local condition = constant.fold(node[1])
  return condition and constant.fold(node[integer.is_zero(condition) and 3 or 2])
end

function folders.logical(node)
  local left = fold_as(node[1], types.bool)
  if left and integer.is_zero(left) == (node.operator == "||") then
    return fold_as(node[2], types.bool)
  end
  return left
end

function folders.shift(node)
  local left, count = constant.fold(node[1]), constant.fold(node[2])
  count = count and integer.from(count.low % (8 * node.type.size))
  return left and count and integer.operators[node.operator](left, count, node.type.signed)
end

function folders.binary(node)
  if not (constant.fold(node[1]) and constant.fold(node[2])) then
    return nil
  end
  local type = types.common(node[1].type, node[2].type)
  local left, right = fold_as(node[1], type), fold_as(node[2], type)
  if node.operator:find("[/%%]") and integer.is_zero(right) then
    return nil
  end
  return integer.operators[node.operator](left, right, type.signed)
end

---@param node iris.kernel.Expression
---@return iris.kernel.Integer? value nil unless it is an integer constant
function constant.fold(node)
  if node.value == nil then
    node.value = false -- also ends the search in `const int n = n`
    local value = node.type.kind == "integer" and folders[node.kind] and folders[node.kind](node)
    node.value = value and constant.convert(value, node.type) or false
  end
  return node.value or nil
end

---@param node iris.kernel.Expression
---@return iris.kernel.Integer
function constant.require(node)
  return constant.fold(node) or problem.mistake(node.at, "an integer constant is needed here")
end

return constant

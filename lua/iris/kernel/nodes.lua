-- Builds expressions, and gives each its type by the rules of OpenCL C.
local limits = require "iris.kernel.limits"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

local nodes = {}

---The operands are in the array part.
---@class iris.kernel.Expression
---@field [integer] iris.kernel.Expression
---@field kind string
---@field at iris.kernel.Token
---@field type iris.kernel.Type
---@field depth integer
---@field operator? string
---@field text? string of a literal, or the name of a member
---@field value? iris.kernel.Integer|false once folded; false if it is not constant
---@field variable? iris.kernel.Variable
---@field callee? iris.kernel.Function
---@field builtin? iris.kernel.Builtin
---@field lanes? integer[] which of a vector's components, from 0
---@field yields_old? boolean of an update: its value is the one from before
---@field waits? boolean evaluating it may wait at a barrier
---@field acts? boolean evaluating it may change something

local COMPARISONS = tables.set "< <= == != >= >"
local INTEGERS_ONLY = tables.set "% & | ^ << >> ~"
local ACTIONS = tables.set "assignment prefix postfix update call builtin barrier printf"

nodes.COMPARISONS, nodes.INTEGERS_ONLY = COMPARISONS, INTEGERS_ONLY

---@param kind string
---@param at iris.kernel.Token
---@param type iris.kernel.Type
---@param node table the operands and other fields
---@return iris.kernel.Expression
function nodes.make(kind, at, type, node)
  types.refuse_opaque(type.stored_as or type, at)
  node.kind, node.at, node.type, node.depth, node.acts = kind, at, type, 1, ACTIONS[kind]
  for _, operand in ipairs(node) do
    node.depth = math.max(node.depth, operand.depth + 1)
    node.waits, node.acts = node.waits or operand.waits, node.acts or operand.acts
    if kind ~= "address" and kind ~= "parentheses" then
      types.refuse_opaque(operand.type, operand.at)
    end
  end
  if node.depth > limits.expression_depth then
    problem.unsupported(at, "an expression more than %d operators deep", limits.expression_depth)
  end
  return node
end

local function value_type(node)
  return types.value(node.type)
end

---Raises the problem with an operator's operands.
---@param at iris.kernel.Token
---@param ... iris.kernel.Expression
---@return any never
function nodes.reject(at, ...)
  local names = tables.map({ ... }, function(operand)
    types.refuse_opaque(operand.type, operand.at)
    return types.describe(operand.type)
  end)
  return problem.mistake(at, "'%s' does not apply to %s", at.text, table.concat(names, " and "))
end
local reject = nodes.reject

local function check_convertible(node, type)
  local from = value_type(node)
  local mixes_kinds = (from.kind == "real" or type.kind == "real") and (from.target or type.target)
  local scalars = types.is_scalar(from) and types.is_scalar(type) and not mixes_kinds
  local fits_vector = type.width and (types.is_arithmetic(from) or from.name == type.name)
  local same_record = type.record and type.record == from.record
  if not (scalars or fits_vector or same_record or type.kind == "void") then
    types.refuse_opaque(from, node.at)
    types.refuse_opaque(type, node.at)
    types.measure(type, node.at)
    local format = "cannot convert %s to %s"
    problem.mistake(node.at, format, types.describe(from), types.describe(type))
  end
end

-- A scalar goes into every component, and true has all its bits set there.
local function widen(node, vector)
  if node.type.name == "bool" then
    node = nodes.make("unary", node.at, types.int, { node, operator = "-" })
  end
  return nodes.make("vector", node.at, types.value(vector), { nodes.cast(node, vector.component) })
end

---@param node iris.kernel.Expression
---@param type iris.kernel.Type
---@return iris.kernel.Expression
function nodes.cast(node, type)
  check_convertible(node, type)
  if type.record or type.width and node.type.width then
    return node
  end
  return type.width and widen(node, type)
    or nodes.make("cast", node.at, types.value(type), { node })
end

---Converts as assignment does. Conversions of pointers are spelled out, because C++ makes fewer.
---@param node iris.kernel.Expression
---@param type iris.kernel.Type
---@return iris.kernel.Expression
function nodes.convert(node, type)
  check_convertible(node, type)
  return (type.target or node.type.target or type.width) and nodes.cast(node, type) or node
end

---@param node iris.kernel.Expression
---@return iris.kernel.Expression
function nodes.test(node)
  check_convertible(node, types.bool)
  return node
end

---@param node iris.kernel.Expression
---@return iris.kernel.Expression inner without parentheses
function nodes.unwrap(node)
  return node.kind == "parentheses" and nodes.unwrap(node[1]) or node
end
local unwrap = nodes.unwrap

-- The vector, for one of its components.
local function whole_of(node)
  node = unwrap(node)
  return node.kind == "component" and unwrap(node[1]) or node
end

local function is_object(node)
  if node.kind == "member" and node.operator == "." then
    return is_object(unwrap(node[1]))
  end
  return node.kind == "variable"
    or node.kind == "member"
    or node.kind == "dereference"
    or node.kind == "index"
end

---Checks that the operator `at` may change `node`.
---@param node iris.kernel.Expression
---@param at iris.kernel.Token
function nodes.note_write(node, at)
  local object = whole_of(node)
  if not is_object(object) or object.type.kind == "array" then
    problem.mistake(at, "the operand of '%s' cannot be assigned to", at.text)
  elseif object.type.const then
    problem.mistake(at, "'%s' changes something that is const", at.text)
  elseif object.variable then
    object.variable.writes = object.variable.writes + 1
  end
end

local function arithmetic_type(at, operator, left, right)
  local a, b = value_type(left), value_type(right)
  local integers = a.kind == "integer" and b.kind == "integer"
  if
    not (
      integers
      or types.is_arithmetic(a) and types.is_arithmetic(b) and not INTEGERS_ONLY[operator]
    )
  then
    reject(at, left, right)
  end
  return (operator == "<<" or operator == ">>") and types.promote(a) or types.common(a, b)
end

local function result_type(at, operator, left, right)
  local a, b = value_type(left), value_type(right)
  if a.target and b.kind == "integer" and (operator == "+" or operator == "-") then
    return a
  elseif a.kind == "integer" and b.target and operator == "+" then
    return b
  elseif a.target and b.target and operator == "-" then
    return types.long
  end
  return arithmetic_type(at, operator, left, right)
end

-- The type that both operands of a comparison, or both branches of ?:, are brought to.
local function shared_type(at, left, right)
  local a, b = value_type(left), value_type(right)
  if types.is_arithmetic(a) and types.is_arithmetic(b) then
    return types.common(a, b)
  elseif a.target and b.target then
    local target = a.target.kind == "void" and b.target or a.target --[[@as iris.kernel.Type]]
    local const, volatile = a.target.const or b.target.const, a.target.volatile or b.target.volatile
    return types.pointer(types.qualify(target, { const = const, volatile = volatile }))
  end
  return b.target and b or (a.target or a.kind == b.kind) and a or reject(at, left, right)
end

---@param at iris.kernel.Token the operator
---@param left iris.kernel.Expression
---@param right iris.kernel.Expression
---@return iris.kernel.Expression
function nodes.binary(at, left, right)
  local operator = at.text
  local kind, type = "binary", types.int
  if operator == "," then
    kind, type = "comma", value_type(right)
  elseif operator == "&&" or operator == "||" then
    kind, left, right = "logical", nodes.test(left), nodes.test(right)
  elseif COMPARISONS[operator] then
    local shared = shared_type(at, nodes.test(left), nodes.test(right))
    left, right = nodes.convert(left, shared), nodes.convert(right, shared)
  else
    kind = (operator == "<<" or operator == ">>") and "shift" or kind
    type = result_type(at, operator, left, right)
  end
  return nodes.make(kind, at, type, { left, right, operator = operator })
end

---@param at iris.kernel.Token the operator
---@param left iris.kernel.Expression
---@param right iris.kernel.Expression
---@return iris.kernel.Expression
function nodes.assignment(at, left, right)
  nodes.note_write(left, at)
  local operator = at.text:sub(1, -2)
  if operator == "" then
    right = nodes.convert(right, left.type)
  else
    result_type(at, operator, left, right)
  end
  return nodes.make("assignment", at, value_type(left), { left, right, operator = operator })
end

---@param at iris.kernel.Token
---@param condition iris.kernel.Expression
---@param yes iris.kernel.Expression
---@param no iris.kernel.Expression
---@return iris.kernel.Expression
function nodes.conditional(at, condition, yes, no)
  local type = shared_type(at, yes, no)
  local operands = { nodes.test(condition), nodes.convert(yes, type), nodes.convert(no, type) }
  return nodes.make("conditional", at, type, operands)
end

---@param at iris.kernel.Token ++ or --
---@param operand iris.kernel.Expression
---@param kind "prefix"|"postfix"
---@return iris.kernel.Expression
function nodes.step(at, operand, kind)
  nodes.note_write(nodes.test(operand), at)
  if operand.type.name == "bool" then
    problem.unsupported(at, "'%s' on a bool", at.text)
  end
  return nodes.make(kind, at, value_type(operand), { operand, operator = at.text })
end

local function address(at, operand)
  local object = whole_of(operand)
  if not is_object(object) then
    problem.unsupported(at, "the address of a temporary")
  elseif object.variable then
    object.variable.addressed = true
  end
  return nodes.make("address", at, types.pointer(operand.type), { operand, operator = "&" })
end

---@param at iris.kernel.Token the operator
---@param operand iris.kernel.Expression
---@return iris.kernel.Expression
function nodes.unary(at, operand)
  local operator = at.text
  if operator == "&" then
    return address(at, operand)
  elseif operator == "*" then
    local target = operand.type.target or reject(at, operand)
    return nodes.make("dereference", at, target, { operand, operator = operator })
  elseif operator == "++" or operator == "--" then
    return nodes.step(at, operand, "prefix")
  end
  local type = operator == "!" and types.int or arithmetic_type(at, operator, operand, operand)
  return nodes.make("unary", at, type, { nodes.test(operand), operator = operator })
end

---@param at iris.kernel.Token
---@param array iris.kernel.Expression
---@param index iris.kernel.Expression
---@return iris.kernel.Expression
function nodes.index(at, array, index)
  local element = result_type(at, "+", array, index).target or reject(at, array, index)
  return nodes.make("index", at, element, { array, index })
end

---@param at iris.kernel.Token . or ->
---@param operand iris.kernel.Expression
---@param name string
---@return iris.kernel.Expression
function nodes.member(at, operand, name)
  local whole = at.text == "." and operand.type or at.text == "->" and operand.type.target
  types.refuse_opaque(whole or operand.type, at)
  if not (whole and whole.record) then
    reject(at, operand)
  end
  ---@cast whole table
  local member = types.members(whole, at)[whole.record.by_name[name]]
    or problem.mistake(at, "%s has no member %s", types.describe(whole), name)
  local inherited = { const = whole.const or nil, volatile = whole.volatile, space = whole.space }
  if not types.is_scalar(member.type) then
    inherited.packed = whole.packed or whole.record.attributes.packed or member.attributes.packed
  end
  local type = types.qualify(member.type, inherited)
  return nodes.make("member", at, type, { operand, operator = at.text, text = name })
end

return nodes

-- Writes expressions. The source's own parentheses are nodes, so precedence needs no more of them.
local builtins = require "iris.kernel.builtins"
local constant = require "iris.kernel.constant"
local integer = require "iris.kernel.integer"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

---@class iris.kernel.Writer
local Writer = {}

local SUFFIXES = { int = "", uint = "U", long = "L", ulong = "UL" }

local function literal(value, type)
  if value.high == 0 and SUFFIXES[type.name] then
    return ("%d%s"):format(value.low, SUFFIXES[type.name])
  end
  return ("((%s)%sUL)"):format(types.spell(type), integer.hexadecimal(value))
end

---@param list iris.kernel.Expression|iris.kernel.Expression[]
---@return string[]
function Writer:expressions(list)
  return tables.map(list, function(node)
    return self:expression(node)
  end)
end

local writers = {}

function writers.integer(_, node)
  return literal(node.value, node.type)
end

function writers.real(_, node)
  return node.text
end

function writers.string(_, node)
  return ("((const signed char *)%s)"):format(node.text)
end

function writers.variable(self, node)
  return self:variable(node.variable)
end

function writers.parentheses(self, node)
  return "(" .. self:expression(node[1]) .. ")"
end

function writers.unary(self, node)
  return "(" .. node.operator .. self:expression(node[1]) .. ")"
end
writers.prefix, writers.dereference = writers.unary, writers.unary

function writers.address(self, node)
  return "(&" .. self:place(node[1]) .. ")"
end

function writers.postfix(self, node)
  return self:expression(node[1]) .. node.operator
end

-- Overflow of an int is undefined, so a subscript may as well be worked out in long. Only then does
-- gcc vectorise an access that is under a condition.
local function widened(self, node)
  if node.kind == "parentheses" then
    return "(" .. widened(self, node[1]) .. ")"
  elseif node.kind == "binary" and node.type == types.int and node.operator:find("^[-+*]$") then
    return ("%s %s %s"):format(widened(self, node[1]), node.operator, widened(self, node[2]))
  end
  return "(long)(" .. self:expression(node) .. ")"
end

function writers.index(self, node)
  local widens = self.target.widens_subscripts and node[2].type == types.int
  local subscript = widens and widened(self, node[2]) or self:expression(node[2])
  return self:expression(node[1]) .. "[" .. subscript .. "]"
end

function writers.member(self, node)
  return self:expression(node[1]) .. node.operator .. self:member_name(node.text)
end

function writers.cast(self, node)
  local operand = self:expression(node[1])
  if node.type == node[1].type then
    return operand
  end
  return ("((%s)(%s))"):format(self:declarator(node.type, "", node.at), operand)
end

function writers.conditional(self, node)
  local operands = self:expressions(node)
  return ("%s ? %s : %s"):format(operands[1], operands[2], operands[3])
end

function writers.logical(self, node)
  return self:expression(node[1]) .. " " .. node.operator .. " " .. self:expression(node[2])
end
writers.comma = writers.logical

-- OpenCL C takes a shift count modulo the width, where C leaves the result undefined.
local function shift_count(self, node)
  return ("((%s) & %d)"):format(self:expression(node[2]), 8 * types.promote(node[1].type).size - 1)
end

function writers.shift(self, node)
  return ("%s %s %s"):format(self:expression(node[1]), node.operator, shift_count(self, node))
end

-- The built-in to use for a division that might trap.
local function safe_division(self, node)
  local is_division = node.operator == "/" or node.operator == "%"
  if not (is_division and self.target.division_traps) or self.in_constant then
    return nil
  end
  local type = types.common(node[1].type, node[2].type)
  local divisor = constant.fold(node[2])
  local is_safe = type.kind == "real" or divisor and integer.tonumber(divisor) > 0
  return not is_safe and builtins.division(node.operator, type) or nil
end

function writers.binary(self, node)
  local division = safe_division(self, node)
  return division and self:call_builtin(division, self:expressions(node), node.at)
    or writers.logical(self, node)
end

function writers.assignment(self, node)
  local target, division = self:place(node[1]), safe_division(self, node)
  if division then
    local pointer = self:name({ name = "target" })
    local value = self:call_builtin(division, { "*" .. pointer, self:expression(node[2]) }, node.at)
    return ("({ __auto_type %s = &%s; *%s = %s; })"):format(pointer, target, pointer, value)
  end
  local is_shift = node.operator == "<<" or node.operator == ">>"
  local value = is_shift and shift_count(self, node) or self:expression(node[2])
  return ("%s %s= %s"):format(target, node.operator, value)
end

function writers.builtin(self, node)
  return self:call_builtin(node.builtin, self:expressions(node), node.at)
end

function writers.barrier(self)
  return self.target.barrier
end

function writers.call(self, node)
  local arguments = self:expressions(node)
  table.insert(arguments, 1, "iris_item")
  return ("%s(%s)"):format(self:name(node.callee), table.concat(arguments, ", "))
end

function writers.printf(self, node)
  return self:printf(node)
end

function writers.list(self, node)
  local designator = node.text and "." .. self:member_name(node.text) .. " = " or ""
  self.has_designators = self.has_designators or node.text ~= nil
  local is_zero = not node[1] and types.is_scalar(node.type)
  return is_zero and "0" or "{" .. designator .. table.concat(self:expressions(node), ", ") .. "}"
end

function writers.compound(self, node)
  local type, braces =
    self:declarator(types.value(node.type), "", node.at), self:expression(node[1])
  if self.target.is_cplusplus then
    return "(" .. self:name(node.type.record) .. braces .. ")"
  end
  return ("((%s)%s)"):format(type, braces)
end

function writers.component(self, node)
  return self:component(node)
end

function writers.vector(self, node)
  return self:vector_operation(node)
end
writers.swizzle, writers.lanewise, writers.update = writers.vector, writers.vector, writers.vector

---Writes an expression that may stand for an object, without reading that.
---@param node iris.kernel.Expression
---@return string
function Writer:place(node)
  if node.kind == "parentheses" then
    return "(" .. self:place(node[1]) .. ")"
  end
  return self.results[node] or writers[node.kind](self, node)
end

---@param node iris.kernel.Expression
---@return string
function Writer:expression(node)
  local value = (self.in_constant or node.kind == "cast") and constant.fold(node)
  if value then
    return literal(value, node.type)
  elseif self.in_constant and node.type.width then
    return self:constant_vector(node)
  elseif self.in_constant and node.acts then
    problem.unsupported(node.at, "a call or an assignment in a constant's value")
  elseif node.type.width and node.type.volatile then
    return self:read_volatile(node)
  end
  return self.results[node] or writers[node.kind](self, node)
end

---Writes what must be a constant expression in C, where a const variable is not one.
---@param node iris.kernel.Expression
---@return string
function Writer:constant_expression(node)
  local outer = self.in_constant
  self.in_constant = true
  local text = self:expression(node)
  self.in_constant = outer
  return text
end

return Writer

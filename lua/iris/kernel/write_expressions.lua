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

local function define_builtin(self, builtin, at)
  local parameters = tables.map(builtin.parameters, function(type, index)
    return self:declarator(type, builtin.parameter_names[index], at)
  end)
  if builtin.entry.reads_item then
    table.insert(parameters, 1, self.ITEM_PARAMETER)
  end
  local head = ("%s(%s)"):format(builtin.name, table.concat(parameters, ", "))
  return ("%s %s { %s }\n"):format(
    self.target.inline,
    self:declarator(builtin.result, head, at),
    builtins.body(builtin, self.target)
  )
end

local function call_builtin(self, builtin, arguments, at)
  if not self.builtins[builtin.name] then
    self.builtins[builtin.name] = true
    table.insert(self.builtins, define_builtin(self, builtin, at))
  end
  if builtin.entry.reads_item then
    table.insert(arguments, 1, "iris_item")
  end
  return ("%s(%s)"):format(builtin.name, table.concat(arguments, ", "))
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
writers.prefix, writers.address, writers.dereference = writers.unary, writers.unary, writers.unary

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
  return division and call_builtin(self, division, self:expressions(node), node.at)
    or writers.logical(self, node)
end

function writers.assignment(self, node)
  local target, division = self:expression(node[1]), safe_division(self, node)
  if division then
    local pointer = self:name({ name = "target" })
    local value =
      call_builtin(self, division, { "*" .. pointer, self:expression(node[2]) }, node.at)
    return ("({ __auto_type %s = &%s; *%s = %s; })"):format(pointer, target, pointer, value)
  end
  local is_shift = node.operator == "<<" or node.operator == ">>"
  local value = is_shift and shift_count(self, node) or self:expression(node[2])
  return ("%s %s= %s"):format(target, node.operator, value)
end

function writers.builtin(self, node)
  return call_builtin(self, node.builtin, self:expressions(node), node.at)
end

function writers.barrier(self)
  return self.target.barrier
end

function writers.call(self, node)
  local arguments = self:expressions(node)
  table.insert(arguments, 1, "iris_item")
  return ("%s(%s)"):format(self:name(node.callee), table.concat(arguments, ", "))
end

-- OpenCL's printf returns 0 on success, and C's a count.
function writers.printf(self, node)
  if node[1].text:gsub("%%%%", ""):find("%%[-+ #%d.]*v%d") then
    problem.unsupported(node.at, "printf of a vector")
  end
  local arguments = self:expressions(node)
  arguments[1] = node[1].text
  return ("(%sprintf(%s) < 0 ? -1 : 0)"):format(
    self.target.library_prefix,
    table.concat(arguments, ", ")
  )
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

---@param node iris.kernel.Expression
---@return string
function Writer:expression(node)
  local value = (self.in_constant or node.kind == "cast") and constant.fold(node)
  if value then
    return literal(value, node.type)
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

-- Writes statements, each at its line in the user's source.
local types = require "iris.kernel.types"

---@class iris.kernel.Writer
local Writer = {}

---@param format string
function Writer:emit(format, ...)
  self.output:write(format:format(...) .. " ")
end

---Writes an expression that is part of no other. A target may emit statements ahead of it.
---@param node iris.kernel.Expression
---@return string
function Writer:full_expression(node)
  return self:expression(node)
end

---@param variable iris.kernel.Variable
---@return string
function Writer:variable_declarator(variable)
  local type = types.without_const(variable.type)
  return self:declarator(type, self:name(variable), variable.at)
    .. self.attributes(variable.attributes, variable.storage ~= "parameter" and type or nil)
end

---Initializes a variable that is declared already.
---@param variable iris.kernel.Variable
function Writer:assign_initializer(variable)
  local value, place = self:full_expression(variable.initializer), self:variable(variable)
  if variable.initializer.kind ~= "list" then
    self:emit("%s = %s;", place, value)
    return
  end
  self:emit("{ %s = %s;", self:declarator(variable.type, "iris_value", variable.at), value)
  local copy = "%smemcpy((void *)&%s, (const void *)&iris_value, sizeof iris_value); }"
  self:emit(copy, self.target.library_prefix, place)
end

---C++ forbids jumping past an initializer, so most variables are declared and then assigned.
---@param variable iris.kernel.Variable a private one
function Writer:declaration(variable)
  local initializer = variable.initializer
  local is_jumped = self.jumps and self.target.is_cplusplus
  if initializer and not (is_jumped or types.is_scalar(variable.type)) then
    self:emit("%s = %s;", self:variable_declarator(variable), self:full_expression(initializer))
    return
  end
  self:emit("%s;", self:variable_declarator(variable))
  if initializer then
    self:assign_initializer(variable)
  end
end

---@param node iris.kernel.Statement
function Writer:loop(node)
  for _, pragma in ipairs(self.target.unrolls and node.at.pragmas or {}) do
    if pragma:find("^unroll") then
      self.output:directive("#pragma " .. pragma)
      self.output:move_to(node.at)
    end
  end
  local condition = node.expression and self:expression(node.expression) or ""
  self:emit("for (; %s; %s)", condition, node.step and self:expression(node.step) or "")
  self:statement(node.body)
end

---@param value? string
function Writer:leave(value)
  self:emit("return%s;", value and " " .. value or "")
end

local writers = {}

function writers.block(self, node)
  self:emit("{")
  for _, inner in ipairs(node) do
    self:statement(inner)
  end
  self:emit("}")
end

function writers.declaration(self, node)
  if node.variable.storage == "private" then
    self:declaration(node.variable)
  end
end

function writers.expression(self, node)
  self:emit("%s;", node.expression and self:full_expression(node.expression) or "")
end

writers["if"] = function(self, node)
  self:emit("%s (%s)", node.kind, self:full_expression(node.expression))
  self:statement(node.body)
  if node.otherwise then
    self:emit("else")
    self:statement(node.otherwise)
  end
end
writers.switch = writers["if"]

function writers.loop(self, node)
  self:loop(node)
end

writers["do"] = function(self, node)
  self:emit("do")
  self:statement(node.body)
  self:emit("while (%s);", self:expression(node.expression))
end

function writers.case(self, node)
  self:emit(
    "%s:;",
    node.expression and "case " .. self:constant_expression(node.expression) or "default"
  )
end

function writers.label(self, node)
  self:emit("%s:;", self:member_name(node.label))
end

writers["goto"] = function(self, node)
  self:emit("goto %s;", self:member_name(node.label))
end

writers["break"] = function(self, node)
  self:emit("%s;", node.kind)
end
writers.continue = writers["break"]

writers["return"] = function(self, node)
  self:leave(node.expression and self:full_expression(node.expression))
end

---@param node iris.kernel.Statement
function Writer:statement(node)
  self.output:move_to(node.at)
  writers[node.kind](self, node)
end

return Writer

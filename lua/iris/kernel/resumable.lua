-- Barriers on the host. A function that has any returns at each one, with a number that says where
-- to resume, or 0 when it has finished. The entry point runs every work-item of a group up to one
-- barrier before it takes any further. There the number is a constant and the function is inlined,
-- so each stretch between barriers becomes a plain loop that the C compiler can vectorise.
local Lifetimes = require "iris.kernel.lifetimes"
local Writer = require "iris.kernel.writer"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

---@class iris.kernel.HostWriter: iris.kernel.Writer
---@field fields string[] of struct iris_memory, which a thread has one of
---@field snapshots string[] statements that note the counters' values
---@field places table<iris.kernel.Variable, string> for variables that live in it
---@field lifetimes? iris.kernel.Lifetimes while a function with barriers is being written
---@field counters table<iris.kernel.Variable, string> where each is kept between turns
---@field open_counters iris.kernel.Variable[] those in scope
---@field has_result boolean
---@field resumptions integer written so far in this function
local Resumable = {}

local CONDITIONAL = tables.set "logical conditional comma"

-- Adds storage for each work-item, and returns the present one's.
local function add_slot(self, type, name, at)
  local array = self:declarator(types.without_const(type), name .. "[IRIS_SLOTS]", at)
  table.insert(self.fields, array)
  return ("iris_item->memory->%s[iris_item->index]"):format(name)
end

-- An array's elements have only the alignment of their type, so a struct carries any other.
local function add_variable_slot(self, variable)
  local name = self:name(variable)
  if not (variable.attributes.aligned or types.raised_alignment(variable.type)) then
    return add_slot(self, variable.type, name, variable.at)
  end
  local member = self:variable_declarator(variable)
  table.insert(self.fields, ("struct { %s; } %s[IRIS_SLOTS]"):format(member, name))
  return ("iris_item->memory->%s[iris_item->index].%s"):format(name, name)
end

local function add_temporary(self, type, at)
  return add_slot(self, types.value(type), self:name({ name = "kept" }), at)
end

---@param variable iris.kernel.Variable
function Resumable:shared_variable(variable)
  table.insert(self.fields, self:variable_declarator(variable))
  self.places[variable] = "iris_item->memory->" .. self:name(variable)
end

---@param variable iris.kernel.Variable
---@return string
function Resumable:variable(variable)
  return self.places[variable] or Writer.variable(self, variable)
end

local function suspend(self, resumption)
  self:emit("{")
  for _, counter in ipairs(self.open_counters) do
    self:emit("%s = %s;", self.counters[counter], self:name(counter))
  end
  self:emit("return %s; }", resumption)
end

local function wait_at_barrier(self)
  self.resumptions = self.resumptions + 1
  suspend(self, self.resumptions)
  self:emit("iris_resume_%d:;", self.resumptions)
  return "((void)0)"
end

-- The helper is called again at each turn, with the same arguments.
local function lasting_arguments(self, call)
  return tables.map(call, function(argument, index)
    local value = self:expression(argument)
    if self.lifetimes:can_recompute(argument) then
      return value
    end
    local kept = add_temporary(self, call.callee.parameters[index].type, call.at)
    self:emit("%s = %s;", kept, value)
    return kept
  end)
end

-- The helper's resumptions follow those that this function has so far.
local function wait_in_helper(self, call)
  local arguments, base = lasting_arguments(self, call), self.resumptions
  local result = call.type.kind ~= "void" and add_temporary(self, call.type, call.at)
  table.insert(arguments, 1, "iris_item")
  arguments[#arguments + 1] = result and "&" .. result or nil
  local prefix = ("iris_next = %s(%s,"):format(
    self:name(call.callee),
    table.concat(arguments, ", ")
  )
  self:emit("%s 0); if (0) {", prefix)
  self.resumptions = base + call.callee.barriers
  for resumption = base + 1, self.resumptions do
    self:emit("iris_resume_%d:", resumption)
  end
  self:emit("%s iris_resume - %d); } if (iris_next)", prefix, base)
  suspend(self, "iris_next + " .. base)
  return result or "((void)0)"
end

-- Emits the parts of an expression that wait, as statements ahead of it.
local function hoist(self, node)
  for index, operand in ipairs(node) do
    if operand.waits and index > 1 and CONDITIONAL[node.kind] then
      problem.unsupported(node.at, "a barrier on the right of '%s'", node.at.text)
    elseif operand.waits then
      hoist(self, operand)
    end
  end
  if node.kind == "barrier" then
    self.results[node] = wait_at_barrier(self)
  elseif node.kind == "call" and node.callee.barriers > 0 then
    self.results[node] = wait_in_helper(self, node)
  end
end

---@param node iris.kernel.Expression
---@return string
function Resumable:full_expression(node)
  if node.waits then
    hoist(self, node)
  end
  return self:expression(node)
end

---@param node iris.kernel.Expression
---@return string
function Resumable:expression(node)
  local waits_here = node.kind == "barrier" or node.callee and node.callee.barriers > 0
  if waits_here and not self.results[node] then
    problem.unsupported(node.at, "a barrier in the step of a for, or the condition of a do,")
  end
  return Writer.expression(self, node)
end

---@param node iris.kernel.Statement
function Resumable:loop(node)
  if node.expression and node.expression.waits then
    self:emit("for (;; %s) {", node.step and self:expression(node.step) or "")
    self:emit("if (!(%s)) break;", self:full_expression(node.expression))
    self:statement(node.body)
    self:emit("}")
  else
    Writer.loop(self, node)
  end
  local open = self.open_counters
  while open[1] and open[#open].loop == node do
    open[#open] = nil
  end
end

---@param variable iris.kernel.Variable
function Resumable:declaration(variable)
  local lifetime = self.lifetimes and self.lifetimes.of[variable]
  if not lifetime then
    Writer.declaration(self, variable)
  elseif lifetime ~= "recomputed" and variable.initializer then
    self:assign_initializer(variable)
  end
  if lifetime == "counter" then
    table.insert(self.open_counters, variable)
  end
end

---@param value? string
function Resumable:leave(value)
  if not self.lifetimes then
    Writer.leave(self, value)
  else
    self:emit(
      "{ %s%s; return 0; }",
      value and self.has_result and "*iris_result = " or "",
      value or ""
    )
  end
end

-- While the group is in step, all read the one copy of a counter that the entry point noted.
local function open_counter(self, variable)
  local name, type = self:name(variable), variable.type
  self.counters[variable] = add_slot(self, type, name, variable.at)
  table.insert(
    self.fields,
    self:declarator(types.without_const(type), name .. "_shared", variable.at)
  )
  table.insert(self.snapshots, ("memory->%s_shared = memory->%s[0];"):format(name, name))
  local format = "%s = iris_item->in_step ? iris_item->memory->%s_shared : %s;"
  self:emit(format, self:variable_declarator(variable), name, self.counters[variable])
end

local function open_variable(self, variable)
  local lifetime = self.lifetimes.of[variable]
  if lifetime == "recomputed" and variable.storage == "private" then
    Writer.declaration(self, variable)
  elseif lifetime == "counter" then
    open_counter(self, variable)
  elseif lifetime == "stored" then
    self.places[variable] = add_variable_slot(self, variable)
    if variable.storage == "parameter" then
      self:emit("if (!iris_resume) %s = %s;", self.places[variable], self:name(variable))
    end
  end
end

local function define_resumable(self, fn)
  local parameters, result = self:parameters(fn), fn.type.target
  self.has_result = result.kind ~= "void"
  parameters[#parameters + 1] = self.has_result
      and self:declarator(types.pointer(types.value(result)), "iris_result", fn.at)
    or nil
  parameters[#parameters + 1] = "int iris_resume"
  self:function_head(fn, "IRIS_RESUMABLE", types.int, parameters)
  self:open_body(fn)
  self:emit("int iris_next;")
  self.lifetimes, self.resumptions = Lifetimes.new(fn, fn == self.kernel), 0
  for _, variable in ipairs(fn.variables) do
    open_variable(self, variable)
  end
  self:emit("switch (iris_resume) {")
  for resumption = 1, fn.barriers do
    self:emit("case %d: goto iris_resume_%d;", resumption, resumption)
  end
  self:emit("}")
  self:statement(fn.body)
  self:emit("return 0; }")
  self.lifetimes = nil
end

---@param fn iris.kernel.Function
function Resumable:define(fn)
  if fn.barriers > 0 then
    define_resumable(self, fn)
  else
    Writer.define(self, fn)
  end
end

return Resumable

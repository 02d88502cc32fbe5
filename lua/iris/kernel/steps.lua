-- Builds the steps of src/backend/foreign/step.h. A value is the step that gives it.
local problem = require "iris.kernel.problem"

---@class iris.kernel.Step
---@field operation string
---@field index integer from 0
---@field type? string an element type, or "pointer"; nil for none
---@field a? integer
---@field b? integer
---@field number? number
---@field symbol? string
---@field computed? boolean an integer that takes the library's type when it is passed

local MAX_STEPS, WORKSPACES, LONGEST_SYMBOL = 512, 8, 127

---@class iris.kernel.Steps
---@field list iris.kernel.Step[]
---@field subject string for messages
---@field integer string the type that computed integers are passed as
---@field private workspaces integer
local Steps = {}
Steps.__index = Steps

---@param subject string
---@return iris.kernel.Steps
function Steps.new(subject)
  return setmetatable({ list = {}, subject = subject, integer = "int32", workspaces = 0 }, Steps)
end

---@param format string
---@return any never
function Steps:fail(format, ...)
  return problem.misuse("%s: %s", self.subject, format:format(...))
end

---@param operation string
---@param type? string
---@param fields? table
---@return iris.kernel.Step
function Steps:add(operation, type, fields)
  local step = fields or {}
  if #self.list == MAX_STEPS then
    self:fail("it has more than %d steps", MAX_STEPS)
  elseif #(step.symbol or "") > LONGEST_SYMBOL then
    self:fail("the name %s has more than %d characters", step.symbol, LONGEST_SYMBOL)
  end
  step.operation, step.type, step.index = operation, type, #self.list
  self.list[#self.list + 1] = step
  return step
end

local function is_integer(type)
  return type:find("int") ~= nil and type ~= "pointer"
end

local function is_real(type)
  return type == "float" or type == "double"
end

---@param value iris.kernel.Step
---@param type string
---@return iris.kernel.Step
function Steps:convert(value, type)
  local from = value.type
  if from == type and not value.computed then
    return value
  elseif
    not (
      is_integer(from) and is_integer(type)
      or is_real(type) and (is_real(from) or is_integer(from))
    )
  then
    self:fail("cannot convert %s to %s", from, type)
  end
  return self:add("CONVERT", type, { a = value.index })
end

---The value as a function gets it.
---@param value iris.kernel.Step
---@return iris.kernel.Step
function Steps:settle(value)
  return value.computed and self:convert(value, self.integer) or value
end

---@param number number
---@return iris.kernel.Step
function Steps:whole(number)
  return self:add("CONSTANT", "int64", { number = number, computed = true })
end

---@param operation string
---@param a iris.kernel.Step
---@param b iris.kernel.Step
---@return iris.kernel.Step
function Steps:calculate(operation, a, b)
  if not (is_integer(a.type) and is_integer(b.type)) then
    self:fail("arithmetic takes integers, not %s and %s", a.type, b.type)
  end
  return self:add(operation, "int64", { a = a.index, b = b.index, computed = true })
end

---@param type string
---@param count iris.kernel.Step
---@return iris.kernel.Step
function Steps:workspace(type, count)
  if self.workspaces == WORKSPACES then
    self:fail("it has more than %d workspaces", WORKSPACES)
  end
  local bits = tonumber(type:match("%d+")) or type == "float" and 32 or 64
  local bytes = self:convert(self:calculate("MULTIPLY", count, self:whole(bits / 8)), "uint64")
  self.workspaces = self.workspaces + 1
  return self:add("WORKSPACE", "pointer", { a = bytes.index, b = self.workspaces - 1 })
end

---@param symbol string
---@param arguments iris.kernel.Step[] settled
---@param result? string
---@return iris.kernel.Step
function Steps:call(symbol, arguments, result)
  for _, argument in ipairs(arguments) do
    self:add("ARGUMENT", argument.type, { a = argument.index })
  end
  return self:add("CALL", result, { symbol = symbol, b = #arguments })
end

return Steps

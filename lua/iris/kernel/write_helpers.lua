-- Defines the small functions that built-ins and operations on vectors become, each once. A call
-- evaluates each operand once, which is what makes them simple to get right.
local builtins = require "iris.kernel.builtins"
local tables = require "iris.kernel.tables"

---@class iris.kernel.Writer
local Writer = {}

local function define(self, name, helper, body, at)
  local parameters = tables.map(helper.parameters, function(type, index)
    return self:declarator(type, helper.parameter_names[index], at)
  end)
  if helper.entry and (helper.entry.reads_item or helper.entry.takes_item) then
    table.insert(parameters, 1, self.ITEM_PARAMETER)
  end
  local head =
    self:declarator(helper.result, ("%s(%s)"):format(name, table.concat(parameters, ", ")), at)
  table.insert(self.helpers, ("%s %s { %s }\n"):format(self.target.inline, head, body))
end

local function define_builtin(self, builtin, at)
  if not self.helpers[builtin.name] then
    self.helpers[builtin.name] = builtin.name
    for _, needed in ipairs(builtin.needs or {}) do
      define_builtin(self, needed, at)
    end
    define(self, builtin.name, builtin, builtins.body(builtin, self.target), at)
  end
end

---@param builtin iris.kernel.Builtin
---@param arguments string[]
---@param at iris.kernel.Position
---@return string
function Writer:call_builtin(builtin, arguments, at)
  define_builtin(self, builtin, at)
  if builtin.entry.reads_item or builtin.entry.takes_item then
    table.insert(arguments, 1, "iris_item")
  end
  return ("%s(%s)"):format(builtin.name, table.concat(arguments, ", "))
end

---Calls a function with the given body, whose parameters are named x1, x2 and so on.
---@param node iris.kernel.Expression gives the result's type
---@param parameters iris.kernel.Type[]
---@param arguments string[]
---@param body string
---@return string
function Writer:call_helper(node, parameters, arguments, body)
  local key = { self:declarator(node.type, "", node.at), body }
  local helper = { result = node.type, parameters = parameters, parameter_names = {} }
  for index, type in ipairs(parameters) do
    helper.parameter_names[index], key[#key + 1] = "x" .. index, self:declarator(type, "", node.at)
  end
  local identity = table.concat(key, "\n")
  if not self.helpers[identity] then
    self.helpers[identity] = self:name({ name = "iris_" .. node.kind })
    define(self, self.helpers[identity], helper, body, node.at)
  end
  return ("%s(%s)"):format(self.helpers[identity], table.concat(arguments, ", "))
end

return Writer

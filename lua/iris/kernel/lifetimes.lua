-- Decides how each variable of a function outlasts a barrier on the host, where one thread takes
-- turns at the work-items of a group:
--
--   "recomputed"  it depends on ids and parameters alone, so it is worked out again at each turn
--   "counter"     it counts a loop that all work-items go round together, so they agree on it
--   "stored"      each work-item has its own in the group's memory
--   nil           no barrier is in its scope
--
-- The first two exist for speed: they let the C compiler see that neighbouring work-items touch
-- neighbouring elements.
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

---@class iris.kernel.Lifetimes
---@field of table<iris.kernel.Variable, string>
---@field private shared table<iris.kernel.Variable, boolean> the same for a whole group
local Lifetimes = {}
Lifetimes.__index = Lifetimes

local PURE = tables.set "integer real parentheses cast unary binary shift logical conditional"

local is_steady

local function has_steady_address(node, known, allows_ids)
  if node.kind == "variable" then
    return node.variable.storage == "local" or node.variable.storage == "constant"
  elseif node.kind == "index" then
    return is_steady(node[1], known, allows_ids) and is_steady(node[2], known, allows_ids)
  end
  return node.kind == "parentheses" and has_steady_address(node[1], known, allows_ids)
end

local function is_cheap_builtin(node, allows_ids)
  local entry = node.builtin and node.builtin.entry or {}
  return entry.reads_item and (allows_ids or not entry.varies) or entry.is_arithmetic
end

-- Whether it reads no memory, and no variable but the `known` ones.
function is_steady(node, known, allows_ids)
  if node.type.kind == "array" or node.kind == "address" then
    return has_steady_address(node.kind == "address" and node[1] or node, known, allows_ids)
  elseif node.kind == "variable" then
    return known(node.variable) or node.variable.storage == "constant"
  elseif not (PURE[node.kind] or is_cheap_builtin(node, allows_ids)) then
    return false
  end
  for _, operand in ipairs(node) do
    if not is_steady(operand, known, allows_ids) then
      return false
    end
  end
  return true
end

---Whether evaluating it again, after a barrier, gives the same value.
---@param node iris.kernel.Expression
---@return boolean
function Lifetimes:can_recompute(node)
  return is_steady(node, function(variable)
    return self.of[variable] == "recomputed"
  end, true)
end

---@private
function Lifetimes:is_shared(node, counter)
  return is_steady(node, function(variable)
    return self.shared[variable] or variable == counter
  end, false)
end

-- How many parts of a loop's step change `variable` in the same way for all work-items.
---@private
function Lifetimes:shared_steps(step, variable)
  if step.kind == "comma" then
    return self:shared_steps(step[1], variable) + self:shared_steps(step[2], variable)
  end
  local writes = step.kind == "prefix"
    or step.kind == "postfix"
    or step.kind == "assignment" and self:is_shared(step[2], variable)
  return writes and step[1].variable == variable and 1 or 0
end

---@private
function Lifetimes:classify(variable)
  local initializer, step = variable.initializer, variable.loop and variable.loop.step
  local is_plain = types.is_scalar(variable.type)
    and not (variable.addressed or variable.type.volatile)
  if
    is_plain
    and variable.writes == 0
    and (variable.storage == "parameter" or initializer and self:can_recompute(initializer))
  then
    return "recomputed"
  elseif not variable.spans_barrier then
    return nil
  end
  local counts = is_plain
    and step
    and initializer
    and self:is_shared(initializer)
    and self:shared_steps(step, variable) == variable.writes
  return counts and "counter" or "stored"
end

---@param fn iris.kernel.Function
---@param is_kernel boolean whether its arguments are the same for all work-items
---@return iris.kernel.Lifetimes
function Lifetimes.new(fn, is_kernel)
  local self = setmetatable({ of = {}, shared = {} }, Lifetimes)
  for _, variable in ipairs(fn.variables) do
    if variable.storage == "private" or variable.storage == "parameter" then
      self.of[variable] = self:classify(variable)
    end
    if self.of[variable] == "recomputed" then
      self.shared[variable] = variable.storage == "parameter" and is_kernel
        or variable.initializer and self:is_shared(variable.initializer)
    end
  end
  return self
end

return Lifetimes

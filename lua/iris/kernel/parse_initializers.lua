-- Parses initializers. Designators and omitted braces are resolved and every scalar is converted,
-- which leaves a form that C and C++ read alike.
local integer = require "iris.kernel.integer"
local nodes = require "iris.kernel.nodes"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"
local vectors = require "iris.kernel.vectors"

---@class iris.kernel.Parser
local Parser = {}

-- An aggregate that is being filled: `parts` by position from 1, each an expression or a filling.
---@class iris.kernel.Filling
---@field type iris.kernel.Type
---@field at iris.kernel.Token
---@field parts table<integer, table>
---@field last integer the highest position given
---@field position integer the next to fill

local MAX_DESIGNATED_INDEX = 2 ^ 20

local function is_aggregate(type)
  return type.kind == "array" or type.kind == "record"
end

local function new_filling(type, at)
  return { type = type, at = at, parts = {}, last = 0, position = 1 }
end

local function is_union(type)
  return type.record and type.record.keyword == "union"
end

---@return any type nil when the aggregate is full
local function next_type(filling)
  local type, position = filling.type, filling.position
  if type.kind == "array" then
    return position <= (type.length or math.huge) and type.target or nil
  end
  local member = types.members(type, filling.at)[position]
  return member and member.type
end

local function put(filling, part)
  if is_union(filling.type) then
    filling.parts, filling.last = { [filling.position] = part }, filling.position
    filling.position = math.huge
  else
    filling.parts[filling.position] = part
    filling.last = math.max(filling.last, filling.position)
    filling.position = filling.position + 1
  end
end

-- Pushes the aggregate at the next position, to which later values go without braces of their own.
local function descend(stack)
  local outer = stack[#stack]
  local type, inner = next_type(outer), outer.parts[outer.position]
  if not is_aggregate(type) then
    problem.mistake(outer.at, "%s has no parts to designate", types.describe(type))
  end
  inner = inner and inner.parts and inner or new_filling(type, outer.at)
  inner.position = 1
  put(outer, inner)
  stack[#stack + 1] = inner
end

local function designate(self, filling)
  local at, type = self:take(), filling.type
  if at.text == "." then
    local name = self:expect_name().text
    filling.position = type.record and types.members(type, at) and type.record.by_name[name]
      or problem.mistake(at, "%s has no member %s", types.describe(type), name)
    return
  end
  local index = self:constant_number()
  if type.kind ~= "array" or index < 0 or index >= (type.length or math.huge) then
    problem.mistake(at, "%s has no element %.0f", types.describe(type), index)
  elseif index >= MAX_DESIGNATED_INDEX or self:peek().text == "..." then
    problem.unsupported(at, "a designator for a range, or past %d,", MAX_DESIGNATED_INDEX)
  end
  filling.position = index + 1
  self:expect("]")
end

local function at_designator(self)
  return self:peek().text == "." or self:peek().text == "["
end

-- Returns the stack, with the aggregate that takes the next value on top.
local function seek(self, stack)
  if at_designator(self) then
    stack = { stack[1] }
    designate(self, stack[1])
    while at_designator(self) do
      descend(stack)
      designate(self, stack[#stack])
    end
    self:expect("=")
  end
  while not next_type(stack[#stack]) do
    stack[#stack] = stack[2] and nil
    if not stack[1] then
      problem.mistake(self:peek(), "there are too many initializers")
    end
  end
  return stack
end

local function takes_string(type, node)
  return node.kind == "string" and type.kind == "array" and type.target.size == 1
end

local function characters(type, node)
  local filling = new_filling(type, node.at)
  for index = 1, math.min(node.type.length, type.length or math.huge) do
    local value = integer.from(node.bytes[index] or 0)
    put(
      filling,
      nodes.cast(nodes.make("integer", node.at, types.int, { value = value }), type.target)
    )
  end
  return filling
end

local function place(stack, node)
  local type = next_type(stack[#stack])
  while
    is_aggregate(type)
    and not (takes_string(type, node) or type.record and type.record == node.type.record)
  do
    descend(stack)
    type = next_type(stack[#stack]) or problem.unsupported(node.at, "an empty struct")
  end
  put(stack[#stack], takes_string(type, node) and characters(type, node) or nodes.cast(node, type))
end

-- The rest of a vector in braces. Unlike an array it needs all its components, unless it is zero.
local function components(self, type, at)
  local parts = {}
  while self:peek().text ~= "}" do
    parts[#parts + 1] = self:assignment()
    if not self:accept(",") then
      break
    end
  end
  self:expect("}")
  parts[1] = parts[1] or nodes.make("integer", at, types.int, { value = integer.from(0) })
  if
    not (parts[2] or parts[1].type.width or parts[1].value and integer.is_zero(parts[1].value))
  then
    problem.mistake(at, "%s needs %d components, not 1", type.name, type.width)
  end
  return vectors.literal(at, type, parts)
end

local function braced(self, type)
  local at = self:expect("{")
  if type.width then
    return components(self, type, at)
  end
  -- A scalar in braces is read as an array of one.
  local whole = is_aggregate(type) and type or { kind = "array", target = type, length = 1 }
  local stack = { new_filling(whole, at) }
  while self:peek().text ~= "}" do
    stack = seek(self, stack)
    if self:peek().text == "{" then
      put(stack[#stack], self:nested(braced, next_type(stack[#stack])))
    else
      local node = self:assignment()
      if stack[1].last == 0 and takes_string(whole, node) then
        stack = { characters(whole, node) }
      else
        place(stack, node)
      end
    end
    if not self:accept(",") then
      break
    end
  end
  self:expect("}")
  return whole == type and stack[1] or stack[1].parts[1] or self:expected("a value")
end

-- A "list" has a node for each position up to the last given; for a union, only for that one.
local function to_node(part)
  if not part.parts then
    return part
  end
  local type, list = part.type, {}
  if is_union(type) and part.last > 1 then
    list = { to_node(part.parts[part.last]), text = type.record.members[part.last].name }
  else
    for position = 1, part.last do
      part.position = position
      local given = part.parts[position]
      list[position] = given and to_node(given) or nodes.make("list", part.at, next_type(part), {})
    end
  end
  if type.kind == "array" and not type.length then
    type = tables.merge(type, { length = math.max(part.last, 1) })
  end
  return nodes.make("list", part.at, type, list)
end

---@param type iris.kernel.Type
---@return iris.kernel.Expression
---@return iris.kernel.Type completed with an array's length
function Parser:initializer(type)
  local node
  if self:peek().text == "{" then
    node = to_node(self:nested(braced, type))
  else
    node = self:assignment()
    node = takes_string(type, node) and to_node(characters(type, node)) or nodes.convert(node, type)
  end
  return node, type.kind == "array" and node.type or type
end

return Parser

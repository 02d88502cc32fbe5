-- Builds the expressions that have a vector among their operands. It adds these kinds of node:
--
--   vector     a literal made of its operands, or one scalar in every component
--   component  vector[index], which is an object if the vector is
--   swizzle    several `lanes` of a vector
--   lanewise   an `operator` on each component. Every operand is a vector of the same width
--   update     an assignment to `lanes` of a vector, perhaps with an `operator`
local constant = require "iris.kernel.constant"
local integer = require "iris.kernel.integer"
local nodes = require "iris.kernel.nodes"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

local vectors = {}

local function integer_node(at, number)
  return nodes.make("integer", at, types.int, { value = integer.from(number) })
end

local function sequence(first, count, stride)
  local lanes = {}
  for index = 1, count do
    lanes[index] = first + (index - 1) * stride
  end
  return lanes
end

---@param at iris.kernel.Token
---@param type iris.kernel.Type
---@param parts iris.kernel.Expression[]
---@return iris.kernel.Expression
function vectors.literal(at, type, parts)
  local count = 0
  for index, part in ipairs(parts) do
    local width = part.type.width
    parts[index] = nodes.cast(part, types.vector(type.component, width))
    count = count + (width or 1)
  end
  if count ~= type.width and count ~= 1 then
    problem.mistake(at, "%s needs %d components, not %d", type.name, type.width, count)
  end
  return nodes.make("vector", at, types.value(type), parts)
end

local function spelled_lanes(name)
  local digits = name:match("^[sS](%x+)$")
  local alphabet = digits and "0123456789abcdef"
    or name:find("^[xyzw]+$") and "xyzw"
    or name:find("^[rgba]+$") and "rgba"
  local lanes = {}
  for letter in (alphabet and (digits or name):lower() or ""):gmatch(".") do
    lanes[#lanes + 1] = alphabet:find(letter) - 1
  end
  return lanes
end

-- The halves of a 3-vector are those of a 4-vector.
local function lanes_of(at, type, name)
  local half = math.floor(types.room(type.width) / 2)
  local halves = { lo = { 0, 1 }, hi = { half, 1 }, even = { 0, 2 }, odd = { 1, 2 } }
  if halves[name] then
    return sequence(halves[name][1], half, halves[name][2])
  end
  local lanes, highest = spelled_lanes(name), 0
  for _, lane in ipairs(lanes) do
    highest = math.max(highest, lane)
  end
  if highest >= type.width or not types.vector(type.component, #lanes) then
    problem.mistake(at, "%s has no component .%s", type.name, name)
  end
  return lanes
end

local function component(at, vector, index)
  local whole = vector.type
  local inherited = { const = whole.const or nil, volatile = whole.volatile, space = whole.space }
  return nodes.make("component", at, types.qualify(whole.component, inherited), { vector, index })
end

-- The vector that a swizzle reads and its lanes. Any other vector is all of itself.
local function selection(node)
  local inner = nodes.unwrap(node)
  if inner.kind == "swizzle" then
    return inner[1], inner.lanes
  end
  return node, sequence(0, node.type.width, 1)
end

---@param at iris.kernel.Token ->
---@param pointer iris.kernel.Expression
---@return iris.kernel.Expression
function vectors.pointed_at(at, pointer)
  return nodes.make("dereference", at, pointer.type.target, { pointer, operator = "*" })
end

---@param at iris.kernel.Token
---@param operand iris.kernel.Expression
---@param name string
---@return iris.kernel.Expression
function vectors.member(at, operand, name)
  local vector, outer = selection(operand)
  local lanes = tables.map(lanes_of(at, operand.type, name), function(lane)
    return outer[lane + 1] or vector == operand and lane or -1
  end)
  if #lanes == 1 then
    return component(at, vector, integer_node(at, math.max(lanes[1], 0)))
  end
  local type = types.vector(operand.type.component, #lanes)
  return nodes.make("swizzle", at, type, { vector, lanes = lanes })
end

---@param at iris.kernel.Token
---@param vector iris.kernel.Expression
---@param index iris.kernel.Expression
---@return iris.kernel.Expression
function vectors.index(at, vector, index)
  return index.type.kind == "integer" and component(at, vector, index)
    or nodes.reject(at, vector, index)
end

-- OpenCL C refuses a scalar of a higher rank than the components. Older compilers did not, so a
-- constant is let through where its meaning is plain, as in `v * 0.5` or `bytes + 1`.
local function can_widen(node, target)
  local type = types.value(node.type)
  if type.kind ~= target.kind then
    return type.kind == "integer"
  elseif
    type.size < target.size or type.size == target.size and (type.signed or not target.signed)
  then
    return true
  end
  local literal, value = nodes.unwrap(node), constant.fold(node)
  literal = literal.kind == "unary" and nodes.unwrap(literal[1]) or literal
  return literal.kind == "real"
    or value ~= nil
      and integer.tonumber(constant.convert(value, target)) == integer.tonumber(value)
end

local function widen(node, type)
  return node.type.width and node or vectors.literal(node.at, type, { node })
end

-- Brings two operands to the type of the one that is a vector.
local function balance(at, left, right)
  local type = types.value(left.type.width and left.type or right.type)
  for _, operand in ipairs({ left, right }) do
    if operand.type.name ~= type.name and not can_widen(operand, type.component) then
      nodes.reject(at, left, right)
    end
  end
  return widen(left, type), widen(right, type)
end

local function is_integral(type)
  return (type.component or type).kind == "integer"
end

local function operands_for(at, operator, left, right)
  if nodes.INTEGERS_ONLY[operator] and not (is_integral(left.type) and is_integral(right.type)) then
    nodes.reject(at, left, right)
  elseif operator ~= "<<" and operator ~= ">>" then
    return balance(at, left, right)
  elseif left.type.width ~= (right.type.width or left.type.width) then
    nodes.reject(at, left, right)
  end
  return left, widen(right, left.type)
end

---@param at iris.kernel.Token the operator
---@param left iris.kernel.Expression
---@param right iris.kernel.Expression
---@return iris.kernel.Expression
function vectors.binary(at, left, right)
  local operator = at.text
  left, right = operands_for(at, operator, left, right)
  local is_test = nodes.COMPARISONS[operator] or operator == "&&" or operator == "||"
  local type = is_test and types.mask(left.type) or types.value(left.type)
  return nodes.make("lanewise", at, type, { left, right, operator = operator })
end

local function update(at, left, right, operator)
  local vector, lanes = selection(left)
  nodes.note_write(vector, at)
  local written = {}
  for _, lane in ipairs(lanes) do
    if written[lane] then
      problem.mistake(at, "'%s' changes a component twice", at.text)
    end
    written[lane] = true
  end
  return nodes.make("update", at, right.type.width and types.value(left.type), {
    vector,
    right,
    lanes = lanes,
    operator = operator,
  })
end

---@param at iris.kernel.Token the operator
---@param left iris.kernel.Expression a vector
---@param right iris.kernel.Expression
---@return iris.kernel.Expression
function vectors.assignment(at, left, right)
  local operator = at.text:sub(1, -2)
  if operator ~= "" then
    return update(at, left, select(2, operands_for(at, operator, left, right)), operator)
  elseif nodes.unwrap(left).kind == "swizzle" or left.type.volatile then
    return update(at, left, nodes.convert(right, left.type))
  end
  return nodes.assignment(at, left, right)
end

---@param at iris.kernel.Token ++ or --
---@param operand iris.kernel.Expression
---@param kind "prefix"|"postfix"
---@return iris.kernel.Expression
function vectors.step(at, operand, kind)
  local node = update(at, operand, widen(integer_node(at, 1), operand.type), at.text:sub(2))
  node.yields_old = kind == "postfix"
  return node
end

---@param at iris.kernel.Token the operator
---@param operand iris.kernel.Expression
---@return iris.kernel.Expression
function vectors.unary(at, operand)
  local operator = at.text
  if operator == "&" or operator == "*" then
    return nodes.unary(at, operand)
  elseif operator == "++" or operator == "--" then
    return vectors.step(at, operand, "prefix")
  elseif operator == "~" and not is_integral(operand.type) then
    nodes.reject(at, operand)
  end
  local type = operator == "!" and types.mask(operand.type) or types.value(operand.type)
  return nodes.make("lanewise", at, type, { operand, operator = "unary" .. operator })
end

-- Two scalars under a vector condition are balanced without C's promotion to int.
local function widen_both(at, yes, no, width)
  local a, b = types.value(yes.type), types.value(no.type)
  if not (types.is_arithmetic(a) and types.is_arithmetic(b)) then
    nodes.reject(at, yes, no)
  end
  local common = types.common(a, b)
  if math.max(a.size, b.size) < 4 then
    common = (a.size > b.size or a.size == b.size and b.signed) and a or b
  end
  local type = types.vector(common, width) or nodes.reject(at, yes, no)
  return widen(yes, type), widen(no, type)
end

---@param at iris.kernel.Token
---@param condition iris.kernel.Expression
---@param yes iris.kernel.Expression
---@param no iris.kernel.Expression
---@return iris.kernel.Expression
function vectors.conditional(at, condition, yes, no)
  local test = condition.type
  if yes.type.width or no.type.width then
    yes, no = balance(at, yes, no)
  else
    yes, no = widen_both(at, yes, no, test.width)
  end
  if not test.width then
    return nodes.make("conditional", at, types.value(yes.type), { nodes.test(condition), yes, no })
  elseif not is_integral(test) or types.mask(test) ~= types.mask(yes.type) then
    nodes.reject(at, condition, yes)
  end
  return nodes.make("lanewise", at, types.value(yes.type), { condition, yes, no, operator = "?" })
end

return vectors

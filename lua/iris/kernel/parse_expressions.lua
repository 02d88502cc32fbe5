-- Parses expressions into typed nodes.
local constant = require "iris.kernel.constant"
local integer = require "iris.kernel.integer"
local nodes = require "iris.kernel.nodes"
local overloads = require "iris.kernel.overloads"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"
local vectors = require "iris.kernel.vectors"

---@class iris.kernel.Parser
local Parser = {}

local PRECEDENCE = {}
for level, operators in ipairs({
  "||",
  "&&",
  "|",
  "^",
  "&",
  "== !=",
  "< > <= >=",
  "<< >>",
  "+ -",
  "* / %",
}) do
  for operator in operators:gmatch("%S+") do
    PRECEDENCE[operator] = level
  end
end
local ASSIGNMENTS = tables.set "= += -= *= /= %= &= |= ^= <<= >>="
local PREFIXES = tables.set "+ - ! ~ * & ++ --"
local EXTENSIONS = tables.set "asm typeof pipe generic"
local NAMED_CONSTANTS =
  { ["false"] = 0, ["true"] = 1, CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE = 2 }

-- The module whose rules apply to an operator with these operands.
local function rules(first, second, third)
  local has_vector = first.type.width or second and second.type.width or third and third.type.width
  return has_vector and vectors or nodes
end

local function integer_node(at, type, value)
  return nodes.make("integer", at, type, { value = value })
end

---Raises the problem with a name that does not mean what its place needs.
---@param token iris.kernel.Token
function Parser:reject_name(token)
  local name = token.text
  local symbol = self:lookup(name)
  if symbol and symbol.problem then
    error(symbol.problem)
  elseif symbol then
    problem.mistake(token, "%s cannot be used here", name)
  elseif EXTENSIONS[name] or name:find("^_[_%u]") or name:find("^CLK_") or name:find("^FP_") then
    problem.unsupported(token, "%s", name)
  end
  problem.mistake(token, "%s is not declared", name)
end

local function arguments(self)
  local list = {}
  self:expect("(")
  while not self:accept(")") do
    if list[1] then
      self:expect(",")
    end
    list[#list + 1] = self:assignment()
  end
  return list
end

local function convert_arguments(name, call, parameter_types)
  if #call ~= #parameter_types then
    problem.mistake(name, "%s takes %d arguments, not %d", name.text, #parameter_types, #call)
  end
  for index, type in ipairs(parameter_types) do
    call[index] = nodes.convert(call[index], type)
  end
end

local function helper_call(self, name, callee)
  local call = arguments(self)
  self:define(callee, name)
  convert_arguments(
    name,
    call,
    tables.map(callee.parameters, function(parameter)
      return parameter.type
    end)
  )
  call.callee, call.waits = callee, callee.barriers > 0
  self:count_barriers(callee.barriers)
  return nodes.make("call", name, types.value(callee.type.target), call)
end

-- A barrier has no use for its arguments, but what they do must still be done.
local function barrier(self, name, call)
  local node = nodes.make("barrier", name, types.void, { builtin = call.builtin, waits = true })
  self:count_barriers(1)
  for _, argument in ipairs(call) do
    if argument.acts then
      local both = { node, nodes.cast(argument, types.void), operator = "," }
      node =
        nodes.make("parentheses", name, types.void, { nodes.make("comma", name, types.void, both) })
    end
  end
  return node
end

local function builtin_call(self, name)
  if not overloads.exists(name.text) then
    problem.unsupported(name, "the function %s", name.text)
  end
  local call = arguments(self)
  local builtin = overloads.select(name, call)
  convert_arguments(name, call, builtin.parameters)
  call.builtin = builtin
  return builtin.entry.is_barrier and barrier(self, name, call)
    or nodes.make("builtin", name, builtin.result, call)
end

local function printf_call(self, name)
  local call = arguments(self)
  call[1] = call[1] and nodes.unwrap(call[1])
  if not call[1] or call[1].kind ~= "string" then
    problem.unsupported(name, "printf with a format that is not a literal")
  end
  return nodes.make("printf", name, types.int, call)
end

-- In #if, a name that is not a macro is 0. So is a call of one, such as __has_feature(x).
local function name_in_condition(self, name)
  if self:peek().text == "(" then
    self:skip()
  end
  return integer_node(name, types.long, integer.from(name.text == "true" and 1 or 0))
end

local function string_node(at, text, bytes)
  local element = types.qualify(types.char, { const = true })
  local type = { kind = "array", target = element, length = #bytes + 1 }
  return nodes.make("string", at, type, { text = text, bytes = bytes })
end

local function named(self, name)
  local symbol, text = self:lookup(name.text), name.text
  local kind = symbol and symbol.kind or "unknown"
  if kind == "variable" then
    return nodes.make("variable", name, symbol.type, { variable = symbol })
  elseif kind == "enumerator" then
    return integer_node(name, types.int, symbol.value)
  elseif kind == "function" and self:peek().text == "(" then
    return helper_call(self, name, symbol)
  elseif kind == "unknown" and self:peek().text == "(" then
    return (text == "printf" and printf_call or builtin_call)(self, name)
  elseif NAMED_CONSTANTS[text] then
    return integer_node(name, types.int, integer.from(NAMED_CONSTANTS[text]))
  elseif text == "__func__" and self.current then
    return string_node(name, '"' .. self.current.name .. '"', { self.current.name:byte(1, -1) })
  end
  self:reject_name(name)
end

local function number(self, token)
  local type, value = constant.number(token)
  if not value then
    return nodes.make("real", token, type, { text = token.text })
  elseif self.in_condition then
    type = (token.text:find("[uU]") or value.high >= 2 ^ 31) and types.ulong or types.long
  end
  return integer_node(token, type, value)
end

local function character(token)
  local bytes = constant.bytes(token)
  if #bytes ~= 1 then
    problem.unsupported(token, "the character constant %s", token.text)
  end
  return integer_node(token, types.int, constant.convert(integer.from(bytes[1]), types.char))
end

local function string_literal(self)
  local at, texts, bytes = self:peek(), {}, {}
  while self:peek().kind == "string" do
    texts[#texts + 1] = self:peek().text
    for _, byte in ipairs(constant.bytes(self:take())) do
      bytes[#bytes + 1] = byte
    end
  end
  return string_node(at, table.concat(texts, " "), bytes)
end

local function primary(self)
  local token = self:peek()
  if token.kind == "name" then
    return (self.in_condition and name_in_condition or named)(self, self:take())
  elseif token.kind == "number" then
    return number(self, self:take())
  elseif token.kind == "character" then
    return character(self:take())
  elseif token.kind == "string" then
    return string_literal(self)
  elseif not self:accept("(") then
    self:expected("an expression")
  elseif self:peek().text == "{" then
    problem.unsupported(token, "a statement inside an expression")
  end
  local inner = self:expression()
  self:expect(")")
  return nodes.make("parentheses", token, inner.type, { inner })
end

local function postfix(self, node)
  while true do
    local text = self:peek().text
    if text == "[" then
      node = rules(node).index(self:take(), node, self:expression())
      self:expect("]")
    elseif text == "." or text == "->" then
      node = text == "->"
          and (node.type.target or {}).width
          and vectors.pointed_at(self:peek(), node)
        or node
      node = rules(node).member(self:take(), node, self:expect_name().text)
    elseif text == "++" or text == "--" then
      node = rules(node).step(self:take(), node, "postfix")
    else
      return node
    end
  end
end

local function parenthesized_type(self)
  if self.in_condition or self:peek().text ~= "(" or not self:starts_type(1) then
    return nil
  end
  local at = self:take()
  local type = self:declarator(self:specifiers()).type
  types.refuse_opaque(type.stored_as or type, at)
  self:expect(")")
  return type
end

local function compound_literal(self, type)
  local at = self:peek()
  if type.width then
    return postfix(self, (self:initializer(type)))
  elseif not type.record then
    problem.unsupported(at, "a compound literal that is not a struct, a union or a vector")
  end
  return postfix(self, nodes.make("compound", at, type, { (self:initializer(type)) }))
end

-- Operators that give a number about a type.
local MEASURES = {
  sizeof = function(type, at)
    return types.ulong, (types.measure(type, at))
  end,
  __alignof__ = function(type, at)
    return types.ulong, select(2, types.measure(type, at))
  end,
  vec_step = function(type)
    return types.int, types.room((type.stored_as or type).width or 1)
  end,
}
MEASURES.__alignof, MEASURES._Alignof = MEASURES.__alignof__, MEASURES.__alignof__

local function unary(self)
  local token = self:peek()
  if PREFIXES[token.text] then
    local operator, operand = self:take(), self:nested(unary)
    return rules(operand).unary(operator, operand)
  elseif MEASURES[token.text] and not self.in_condition then
    local measure = MEASURES[self:take().text]
    local type, value = measure(parenthesized_type(self) or self:nested(unary).type, token)
    return integer_node(token, type, integer.from(value))
  end
  local type = parenthesized_type(self)
  if not type then
    return postfix(self, primary(self))
  elseif self:peek().text == "{" then
    return compound_literal(self, type)
  elseif type.width and self:peek().text == "(" and not self:starts_type(1) then
    return postfix(self, vectors.literal(token, type, arguments(self)))
  end
  return nodes.cast(self:nested(unary), type)
end

local function binary(self, lowest)
  local node = unary(self)
  while (PRECEDENCE[self:peek().text] or 0) >= lowest do
    local operator = self:take()
    local right = binary(self, PRECEDENCE[operator.text] + 1)
    node = rules(node, right).binary(operator, node, right)
  end
  return node
end

local function conditional(self)
  local node = binary(self, 1)
  local at = self:accept("?")
  if not at then
    return node
  end
  local yes = self:expression()
  self:expect(":")
  local no = self:conditional()
  return rules(node, yes, no).conditional(at, node, yes, no)
end

---@return iris.kernel.Expression
function Parser:conditional()
  return self:nested(conditional)
end

---@return iris.kernel.Expression
function Parser:assignment()
  local node = self:conditional()
  if ASSIGNMENTS[self:peek().text] then
    return rules(node).assignment(self:take(), node, self:nested(self.assignment))
  end
  return node
end

---@return iris.kernel.Expression
function Parser:expression()
  local node = self:assignment()
  while self:peek().text == "," do
    node = nodes.binary(self:take(), node, self:assignment())
  end
  return node
end

---Takes all the tokens for the expression of an #if.
---@return iris.kernel.Expression
function Parser:condition()
  self.in_condition = true
  local node = self:conditional()
  return self:peek().kind == "end" and node or self:expected("an operator")
end

return Parser

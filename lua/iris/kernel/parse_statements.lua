-- Parses variables, statements and the bodies of functions.
local constant = require "iris.kernel.constant"
local limits = require "iris.kernel.limits"
local nodes = require "iris.kernel.nodes"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

---@class iris.kernel.Parser
local Parser = {}

---@class iris.kernel.Variable: iris.kernel.Declarator
---@field kind "variable"
---@field storage "private"|"parameter"|"local"|"constant"
---@field initializer? iris.kernel.Expression
---@field writes integer assignments to it as a whole, its initializer aside
---@field addressed? boolean
---@field barriers_before integer
---@field spans_barrier? boolean it is in scope at a barrier
---@field loop? iris.kernel.Statement the `for` that declares it

---A block's statements are in the array part.
---@class iris.kernel.Statement
---@field [integer] iris.kernel.Statement
---@field kind string
---@field at iris.kernel.Token
---@field expression? iris.kernel.Expression also the condition of a branch or a loop
---@field step? iris.kernel.Expression
---@field body? iris.kernel.Statement
---@field otherwise? iris.kernel.Statement
---@field variable? iris.kernel.Variable
---@field label? string

---@param count integer
function Parser:count_barriers(count)
  if self.current then
    self.current.barriers = self.current.barriers + math.min(count, limits.barriers + 1)
  end
end

local function new_variable(self, declared, storage)
  local variable = tables.merge(declared, { kind = "variable", storage = storage, writes = 0 })
  if self.current then
    variable.barriers_before = self.current.barriers
    table.insert(self.current.variables, variable)
  end
  self.scope.symbols[declared.name or ""] = variable
  return variable
end

local function storage_of(self, specifiers, declared)
  local element = types.innermost(declared.type)
  if element.space == "local" and self.current then
    return "local"
  elseif
    self.current and not (specifiers.static or specifiers.extern or element.space == "constant")
  then
    return "private"
  elseif not element.const or self.current and specifiers.extern then
    problem.unsupported(declared.at, "the global variable %s", declared.name)
  end
  return "constant"
end

---Declares a variable, and reads its initializer if it has one.
---@param specifiers iris.kernel.Specifiers
---@param declared iris.kernel.Declarator
---@return iris.kernel.Variable
function Parser:variable(specifiers, declared)
  local variable = new_variable(self, declared, storage_of(self, specifiers, declared))
  types.refuse_opaque(variable.type, declared.at)
  if self:accept("=") then
    variable.initializer, variable.type = self:initializer(variable.type)
    constant.fold(variable.initializer) -- now, so that a chain of constants needs no recursion
  end
  if variable.storage == "local" and variable.initializer then
    problem.mistake(declared.at, "the __local variable %s cannot be initialized", declared.name)
  end
  types.measure(variable.type, declared.at)
  return variable
end

local function declaration(self, block, loop)
  self:declaration(function(specifiers, declared)
    if declared.type.kind ~= "function" then
      local variable = self:variable(specifiers, declared)
      variable.loop = loop
      block[#block + 1] = { kind = "declaration", at = declared.at, variable = variable }
    end
  end)
end

local function close_block(self)
  for _, symbol in pairs(self.scope.symbols) do
    if symbol.kind == "variable" then
      symbol.spans_barrier = self.current.barriers > symbol.barriers_before
    end
  end
  self:close_scope()
end

local function expression_before(self, terminator)
  local expression = self:peek().text ~= terminator and self:expression() or nil
  self:expect(terminator)
  return expression
end

local function condition(self)
  self:expect("(")
  local expression = nodes.test(self:expression())
  self:expect(")")
  return expression
end

local function expression_statement(self)
  return { kind = "expression", at = self:peek(), expression = expression_before(self, ";") }
end

local statement

-- The body of a branch or a loop, as a block. Labels count as statements, so it may have several.
local function body_of(self)
  local block = { kind = "block", at = self:peek() }
  repeat
    block[#block + 1] = statement(self)
  until block[#block].kind ~= "label" and block[#block].kind ~= "case"
  return block[1].kind == "block" and block[1] or block
end

-- Each starts after its keyword, and may leave the kind and the position to its caller.
local keywords = {}

keywords["{"] = function(self)
  local block = { kind = "block" }
  self:open_scope()
  while not self:accept("}") do
    local start = self.position
    self:attributes({})
    if self:starts_type() and self:peek(1).text ~= ":" then
      self.position = start -- the attributes are the declaration's
      declaration(self, block)
    else
      block[#block + 1] = statement(self)
    end
  end
  close_block(self)
  return block
end

keywords["if"] = function(self)
  local expression = condition(self)
  local body = body_of(self)
  return { expression = expression, body = body, otherwise = self:accept("else") and body_of(self) }
end

keywords["while"] = function(self)
  local expression = condition(self)
  return { kind = "loop", expression = expression, body = body_of(self) }
end

keywords["do"] = function(self)
  local body = body_of(self)
  self:expect("while")
  local expression = condition(self)
  self:expect(";")
  return { expression = expression, body = body }
end

-- A block of the first clause and the loop.
keywords["for"] = function(self)
  local block = { kind = "block" }
  local loop = { kind = "loop", at = self:peek(-1) }
  self:open_scope()
  self:expect("(")
  if self:starts_type() then
    declaration(self, block, loop)
  else
    block[1] = expression_statement(self)
  end
  local test = expression_before(self, ";")
  loop.expression = test and nodes.test(test)
  loop.step = expression_before(self, ")")
  loop.body = body_of(self)
  close_block(self)
  block[#block + 1] = loop
  return block
end

function keywords.switch(self)
  local expression = condition(self)
  local outer = self.switch_type
  self.switch_type = expression.type.kind == "integer" and types.promote(expression.type)
    or problem.mistake(expression.at, "switch needs an integer")
  local body = body_of(self)
  self.switch_type = outer
  return { expression = expression, body = body }
end

function keywords.case(self)
  local at = self:peek(-1)
  local type = self.switch_type or problem.mistake(at, "case is outside a switch")
  local expression = nodes.cast(self:conditional(), type)
  constant.require(expression)
  if self:peek().text == "..." then
    problem.unsupported(at, "a range of cases")
  end
  self:expect(":")
  return { expression = expression }
end

function keywords.default(self)
  self:expect(":")
  return { kind = "case" }
end

keywords["goto"] = function(self)
  local label = self:expect_name().text
  self:expect(";")
  return { label = label }
end

keywords["break"] = function(self)
  self:expect(";")
  return {}
end
keywords.continue = keywords["break"]

keywords["return"] = function(self)
  local expression = expression_before(self, ";")
  return { expression = expression and nodes.convert(expression, self.current.type.target) }
end

local function any_statement(self)
  self:attributes({})
  local token = self:peek()
  if keywords[token.text] then
    local node = keywords[self:take().text](self)
    node.kind, node.at = node.kind or token.text, token
    return node
  elseif token.kind == "name" and self:peek(1).text == ":" then
    self.position = self.position + 2
    return { kind = "label", at = token, label = token.text }
  end
  return expression_statement(self)
end

function statement(self)
  local node = self:nested(any_statement)
  self.current.jumps = self.current.jumps or node.kind == "label" or node.kind == "case"
  return node
end

local function function_body(self, fn)
  self:open_scope()
  fn.parameters = tables.map(fn.type.parameters, function(declared)
    types.refuse_opaque(declared.type, declared.at)
    types.measure(declared.type, declared.at)
    return new_variable(self, declared, "parameter")
  end)
  local body = body_of(self)
  close_block(self)
  return body
end

---Parses a function's body, unless that is done. Functions that no kernel calls are never parsed,
---so what they use does not matter.
---@param fn iris.kernel.Function
---@param at iris.kernel.Token where it is needed
function Parser:define(fn, at)
  if fn.body then
    return
  elseif fn.variables then
    problem.unsupported(at, "the recursion of %s", fn.name)
  end
  problem.check_attributes(fn.attributes)
  if not fn.first then
    problem.unsupported(at, "the function %s, which has no body,", fn.name)
  elseif fn.overloaded or fn.type.variadic then
    local sort = fn.overloaded and "overloaded" or "variadic"
    problem.unsupported(at, "the %s function %s", sort, fn.name)
  end
  fn.variables, fn.barriers = {}, 0
  local inner = tables.merge(self, { position = fn.first, scope = self.file_scope, current = fn })
  inner.switch_type = nil
  fn.body = function_body(setmetatable(inner, getmetatable(self)), fn)
  table.insert(self.defined, fn)
end

return Parser

-- The parser's position in the tokens, and the names in scope there.
local limits = require "iris.kernel.limits"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"

---@class iris.kernel.Parser
local Cursor = {}

local CLOSERS = { ["("] = ")", ["["] = "]", ["{"] = "}" }
local IS_CLOSER = tables.set ") ] }"

---@param ahead? integer
---@return iris.kernel.Token
function Cursor:peek(ahead)
  return self.tokens[self.position + (ahead or 0)] or self.last
end

---@return iris.kernel.Token
function Cursor:take()
  self.position = self.position + 1
  return self:peek(-1)
end

---@param text string
---@return iris.kernel.Token?
function Cursor:accept(text)
  return self:peek().text == text and self:take() or nil
end

---@param wanted string
---@return any never
function Cursor:expected(wanted)
  local token = self:peek()
  local found = token.kind == "end" and "the end" or "'" .. token.text .. "'"
  return problem.mistake(token, "expected %s before %s", wanted, found)
end

---@param text string
---@return iris.kernel.Token
function Cursor:expect(text)
  return self:accept(text) or self:expected("'" .. text .. "'")
end

---@return iris.kernel.Token
function Cursor:expect_name()
  return self:peek().kind == "name" and self:take() or self:expected("a name")
end

---Passes one token, or a whole bracketed group if it opens one.
function Cursor:skip()
  local opener, depth = self:peek(), 0
  repeat
    local token = self:take()
    if token.kind == "end" and depth > 0 then
      problem.mistake(opener, "this '%s' has no '%s'", opener.text, CLOSERS[opener.text])
    end
    depth = depth + (CLOSERS[token.text] and 1 or IS_CLOSER[token.text] and -1 or 0)
  until depth <= 0
end

---Calls a method that may call itself, within the limit on nesting.
---@param method function
---@return any
function Cursor:nested(method, ...)
  self.depth = self.depth + 1
  if self.depth > limits.nesting then
    problem.unsupported(self:peek(), "nesting more than %d deep", limits.nesting)
  end
  local result = method(self, ...)
  self.depth = self.depth - 1
  return result
end

---Calls a method. After a problem, the parser is back where it was.
---@param method function
---@return any result
---@return iris.kernel.Problem?
function Cursor:attempt(method, ...)
  local position, depth, scope = self.position, self.depth, self.scope
  local result, failure = problem.catch(method, self, ...)
  if failure then
    self.position, self.depth, self.scope = position, depth, scope
  end
  return result, failure
end

function Cursor:open_scope()
  self.scope = { symbols = {}, outer = self.scope }
end

function Cursor:close_scope()
  self.scope = self.scope.outer
end

---@param name string an identifier, or "tag NAME" for that of a struct or union
---@return any symbol
function Cursor:lookup(name)
  local scope = self.scope
  while scope and not scope.symbols[name] do
    scope = scope.outer
  end
  local symbol = scope and scope.symbols[name]
  local type = not symbol and self.dialect.typedefs[name]
  return type and { kind = "typedef", type = type } or symbol
end

return Cursor

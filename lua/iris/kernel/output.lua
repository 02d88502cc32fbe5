-- Text for a compiler, with the #line directives that make its messages name the user's lines.
local lexer = require "iris.kernel.lexer"

---@class iris.kernel.Output
---@field private parts string[]
---@field private file? string where the compiler takes the present line to be; nil if unknown
---@field private line integer
---@field private line_is_empty boolean
local Output = {}
Output.__index = Output

local MAX_BLANK_LINES = 4

---@return iris.kernel.Output
function Output.new()
  return setmetatable({ parts = {}, line = 0, line_is_empty = true }, Output)
end

---@param text string
function Output:write(text)
  self.parts[#self.parts + 1] = text
  self.line = self.line + select(2, text:gsub("\n", ""))
  self.line_is_empty = text:sub(-1) == "\n"
end

function Output:finish_line()
  if not self.line_is_empty then
    self:write("\n")
  end
end

---Makes what is written next count as being at `position`.
---@param position iris.kernel.Position
function Output:move_to(position)
  local distance = position.line - self.line
  if position.file ~= self.file or distance < 0 or distance > MAX_BLANK_LINES then
    self:finish_line()
    self:write(("#line %d %s\n"):format(position.line, lexer.quote(position.file)))
    self.file, self.line = position.file, position.line
  elseif distance > 0 then
    self:write(("\n"):rep(distance))
  end
end

---Call this where the compiler may have skipped a #line.
function Output:forget_position()
  self.file = nil
end

---@param text string a line of its own
---@param position? iris.kernel.Position
function Output:directive(text, position)
  self:finish_line()
  if position then
    self:move_to(position)
  end
  self:write(text .. "\n")
end

---@return string
function Output:text()
  self:finish_line()
  return table.concat(self.parts)
end

---@param tokens iris.kernel.Token[] from the preprocessor
---@return string
function Output.of_tokens(tokens)
  local output = Output.new()
  for _, token in ipairs(tokens) do
    if token.kind == "pragma" then
      output:directive("#pragma " .. token.text, token)
    else
      output:move_to(token)
      output:write(token.text .. " ")
    end
  end
  return output:text()
end

return Output

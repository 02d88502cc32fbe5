-- Carries out directives and expands macros. Every token keeps the file and line that it came from.
local Macros = require "iris.kernel.macros"
local Parser = require "iris.kernel.parser"
local Sources = require "iris.kernel.sources"
local constant = require "iris.kernel.constant"
local integer = require "iris.kernel.integer"
local lexer = require "iris.kernel.lexer"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"

-- A file that is being read. Each open conditional has a `state`: "taking" its present branch,
-- "seeking" one to take, or "done".
---@class iris.kernel.OpenFile
---@field source iris.kernel.Source
---@field next_line integer
---@field conditionals {at: iris.kernel.Token, state: string, has_else: boolean?}[]
---@field renumbered? {file: string, shift: integer} by #line

---@class iris.kernel.Preprocessor
---@field sources iris.kernel.Sources
---@field dialect iris.kernel.Dialect
---@field macros iris.kernel.Macros
---@field open iris.kernel.OpenFile[]
---@field once table<iris.kernel.Source, boolean>
---@field meter function
local Preprocessor = {}
Preprocessor.__index = Preprocessor

local function restyle(token, kind, text)
  return tables.merge(token, { kind = kind, text = text })
end

local function macro_name(line)
  if not line[3] or line[3].kind ~= "name" then
    problem.mistake(line[1], "#%s needs a macro's name", line[2].text)
  end
  return line[3].text
end

-- Replaces `defined X` and `defined(X)` as they are read, which keeps X from being expanded.
function Preprocessor:expand_condition(line)
  local index = 2
  return self.macros:expand(function()
    index = index + 1
    local token = line[index]
    if not token or token.text ~= "defined" then
      return token
    end
    local enclosed = line[index + 1] and line[index + 1].text == "("
    local name = line[index + (enclosed and 2 or 1)]
    index = index + (enclosed and 3 or 1)
    if not line[index] or name.kind ~= "name" or enclosed and line[index].text ~= ")" then
      problem.mistake(token, "defined needs a macro's name")
    end
    return restyle(token, "number", self.macros:is_defined(name.text) and "1" or "0")
  end)
end

function Preprocessor:holds(line)
  local test = line[2].text
  if test:find("def$") then
    return self.macros:is_defined(macro_name(line)) == not test:find("ndef$")
  end
  local parser = Parser.new(self:expand_condition(line), self.dialect, line[1])
  return not integer.is_zero(constant.require(parser:condition()))
end

local function is_skipping(file)
  local innermost = file.conditionals[#file.conditionals]
  return innermost ~= nil and innermost.state ~= "taking"
end

local function innermost_conditional(file, line)
  return file.conditionals[#file.conditionals]
    or problem.mistake(line[1], "#%s has no #if", line[2].text)
end

local function open_conditional(self, line, file)
  local state = is_skipping(file) and "done" or self:holds(line) and "taking" or "seeking"
  table.insert(file.conditionals, { at = line[1], state = state })
end

local function next_branch(self, line, file)
  local conditional = innermost_conditional(file, line)
  if conditional.has_else then
    problem.mistake(line[1], "#%s follows #else", line[2].text)
  end
  conditional.has_else = line[2].text == "else"
  if conditional.state ~= "seeking" then
    conditional.state = "done"
  elseif conditional.has_else or self:holds(line) then
    conditional.state = "taking"
  end
end

local function close_conditional(_, line, file)
  innermost_conditional(file, line)
  table.remove(file.conditionals)
end

local CONDITIONALS = {
  ["if"] = open_conditional,
  ifdef = open_conditional,
  ifndef = open_conditional,
  elif = next_branch,
  elifdef = next_branch,
  elifndef = next_branch,
  ["else"] = next_branch,
  endif = close_conditional,
}

-- Each may return a token for the output.
local DIRECTIVES = {}

function DIRECTIVES.define(self, line)
  macro_name(line)
  self.macros:define(line)
end

function DIRECTIVES.undef(self, line)
  self.macros:undefine(macro_name(line))
end

function DIRECTIVES.include(self, line, file)
  local is_computed = line[3] and line[3].kind == "name"
  local operand = is_computed and lexer.spell(self.macros:expand_list(line, 3))
    or lexer.spell(line, 3)
  local header = self.sources:find(line, file.source, operand)
  if header and not self.once[header] then
    self.meter(header, #self.open, line[1])
    self:enter(header)
  elseif not header and not self.dialect.native then
    problem.mistake(line[1], "cannot find the header %s", operand)
  end
end

function DIRECTIVES.pragma(self, line, file)
  local subject = line[3] and line[3].text
  if subject == "once" then
    self.once[file.source] = true
    return nil
  end
  local text = subject == "unroll" and lexer.spell(self.macros:expand_list(line, 3))
  return restyle(line[1], "pragma", text or lexer.spell(line, 3))
end

function DIRECTIVES.line(self, line, file)
  local operands = self.macros:expand_list(line, line[2].kind == "number" and 2 or 3)
  local number = operands[1] and operands[1].text:match("^%d%d?%d?%d?%d?%d?%d?%d?%d?$")
  if not number or operands[2] and operands[2].kind ~= "string" then
    problem.mistake(line[1], "#line needs a number, and then perhaps a file's name in quotes")
  end
  local physical = file.source.lines[file.next_line - 1]
  file.renumbered = {
    file = operands[2] and lexer.unquote(operands[2].text) or line[1].file,
    shift = tonumber(number) - physical[#physical].line - 1,
  }
end

function DIRECTIVES.error(self, line)
  -- A native compiler knows macros that we do not, so whether this is reached is for it to say.
  if not self.dialect.native then
    problem.mistake(line[1], "#error %s", lexer.spell(line, 3))
  end
end

function DIRECTIVES.warning() end

function Preprocessor:directive(line, file)
  local name = line[2].kind == "number" and "line" or line[2].text
  if CONDITIONALS[name] then
    CONDITIONALS[name](self, line, file)
  elseif is_skipping(file) then
    return nil
  elseif DIRECTIVES[name] then
    return DIRECTIVES[name](self, line, file)
  elseif not self.dialect.native then
    problem.mistake(line[1], "#%s is not a directive", name)
  end
end

function Preprocessor:enter(source)
  table.insert(self.open, { source = source, next_line = 1, conditionals = {} })
end

function Preprocessor:leave()
  local unclosed = table.remove(self.open).conditionals[1]
  if unclosed then
    problem.mistake(unclosed.at, "this conditional has no #endif")
  end
end

local function take_line(file)
  local line, renumbered = file.source.lines[file.next_line], file.renumbered
  file.next_line = file.next_line + 1
  if not (line and renumbered) then
    return line
  end
  return tables.map(line, function(token)
    return tables.merge(token, { file = renumbered.file, line = token.line + renumbered.shift })
  end)
end

-- The next line that has something for the output.
function Preprocessor:next_text()
  while self.open[1] do
    local file = self.open[#self.open]
    local line = take_line(file)
    if not line then
      self:leave()
    elseif line[1].text == "#" then
      local pragma = line[2] and self:directive(line, file)
      if pragma then
        return { pragma }
      end
    elseif not is_skipping(file) then
      return line
    end
  end
end

function Preprocessor:run()
  local line, index = {}, 0
  return self.macros:expand(function()
    index = index + 1
    if not line[index] then
      line, index = self:next_text() or {}, 1
    end
    return line[index]
  end)
end

local function convert_pragma_operators(tokens)
  local output, index = {}, 1
  while tokens[index] do
    local token, operand = tokens[index], tokens[index + 2]
    if token.text == "_Pragma" and operand and operand.kind == "string" then
      token, index = restyle(token, "pragma", lexer.unquote(operand.text)), index + 3
    end
    output[#output + 1], index = token, index + 1
  end
  return output
end

---@param sources iris.kernel.Sources
---@param dialect iris.kernel.Dialect
---@param prologue iris.kernel.Source directives to carry out first
---@return iris.kernel.Token[]
return function(sources, dialect, prologue)
  local self = setmetatable({
    sources = sources,
    dialect = dialect,
    macros = Macros.new(dialect.macros),
    open = {},
    once = {},
    meter = Sources.meter(),
  }, Preprocessor)
  self:enter(sources.main)
  self:enter(prologue)
  return convert_pragma_operators(self:run())
end

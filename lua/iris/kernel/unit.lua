-- One source, preprocessed and read as far as its declarations.
local Output = require "iris.kernel.output"
local Parser = require "iris.kernel.parser"
local Sources = require "iris.kernel.sources"
local flatten = require "iris.kernel.flatten"
local preprocess = require "iris.kernel.preprocessor"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

---@class iris.kernel.Unit
---@field name string
---@field dialect iris.kernel.Dialect
---@field parser iris.kernel.Parser
---@field private sources iris.kernel.Sources
---@field private prologue iris.kernel.Source
---@field private tokens iris.kernel.Token[]
local Unit = {}
Unit.__index = Unit

---@param text string
---@param name string its path, or a label for messages
---@param dialect iris.kernel.Dialect
---@param defines string #define lines
---@return iris.kernel.Unit
function Unit.read(text, name, dialect, defines)
  local sources = Sources.new(text, name, dialect.native)
  local prologue = Sources.new(defines, "<defines>", dialect.native).main
  local tokens = preprocess(sources, dialect, prologue)
  local parser = Parser.new(tokens, dialect, { file = name, line = 1 })
  parser:read_unit()
  return setmetatable({
    name = name,
    dialect = dialect,
    parser = parser,
    sources = sources,
    prologue = prologue,
    tokens = tokens,
  }, Unit)
end

---@private
---@return iris.kernel.Function[]
function Unit:kernels()
  local kernels = {}
  for _, fn in ipairs(self.parser.functions) do
    if fn.kernel or not self.dialect.keyword then
      kernels[#kernels + 1] = fn
    end
  end
  return kernels
end

local function list_names(functions)
  local names = tables.map(functions, function(fn)
    return fn.name
  end)
  return table.concat(names, ", ")
end

---@return string
function Unit:only_kernel_name()
  local kernels = self:kernels()
  if self.parser.unread_kernel then
    error(self.parser.unread_kernel)
  elseif #kernels > 1 then
    local format = "%s has several kernels (%s): choose one with name="
    problem.misuse(format, self.name, list_names(kernels))
  elseif #kernels == 0 then
    problem.misuse("%s defines no %s function", self.name, self.dialect.keyword or "C")
  end
  return kernels[1].name
end

---@param name string
---@return iris.kernel.Function?
---@return string? absence
function Unit:find_kernel(name)
  local kernels, found = self:kernels(), nil
  for _, fn in ipairs(kernels) do
    if fn.name == name or fn.namespace .. fn.name == name then
      found = found and problem.mistake(fn.at, "%s is defined more than once", name) or fn
    end
  end
  local symbol = not found and self.parser:lookup(name)
  if symbol and symbol.problem then
    error(symbol.problem)
  end
  local others = kernels[1] and "it has " .. list_names(kernels) or "it has none"
  return found, ("%s has no kernel named %s (%s)"):format(self.name, name, others)
end

---Whether the kernel, or anything that it calls, depends on how work-items are grouped. This looks
---at names only, so that it also serves kernels that cannot be translated.
---@param kernel iris.kernel.Function
---@return boolean
function Unit:uses_groups(kernel)
  for _, parameter in ipairs(kernel.type.parameters) do
    if types.is_scratch(parameter.type) then
      return true
    end
  end
  local parser, pending, seen = self.parser, { kernel }, { [kernel] = true }
  while pending[1] do
    local fn = table.remove(pending)
    for position = fn.first, fn.last do
      local text = parser.tokens[position].text
      local symbol = parser.file_scope.symbols[text]
      if
        self.dialect.group_names[text]
        or symbol and symbol.kind == "typedef" and types.innermost(symbol.type).space == "local"
      then
        return true
      elseif symbol and symbol.first and not seen[symbol] then
        pending[#pending + 1], seen[symbol] = symbol, true
      end
    end
  end
  return false
end

-- OpenCL forbids these among a kernel's parameters, since its host may have other sizes for them.
local FIXED_WIDTHS =
  { size_t = "ulong", uintptr_t = "ulong", ptrdiff_t = "long", intptr_t = "long" }

local function fix_parameter_widths(tokens, dialect)
  local in_head = false
  return tables.map(tokens, function(token)
    local text = token.text
    in_head = dialect.specifiers[text] == "kernel" or in_head and text ~= "{" and text ~= ";"
    return in_head and FIXED_WIDTHS[text] and tables.merge(token, { text = FIXED_WIDTHS[text] })
      or token
  end)
end

---The text for the language's own compiler, with no need of the user's headers.
---@return string
function Unit:code()
  if self.dialect.native then
    return flatten(self.sources, self.prologue)
  end
  return Output.of_tokens(fix_parameter_widths(self.tokens, self.dialect))
end

return Unit

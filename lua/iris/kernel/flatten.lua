-- Makes native source self-contained by copying the user's headers into it. Macros and conditionals
-- stay, because only the compiler knows the system's headers and the target's macros.
local Output = require "iris.kernel.output"
local Sources = require "iris.kernel.sources"
local lexer = require "iris.kernel.lexer"
local tables = require "iris.kernel.tables"

local ENDS_A_BRANCH = tables.set "elif elifdef elifndef else endif"

local function directive_name(line)
  return line[1].text == "#" and line[2] and line[2].text
end

local function is_pragma_once(line)
  return directive_name(line) == "pragma" and lexer.spell(line, 3) == "once"
end

local function has_pragma_once(source)
  for _, line in ipairs(source.lines) do
    if is_pragma_once(line) then
      return true
    end
  end
  return false
end

local function has_include_guard(source)
  local first = lexer.spell(source.lines[1])
  return first:find("^# ?ifndef ") or first:find("^# ?if ?! ?defined")
end

local copy_source

local function copy_header(state, header, at)
  local output, once = state.output, has_pragma_once(header)
  if state.open[header] then
    if not (once or has_include_guard(header)) then
      output:directive("#error a header without an include guard includes itself", at)
    end
    return
  end
  state.meter(header, state.depth, at)
  if once then
    state.guard_count = state.guard_count + 1
    state.guards[header] = state.guards[header] or ("IRIS_ONCE_" .. state.guard_count)
    output:directive(("#ifndef %s\n#define %s"):format(state.guards[header], state.guards[header]))
  end
  copy_source(state, header)
  if once then
    output:directive("#endif")
    output:forget_position()
  end
end

local function copy_line(state, source, line)
  local output, name = state.output, directive_name(line)
  local header = name == "include" and state.sources:find(line, source, lexer.spell(line, 3))
  if header then
    copy_header(state, header, line[1])
  elseif line[1].text ~= "#" then
    for _, token in ipairs(line) do
      -- A token that touches the one before stays on its line, as in a continued `L"text"`.
      if token.gap or token == line[1] then
        output:move_to(token)
      end
      output:write((token.gap or "") .. token.text)
    end
  elseif not is_pragma_once(line) then
    output:directive(lexer.spell(line), line[1])
  end
  if ENDS_A_BRANCH[name] then
    output:forget_position()
  end
end

function copy_source(state, source)
  state.open[source], state.depth = true, state.depth + 1
  for _, line in ipairs(source.lines) do
    copy_line(state, source, line)
  end
  state.open[source], state.depth = nil, state.depth - 1
end

---@param sources iris.kernel.Sources already preprocessed
---@param prologue iris.kernel.Source
---@return string
return function(sources, prologue)
  local state = {
    sources = sources,
    output = Output.new(),
    meter = Sources.meter(),
    open = {},
    depth = 0,
    guards = {},
    guard_count = 0,
  }
  copy_source(state, prologue)
  copy_source(state, sources.main)
  return state.output:text()
end

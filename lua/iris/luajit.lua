-- LuaJIT's compiler can end a loop over `pairs` early (docs/install.md). So each function of ours
-- that names `pairs` is left to the interpreter, as its module is loaded. Every way into the
-- library requires this first.
local jit = package.loaded.jit -- a host may forbid reading a global that is not set
if not jit then
  return
end

jit.off(true, true) -- compiling this would cost more than running it

local util = require "jit.util"

local searchers = rawget(package, "loaders")

---A function's constants hold the globals that it names, and the functions inside it.
local function interpret_loops(code)
  for index = -1, -math.huge, -1 do
    local constant = util.funck(code, index)
    if constant == nil then
      return
    elseif constant == "pairs" then
      jit.off(code)
    elseif type(constant) == "proto" then
      interpret_loops(constant)
    end
  end
end

local function find_chunk(name)
  for _, searcher in ipairs(searchers) do
    local chunk = searcher(name)
    if type(chunk) == "function" then
      return chunk
    end
  end
end

-- Another searcher may ask all the rest too, as that of LuaRocks does.
local is_searching = false

---Finds nothing of its own, and leaves it to the other searchers to say what is missing.
local function search(name)
  if is_searching or not name:find("^iris%.") then
    return nil
  end
  is_searching = true
  local succeeded, found = pcall(find_chunk, name)
  is_searching = false
  if not succeeded then
    error(found, 0)
  elseif found and util.funcinfo(found).bytecodes then
    interpret_loops(found)
  end
  return found
end

-- A host that reloads its modules runs this again.
for _, other in ipairs(searchers) do
  if type(other) == "function" and util.funcinfo(other).loc == util.funcinfo(search).loc then
    return
  end
end

table.insert(searchers, 1, search)

-- LuaJIT's compiler can end a loop over `pairs` early (docs/install.md). So each function of ours
-- that names `pairs` is left to the interpreter, as its module is loaded. Every way into the
-- library requires this first.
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

---Finds nothing of its own, and leaves it to the other searchers to say what is missing.
local function search(name)
  for _, other in ipairs(name:find("^iris%.") and searchers or {}) do
    local chunk = other ~= search and other(name)
    if type(chunk) == "function" then
      if util.funcinfo(chunk).bytecodes then
        interpret_loops(chunk)
      end
      return chunk
    end
  end
end

table.insert(searchers, 1, search)

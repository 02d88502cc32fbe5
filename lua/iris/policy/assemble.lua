-- Runs in a policy's own Lua state, never in the script's. It makes the policy from a file or from
-- captured functions, and returns its init, select and done.

---@type iris.policy.Confinement, iris.policy.Source, string?, iris.policy.Pacer
local confinement, source, file_path, compile_paced = ...

local compile = loadstring or load

local function fail(format, ...)
  error(format:format(...), 0)
end

local function read_file()
  local file, message = io.open(file_path or "", "rb")
  local text
  if file then
    text, message = file:read("*a")
    file:close()
  end
  return text or fail("cannot read %s: %s", source.path, (tostring(message):gsub("^.*: ", "")))
end

-- Not every Lua's loadfile skips a byte-order mark.
local function run_file()
  local text = read_file():gsub("^\239\187\191", ""):gsub("^#[^\r\n]*", "")
  if text:find("^\27") or text:sub(1, 4):find("%z") then
    fail("%s is not Lua source in UTF-8", source.path)
  end
  local name = "@" .. source.path
  local chunk, message = compile(text, name)
  if not chunk then
    fail("%s", message)
  end
  return (compile_paced(text, name) or chunk)()
end

---@param upvalue iris.policy.Upvalue
local function value_of(upvalue)
  if not upvalue.library then
    return upvalue.value
  end
  local value = _G
  for _, key in ipairs(upvalue.library) do
    value = value and value[key]
  end
  if value == nil or confinement.stand_ins[value] then
    local format = "the upvalue %s is %s, which a policy cannot use"
    fail(format, upvalue.name, table.concat(upvalue.library, "."))
  end
  return value
end

---@param variables table<integer, { fn: function, index: integer }> where each was first met
---@param captured iris.policy.Function
local function rebuild(variables, captured)
  local fn = assert(compile(captured.code))
  for index, upvalue in ipairs(captured.upvalues) do
    local first = variables[upvalue.shared]
    if first then
      confinement.debug.upvaluejoin(fn, index, first.fn, first.index)
    else
      confinement.debug.setupvalue(fn, index, value_of(upvalue))
    end
    if upvalue.shared then
      variables[upvalue.shared] = first or { fn = fn, index = index }
    end
  end
  return fn
end

local function rebuild_all()
  local policy, variables = {}, {}
  for role, captured in pairs(source.functions) do
    policy[role] = rebuild(variables, captured)
  end
  return policy
end

local function check_parts(policy)
  if type(policy) == "function" then
    return { select = policy }
  elseif type(policy) ~= "table" or policy.select == nil then
    fail("%s must return a function, or a table with the function select", source.path)
  end
  for _, role in ipairs { "init", "select", "done" } do
    if policy[role] ~= nil and type(policy[role]) ~= "function" then
      fail("%s: %s must be a function, not a %s", source.path, role, type(policy[role]))
    end
  end
  return policy
end

---@type { init?: function, select: function, done?: function }
local policy = source.functions and rebuild_all() or check_parts(run_file())

local function init(params, old_state)
  return policy.init and policy.init(params, old_state) or old_state or {}
end

return init, policy.select, policy.done

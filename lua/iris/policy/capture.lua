-- Takes a policy's functions apart into plain data, which assemble.lua puts together again.
local misuse = require "iris.misuse"
local plain = require "iris.policy.plain"

---@class iris.policy.Upvalue
---@field name string
---@field value any
---@field library? string[] the keys that lead to it from the globals, in place of `value`
---@field shared? integer equal for upvalues that are one variable

---@class iris.policy.Function
---@field code string
---@field upvalues iris.policy.Upvalue[]

local LIBRARIES = "bit bit32 coroutine io math os string table utf8"
local BASE_FUNCTIONS = [[
  assert collectgarbage error getmetatable ipairs load loadstring next pairs pcall print rawequal
  rawget rawlen rawset require select setmetatable tonumber tostring type unpack xpcall]]

local upvalue_id = rawget(debug, "upvalueid") -- Lua 5.1 has none

---@return table<any, string[]>
local function map_standard_library()
  local paths = { [_G] = {} }
  local function note(value, path)
    if value ~= nil and type(value) ~= "number" and type(value) ~= "string" then
      paths[value] = path
    end
  end
  for name in BASE_FUNCTIONS:gmatch("%w+") do
    note(rawget(_G, name), { name })
  end
  for name in LIBRARIES:gmatch("%w+") do
    local library = rawget(_G, name)
    note(library, { name })
    for key, value in pairs(type(library) == "table" and library or {}) do
      note(value, { name, key })
    end
  end
  return paths
end

---@class iris.policy.Capture
---@field machine iris.Machine
---@field subject string
---@field library table<any, string[]>
---@field variables table<any, integer> numbers for the upvalues that have been met
---@field count integer
local Capture = {}
Capture.__index = Capture

---@return iris.policy.Upvalue
function Capture:upvalue(role, fn, index)
  local name, value = debug.getupvalue(fn, index)
  local upvalue = { name = name, library = name == "_ENV" and {} or self.library[value] }
  if not upvalue.library and value ~= nil then
    plain.check(self.machine, self.subject, ("%s's upvalue %s"):format(role, name), value)
    upvalue.value = value
  end
  if upvalue_id then
    local id = upvalue_id(fn, index)
    self.count = self.count + 1
    self.variables[id] = self.variables[id] or self.count
    upvalue.shared = self.variables[id]
  end
  return upvalue
end

---@return iris.policy.Function
function Capture:take(role, fn)
  local info = type(fn) == "function" and debug.getinfo(fn, "Su")
  if not info or info.what == "C" then
    local given = info and "a C function" or misuse.describe(fn)
    misuse.raise("%s: %s must be a Lua function, not %s", self.subject, role, given)
  end
  local upvalues = {}
  for index = 1, info and info.nups or 0 do
    upvalues[index] = self:upvalue(role, fn, index)
  end
  return { code = string.dump(fn), upvalues = upvalues }
end

---@param machine iris.Machine
---@param subject string for messages
---@param policy any select, or a table of init, select and done
---@return table<string, iris.policy.Function>
return function(machine, subject, policy)
  local parts = type(policy) == "table" and policy or { select = policy }
  misuse.check_options(subject, parts, { init = true, select = true, done = true })
  local capture = setmetatable({
    machine = machine,
    subject = subject,
    library = map_standard_library(),
    variables = {},
    count = 0,
  }, Capture)
  return {
    select = capture:take("select", parts.select),
    init = parts.init ~= nil and capture:take("init", parts.init) or nil,
    done = parts.done ~= nil and capture:take("done", parts.done) or nil,
  }
end

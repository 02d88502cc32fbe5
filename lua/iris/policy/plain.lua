-- Checks that a value can pass to a policy's Lua state unchanged, and encodes it for the way.
local core = require "iris.core"
local misuse = require "iris.misuse"
local tables = require "iris.kernel.tables"

local plain = {}

local SCALARS = { boolean = true, number = true, string = true }

---@class iris.policy.Place where a table was found
---@field value table
---@field key any the name of the whole, if there is no parent
---@field parent? iris.policy.Place

---@param place iris.policy.Place
local function path_to(place)
  local path, key, parent = "", place.key, place.parent
  while parent do
    local is_name = type(key) == "string" and key:find("^[%a_][%w_]*$")
    path = (is_name and "." .. key or "[" .. misuse.describe(key) .. "]") .. path
    key, parent = parent.key, parent.parent
  end
  return key .. path
end

---@param machine iris.policy.Venue
---@return string? what the value is, unless it is plain at its top
local function flaw_of(machine, value)
  if type(value) ~= "table" then
    return not SCALARS[type(value)] and misuse.describe(value) or nil
  end
  return getmetatable(value) and not machine.selections[value] and "a table with a metatable" or nil
end

---Raises, with the path to it, at anything but booleans, numbers, strings, devices and tables.
---@param machine iris.policy.Venue
---@param subject string for messages
---@param name string likewise
function plain.check(machine, subject, name, root)
  local pending, seen = {}, {}
  local function visit(value, key, parent, role)
    local flaw = flaw_of(machine, value)
    if flaw then
      local path = path_to(role and parent or { key = key, parent = parent })
      misuse.raise("%s: %s%s is %s, which is not plain data", subject, role or "", path, flaw)
    elseif type(value) == "table" and not seen[value] and not machine.selections[value] then
      seen[value] = true
      pending[#pending + 1] = { value = value, key = key, parent = parent }
    end
  end
  visit(root, name)
  while #pending > 0 do
    local place = table.remove(pending)
    for key, value in tables.raw_entries(place.value) do
      visit(key, key, place, "a key of ")
      visit(value, key, place)
    end
  end
end

---@param machine iris.policy.Venue
---@param subject string for messages
---@param name string likewise
---@return string
function plain.encode_table(machine, subject, name, value)
  if type(value) ~= "table" then
    misuse.raise("%s: %s must be a table, not %s", subject, name, misuse.describe(value))
  end
  plain.check(machine, subject, name, value)
  return core.encode(value)
end

return plain

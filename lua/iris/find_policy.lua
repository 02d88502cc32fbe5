-- From what a script calls a policy to the engine's policy.
local install = require "iris.policy.install"
local misuse = require "iris.misuse"
local plain = require "iris.policy.plain"
local tables = require "iris.kernel.tables"

---@alias iris.PolicyChoice string|table a name, or {name, key = value}

---@class iris.FoundPolicy
---@field handle lightuserdata
---@field name string
---@field grid? integer[] of block_cycle
---@field options? string encoded, for task.options

local MOST_DEVICES = 64

local function block_cycle_on(machine, subject, grid)
  local is_pair = misuse.list_length(grid) == 2
  for axis = 1, 2 do
    if not (is_pair and misuse.is_whole(grid[axis], 1, MOST_DEVICES)) then
      misuse.raise("%s: grid must be {rows, columns}, each from 1 to %d", subject, MOST_DEVICES)
    end
  end
  return machine.engine.block_cycle(grid[1], grid[2])
end

---@return any name, table options
local function split(choice)
  if type(choice) ~= "table" then
    return choice, {}
  end
  local options = {}
  for key, value in tables.entries(choice) do
    options[key] = value
  end
  options[1] = nil
  return choice[1], options
end

---@param machine iris.policy.Venue
---@param subject string what named it, for messages
---@param choice any
---@return iris.FoundPolicy
return function(machine, subject, choice)
  local name, options = split(choice)
  if type(name) ~= "string" then
    local format = "%s: policy must be a name, or a table that starts with one, not %s"
    misuse.raise(format, subject, misuse.describe(choice))
  end
  local hint = install.is_path(name) and " (iris.policy.load gives a file a name)" or ""
  local handle = machine.engine.find_policy(name)
    or misuse.raise('%s: there is no policy "%s"%s', subject, name, hint)
  if next(options) == nil then
    return { handle = handle, name = name }
  elseif install.is_lua(machine, name) then
    local encoded = plain.encode_table(machine, subject, "policy", options)
    return { handle = handle, name = name, options = encoded }
  elseif name ~= "block_cycle" then
    misuse.raise('%s: the policy "%s" takes no options', subject, name)
  end
  misuse.check_options(subject .. ": block_cycle", options, { grid = true })
  handle = block_cycle_on(machine, subject, options.grid)
  return { handle = handle, name = name, grid = { options.grid[1], options.grid[2] } }
end

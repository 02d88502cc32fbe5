-- Errors for the script. Each points at the script's own line, however deep in here it is found.
local core = require "iris.core"
local tables = require "iris.kernel.tables"

local misuse = {}

core.set_library(debug.getinfo(1, "S").source:match("^@.*/"))

---@param format string
---@return any never
function misuse.raise(format, ...)
  error(core.where() .. format:format(...), 0)
end

---Words for a value in a message.
---@return string
function misuse.describe(value)
  return type(value) == "string" and ('"%s"'):format(value) or core.describe(value)
end

---An error's text, without the position that iris.core and misuse.raise give it.
---@return string
function misuse.without_position(problem)
  return (tostring(problem):gsub(core.where():gsub("%p", "%%%0"), "", 1))
end

---Calls a part of the library whose errors have no position, and gives them the script's.
---@param action function
---@return any result the first
function misuse.relay(action, ...)
  local succeeded, result = pcall(action, ...)
  if succeeded then
    return result
  end
  return misuse.raise("%s", misuse.without_position(result))
end

---@param map table<string, any>
---@return string
function misuse.list_keys(map)
  return table.concat(tables.sorted_keys(map), ", ")
end

---Refuses all but a table with known keys, or nil.
---@param subject string what takes the options
---@param options any
---@param known table<string, any>
---@return table
function misuse.check_options(subject, options, known)
  if options ~= nil and type(options) ~= "table" then
    misuse.raise("%s takes a table of options, not %s", subject, misuse.describe(options))
  end
  for key in tables.entries(options or {}) do
    if not known[key] then
      local format = "%s has no option %s (it takes %s)"
      misuse.raise(format, subject, misuse.describe(key), misuse.list_keys(known))
    end
  end
  return options or {}
end

---@param least number
---@param most number
---@return boolean
function misuse.is_whole(value, least, most)
  return type(value) == "number" and value >= least and value <= most and value % 1 == 0
end

---The number of items, if the value is a table of nothing but a sequence.
---@return integer?
function misuse.list_length(value)
  if type(value) ~= "table" then
    return nil
  end
  local count = 0
  for _ in tables.entries(value) do
    count = count + 1
    if value[count] == nil then
      return nil
    end
  end
  return count
end

return misuse

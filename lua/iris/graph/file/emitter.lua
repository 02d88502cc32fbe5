-- Writes JSON in pieces. lua-cjson's key order and digits vary, and it needs the whole in memory.
local literal = require "iris.graph.file.literal"
local names = require "iris.text.names"
local tables = require "iris.kernel.tables"

---@class iris.graph.Emitter
---@field extended boolean something was written that IRIS does not know
---@field private sink fun(text: string)
---@field private pieces string[]
---@field private count integer
---@field private is_first boolean nothing is in the innermost object yet
local Emitter = {}
Emitter.__index = Emitter

local BATCH = 4096
local MAX_DEPTH = 100
local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t" }
for byte = 0, 31 do
  ESCAPES[string.char(byte)] = ESCAPES[string.char(byte)] or ("\\u%04x"):format(byte)
end

---@param sink fun(text: string)
---@return iris.graph.Emitter
function Emitter.new(sink)
  local fields = { sink = sink, pieces = {}, count = 0, is_first = true, extended = false }
  return setmetatable(fields, Emitter)
end

function Emitter:flush()
  self.sink(table.concat(self.pieces, "", 1, self.count))
  self.count = 0
end

---@param text string
function Emitter:put(text)
  local count = self.count + 1
  self.pieces[count], self.count = text, count
  if count == BATCH then
    self:flush()
  end
end

function Emitter:open()
  self:put("{")
  self.is_first = true
end

function Emitter:close()
  self:put("}")
  self.is_first = false
end

---@param key string needs no escapes
function Emitter:key(key)
  self:put(self.is_first and '"' or ',"')
  self:put(key)
  self:put('":')
  self.is_first = false
end

---Opens our own object, within the one that is being written.
function Emitter:extend()
  self.extended = true
  self:key(literal.EXTENSION)
  self:open()
end

---Writes nothing if the value is nil.
---@param key string
---@param write? fun(self: iris.graph.Emitter, value: any, extra: any) `value` without it
function Emitter:field(key, value, write, extra)
  if value ~= nil then
    self:key(key)
    write = write or self.value
    write(self, value, extra)
  end
end

---@param items any[]
---@param write fun(self: iris.graph.Emitter, item: any, extra: any)
function Emitter:list(items, write, extra)
  self:put("[")
  for index = 1, #items do
    if index > 1 then
      self:put(",")
    end
    write(self, items[index], extra)
  end
  self:put("]")
end

---A value that JSON lacks.
---@param tag string
function Emitter:tagged(tag, value, depth)
  self:open()
  self:extend()
  self:field(tag, value, nil, depth)
  self:close()
  self:close()
end

---@param text string
function Emitter:text(text)
  if text:find('[%c"\\\128-\255]') then
    if not names.is_utf8(text) then
      return self:tagged("bytes", literal.to_hex(text))
    end
    text = text:gsub('[%c"\\]', ESCAPES)
  end
  self:put('"')
  self:put(text)
  self:put('"')
end

---@param number number
function Emitter:number(number)
  if number ~= number then
    self:tagged("float", "nan")
  elseif number == math.huge or number == -math.huge then
    self:tagged("float", number > 0 and "inf" or "-inf")
  elseif number >= -literal.MAX_EXACT and number <= literal.MAX_EXACT then
    self:put(literal.format(number))
  elseif number >= -2 ^ 63 and number < 2 ^ 63 then
    self:tagged("integer", (math.type and "%d" or "%.0f"):format(number))
  else
    self:put(literal.format(number))
  end
end

local function in_order(a, b)
  if type(a) ~= type(b) then
    return type(a) < type(b)
  end
  return type(a) == "boolean" and b and not a or type(a) ~= "boolean" and a < b
end

---@return any[] keys sorted
---@return "list"|"object"|"pairs" form
local function survey(map)
  local keys, is_list, is_object = {}, true, true
  for key in tables.raw_entries(map) do
    if type(key) ~= "string" and type(key) ~= "number" and type(key) ~= "boolean" then
      error(("a table has a %s as a key, which a file cannot hold"):format(type(key)), 0)
    end
    keys[#keys + 1] = key
    is_list = is_list and map[#keys] ~= nil
    is_object = is_object and type(key) == "string" and key ~= literal.EXTENSION
    is_object = is_object and names.is_utf8(key)
  end
  table.sort(keys, in_order)
  return keys, is_list and #keys > 0 and "list" or is_object and "object" or "pairs"
end

---@private
function Emitter:table(map, depth)
  local keys, form = survey(map)
  if form == "list" then
    return self:list(map, self.value, depth)
  elseif form == "pairs" then
    for index, key in ipairs(keys) do
      keys[index] = { key, map[key] }
    end
    return self:tagged("pairs", keys, depth)
  end
  self:open()
  for index, key in ipairs(keys) do
    self:put(index > 1 and "," or "")
    self:text(key)
    self:put(":")
    self:value(map[key], depth)
  end
  self:close()
end

---Any plain data.
---@param depth? integer
function Emitter:value(value, depth)
  local kind = type(value)
  if kind == "string" then
    self:text(value)
  elseif kind == "number" then
    self:number(value)
  elseif kind == "boolean" then
    self:put(tostring(value))
  elseif kind ~= "table" or getmetatable(value) then
    error(
      ("a file cannot hold a %s"):format(kind == "table" and "table with a metatable" or kind),
      0
    )
  elseif depth == MAX_DEPTH then
    error(("a table holds itself, or tables nest more than %d deep"):format(MAX_DEPTH), 0)
  else
    self:table(value, (depth or 0) + 1)
  end
end

---A number, or an input's name, which must not be mistaken for one.
function Emitter:quantity(value)
  if type(value) == "string" and literal.is_numeral(value) then
    return self:tagged("name", value)
  end
  self:value(value)
end

---@param values any[]
function Emitter:quantities(values)
  self:list(values, self.quantity)
end

return Emitter

-- Where the numbers of a struct, a union or a vector lie, as plain data for the runtime.
local problem = require "iris.kernel.problem"
local types = require "iris.kernel.types"

local layout = {}

---@class iris.kernel.Layout
---@field kind "scalar"|"list"|"struct"|"union" an array or a vector is a list
---@field size integer
---@field alignment integer
---@field name? string the type's, for messages
---@field type? string of a scalar
---@field item? iris.kernel.Layout of a list
---@field count? integer
---@field fields? {name: string, offset: integer, layout: iris.kernel.Layout}[]

---@class iris.kernel.Member one number, as in irt_member
---@field type string
---@field offset integer
---@field path string such as ".box.corner[2]"

-- Unions of unions can have exponentially many fields in a few bytes.
local MOST_FIELDS = 10000

-- Of larger structs, which can only be pointed at, just the sizes are compared.
local MOST_BYTES_COMPARED = 4096

local lay_out

local function fields_of(type, at, tally)
  local record, fields = type.record, {}
  problem.check_attributes(record.attributes)
  for index, member in ipairs(types.members(type, at)) do
    problem.check_attributes(member.attributes)
    tally.fields = tally.fields + 1
    if tally.fields > MOST_FIELDS then
      problem.unsupported(at, "a type of more than %d fields", MOST_FIELDS)
    elseif types.innermost(member.type).kind == "pointer" then
      problem.unsupported(member.at, "the pointer %s in %s", member.name, types.describe(type))
    end
    fields[index] = {
      name = member.name,
      offset = record.layout.offsets[index],
      layout = lay_out(member.type, member.at or at, tally),
    }
  end
  return fields[1] and fields or problem.unsupported(at, "an empty %s", record.keyword)
end

local function scalar(element, size)
  return { kind = "scalar", type = element, size = size, alignment = size }
end

function lay_out(type, at, tally)
  local size, alignment = types.measure(type, at)
  local laid = { kind = "list", size = size, alignment = alignment }
  if type.kind == "array" then
    laid.count, laid.item = type.length, lay_out(type.target, at, tally)
  elseif type.kind == "vector" then
    laid.name, laid.count = type.name, type.width
    laid.item = scalar(type.element, type.component.size)
  elseif type.record and type.element then
    local members = type.record.members
    laid.name, laid.count = type.record.name, #members
    laid.item = scalar(type.element, members[1].type.size)
  elseif type.record then
    laid.kind, laid.name = type.record.keyword, types.describe(type)
    laid.fields = fields_of(type, at, tally)
  else
    laid.kind, laid.type = "scalar", type.element
  end
  return laid
end

---@param type iris.kernel.Type a record or a vector
---@param at iris.kernel.Position
---@return iris.kernel.Layout
function layout.of(type, at)
  return lay_out(type, at, { fields = 0 })
end

local function visit(laid, offset, path, action)
  if laid.kind == "scalar" then
    action({ type = laid.type, offset = offset, path = path }, laid)
  end
  for index = 1, laid.count or 0 do
    visit(laid.item, offset + (index - 1) * laid.item.size, ("%s[%d]"):format(path, index), action)
  end
  for _, field in ipairs(laid.fields or {}) do
    visit(field.layout, offset + field.offset, path .. "." .. field.name, action)
  end
end

---What decides how a C function takes the struct. Nil where compilers disagree: when only later
---items of an array are misaligned.
---@param laid iris.kernel.Layout
---@return iris.kernel.Member[]?
function layout.members(laid)
  local members, misaligned = {}, {}
  visit(laid, 0, "", function(member, number)
    members[#members + 1] = member
    if member.offset % number.alignment ~= 0 then
      misaligned[member.path:gsub("%[1%]", ""):find("%[") and "later" or "first"] = true
    end
  end)
  return (misaligned.first or not misaligned.later) and members or nil
end

local function place_of(member)
  return ("%s at byte %d"):format(member.type == "bool" and "uint8" or member.type, member.offset)
end

-- Names may differ, but one that both use must mean the same bytes.
local function find_unmatched(ours, theirs)
  local places, by_path, unmatched = {}, {}, nil
  visit(theirs, 0, "", function(member)
    places[place_of(member)], by_path[member.path] = true, place_of(member)
  end)
  visit(ours, 0, "", function(member)
    local place = place_of(member)
    if not unmatched and (not places[place] or (by_path[member.path] or place) ~= place) then
      unmatched = ("%s as %s"):format(member.path:gsub("^%.", ""), place)
    end
  end)
  return unmatched
end

---How two versions' layouts differ, if they do.
---@param a iris.kernel.Layout
---@param a_origin string
---@param b iris.kernel.Layout
---@param b_origin string
---@return string?
function layout.difference(a, a_origin, b, b_origin)
  if a.size ~= b.size then
    return ("has %d bytes in %s and %d in %s"):format(a.size, a_origin, b.size, b_origin)
  elseif a.size > MOST_BYTES_COMPARED then
    return nil
  end
  local format, only_a, only_b =
    "has %s in %s, but not in %s", find_unmatched(a, b), find_unmatched(b, a)
  return only_a and format:format(only_a, a_origin, b_origin)
    or only_b and format:format(only_b, b_origin, a_origin)
end

return layout

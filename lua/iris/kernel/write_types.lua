-- Writes names, types and the definitions of structs.
local problem = require "iris.kernel.problem"
local types = require "iris.kernel.types"

---@class iris.kernel.Writer
local Writer = {}

---@param name string
---@return string
function Writer.ascii(name)
  return (name:gsub("[$\128-\255]", function(byte)
    return ("_x%02x"):format(byte:byte())
  end))
end

---The name of a variable, function or struct. The number keeps it apart from every other, wherever
---its declaration moves, and from the keywords and libraries of C++ and C.
---@param thing {name: string?}
---@return string
function Writer:name(thing)
  if not self.names[thing] then
    self.name_count = self.name_count + 1
    self.names[thing] = ("%s_%d"):format(self.ascii(thing.name or "unnamed"), self.name_count)
  end
  return self.names[thing]
end

---@param name string
---@return string
function Writer:member_name(name)
  return self.ascii(name) .. "_"
end

local function base_type(self, type, at, is_pointed_at)
  type = type.stored_as or type
  if type.kind == "vector" then
    return self:vector_type(type, is_pointed_at)
  elseif type.kind == "opaque" or type.kind == "complex" or type.kind == "function" then
    problem.unsupported(at, "the type %s", type.name or "pointer to function")
  elseif not type.record then
    return types.spell(type)
  elseif not self.names[type.record] then
    table.insert(self.records, type.record)
  end
  return type.record.keyword .. " " .. self:name(type.record)
end

local function qualifiers(self, type)
  local restrict = type.restrict and self.keeps_restrict and "__restrict__ " or ""
  self.has_restrict = self.has_restrict or restrict ~= ""
  return (type.const and "const " or "") .. (type.volatile and "volatile " or "") .. restrict
end

---@param type iris.kernel.Type
---@param name string empty for a type's name alone
---@param at iris.kernel.Position
---@return string
function Writer:declarator(type, name, at)
  local is_pointed_at = false
  while type.kind == "pointer" or type.kind == "array" do
    if type.kind == "pointer" then
      name, is_pointed_at = "*" .. qualifiers(self, type) .. name, true
    else
      local length = type.length and ("%d"):format(type.length) or ""
      name = (name:find("^%*") and "(" .. name .. ")" or name) .. "[" .. length .. "]"
    end
    type = type.target --[[@as iris.kernel.Type]]
  end
  local base = qualifiers(self, type) .. base_type(self, type, at, is_pointed_at)
  return base .. (name ~= "" and " " or "") .. name
end

---@param attributes iris.kernel.Attributes
---@param type? iris.kernel.Type of what is declared, if its typedef's alignment applies
---@return string
function Writer.attributes(attributes, type)
  problem.check_attributes(attributes)
  local aligned = math.max(attributes.aligned or 0, type and types.raised_alignment(type) or 0)
  return (attributes.packed and " __attribute__((packed))" or "")
    .. (aligned > 0 and (" __attribute__((aligned(%d)))"):format(aligned) or "")
end

-- Members lose their const, which the parser has enforced, so that C++ can still copy the whole.
local function define_record(self, record, definitions)
  if definitions[record] or not (record.members or record.problem) then
    return
  end
  definitions[record] = true
  local members = {}
  for index, member in ipairs(types.members({ kind = "record", record = record }, record.at)) do
    local type = types.without_const(member.type)
    local is_packed = record.attributes.packed or member.attributes.packed
    members[index] = self:declarator(type, self:member_name(member.name), member.at)
      .. self.attributes(member.attributes, not is_packed and type or nil)
    local inner = types.innermost(type).record
    if inner then
      define_record(self, inner, definitions)
    end
  end
  if not members[1] then
    problem.unsupported(record.at, "an empty %s", record.keyword)
  end
  local head = record.keyword .. self.attributes(record.attributes) .. " " .. self:name(record)
  table.insert(definitions, ("%s { %s; };\n"):format(head, table.concat(members, "; ")))
end

---Defines the structs and unions that have been named so far.
---@return string
function Writer:record_definitions()
  local declarations, definitions = {}, {}
  for index, record in ipairs(self.records) do -- which grows meanwhile
    declarations[index] = ("%s %s;\n"):format(record.keyword, self:name(record))
    define_record(self, record, definitions)
  end
  return table.concat(declarations) .. table.concat(definitions)
end

return Writer

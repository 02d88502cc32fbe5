-- The vectors of CUDA and HIP. They are structs, and not all are laid out as OpenCL's are.
local types = require "iris.kernel.types"

local COMPONENTS = { longlong = types.long, ulonglong = types.ulong }
for _, name in ipairs(types.COMPONENTS) do
  COMPONENTS[name] = types[name]
end

local function vector(name, component, lanes, widest)
  local members, by_name = {}, {}
  for index = 1, lanes do
    members[index] = { name = ("xyzw"):sub(index, index), type = component, attributes = {} }
    by_name[members[index].name] = index
  end
  local record = {
    keyword = "struct",
    name = name,
    members = members,
    by_name = by_name,
    attributes = { aligned = math.min(component.size * (lanes == 3 and 1 or lanes), widest) },
  }
  return { kind = "record", record = record, element = component.element }
end

---@param widest integer the largest alignment that any has
---@return table<string, iris.kernel.Type> by name
return function(widest)
  local vectors = {}
  for name, component in pairs(COMPONENTS) do
    for lanes = 1, 4 do
      vectors[name .. lanes] = vector(name .. lanes, component, lanes, widest)
    end
  end
  return vectors
end

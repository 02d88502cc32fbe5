-- How one dimension of an array is cut.
local axis = {}

---@class iris.tiling.Axis
---@field extent integer of the array
---@field size integer
---@field stride integer
---@field halo integer

---Tiles end with the first one that reaches the edge, or the last one that starts inside it.
---@param cut iris.tiling.Axis
---@return integer
function axis.count(cut)
  local starting_inside = math.ceil(cut.extent / cut.stride)
  local until_edge = 1 + math.max(0, math.ceil((cut.extent - cut.size) / cut.stride))
  return math.min(starting_inside, until_edge)
end

---@param cut iris.tiling.Axis
---@param index integer
---@param halo integer
---@return integer[] span {first, last}, clipped to the array
function axis.span(cut, index, halo)
  local before = (index - 1) * cut.stride
  return { math.max(1, before + 1 - halo), math.min(cut.extent, before + cut.size + halo) }
end

return axis

-- The orders in which a box of tiles can be visited.
local orders = {}

---Moves `place` to the next tile of the box, or returns false after the last.
---@alias iris.tiling.Step fun(place: integer[], from: integer[], to: integer[]): boolean

---@param loops string the axes' letters, from the outermost loop inwards
---@return iris.tiling.Step
local function nested(loops)
  return function(place, from, to)
    for depth = #loops, 1, -1 do
      local axis = loops:byte(depth) - ("i"):byte() + 1
      if place[axis] < to[axis] then
        place[axis] = place[axis] + 1
        return true
      end
      place[axis] = from[axis]
    end
    return false
  end
end

---A diagonal tile, those to its right, those below it, and then the next diagonal tile.
---@type iris.tiling.Step
local function right_down(place, from, to)
  local down, right = place[1] - from[1], place[2] - from[2]
  local level = math.min(down, right)
  if down == level and place[2] < to[2] then
    place[2] = place[2] + 1
  elseif place[1] < to[1] then
    place[1], place[2] = place[1] + 1, from[2] + level
  else
    place[1], place[2] = from[1] + level + 1, from[2] + level + 1
  end
  return place[1] <= to[1] and place[2] <= to[2]
end

---By the number of dimensions, and then by name.
---@type table<string, iris.tiling.Step>[]
orders.steps = {
  { row_major = nested "i", column_major = nested "i" },
  { row_major = nested "ij", column_major = nested "ji", right_down = right_down },
  { row_major = nested "ijk", column_major = nested "kji" },
}
for loops in ("ijk ikj jik jki kij kji"):gmatch("%S+") do
  orders.steps[3][loops] = nested(loops)
end

---An iterator over the places in a box. It returns the same table each time.
---@param step iris.tiling.Step
---@param from integer[]
---@param to integer[]
---@return fun(): integer[]?
function orders.walk(step, from, to)
  local place, is_over, has_begun = {}, false, false
  for axis, first in ipairs(from) do
    place[axis], is_over = first, is_over or first > to[axis]
  end
  return function()
    is_over = is_over or has_begun and not step(place, from, to)
    has_begun = true
    return not is_over and place or nil
  end
end

return orders

-- A matrix, a vector or the transpose of either, as rows and columns of square tiles.
local tiling = require "iris.tiling"

---@class iris.linalg.Grid
---@field rows integer
---@field columns integer
---@field at fun(i: integer, j: integer): iris.Dmem as it is stored, even if the grid is transposed

---@param x iris.Dmem
---@param side integer
---@param is_transposed? boolean
---@return iris.linalg.Grid
return function(x, side, is_transposed)
  local tiles = tiling(x, side)
  local rows, columns = tiles.counts[1], tiles.counts[2] or 1
  local is_whole, is_vector = rows * columns == 1, #tiles.counts == 1

  local function at(i, j)
    if is_transposed then
      i, j = j, i
    end
    -- The scheduler learns about each view, and `x` outlives this call.
    return is_whole and x or is_vector and tiles:at(i) or tiles:at(i, j)
  end

  if is_transposed then
    rows, columns = columns, rows
  end
  return { rows = rows, columns = columns, at = at }
end

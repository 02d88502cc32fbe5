-- Tables for a terminal.
local columns = {}

local function width_of(cell)
  return select(2, cell:gsub("[^\128-\191]", ""))
end

---The last column is free text, and is not padded.
---@param rows string[][]
---@param alignment? string a letter a column: "r" for right, and otherwise left
---@return string
function columns.format(rows, alignment)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, width_of(cell))
    end
  end
  for index, row in ipairs(rows) do
    local cells = {}
    for column, cell in ipairs(row) do
      local padding = (" "):rep(widths[column] - width_of(cell))
      local is_right = alignment and alignment:sub(column, column) == "r"
      cells[column] = is_right and padding .. cell or column < #row and cell .. padding or cell
    end
    lines[index] = table.concat(cells, "  ") .. "\n"
  end
  return table.concat(lines)
end

return columns

local tables = {}

---@param words string separated by white space
---@return table<string, boolean>
function tables.set(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

---A new table with the fields of all the given ones; later ones win.
---@param ... table
---@return any
function tables.merge(...)
  local merged = {}
  for _, fields in ipairs({ ... }) do
    for key, value in pairs(fields) do
      merged[key] = value
    end
  end
  return merged
end

---@param list any[]
---@param transform fun(item: any, index: integer): any
---@return any[]
function tables.map(list, transform)
  local mapped = {}
  for index, item in ipairs(list) do
    mapped[index] = transform(item, index)
  end
  return mapped
end

---@param map table<string, any>
---@return string[]
function tables.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

return tables

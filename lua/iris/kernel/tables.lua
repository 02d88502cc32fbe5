local tables = {}

-- `pairs`, for a function that each task passes through, which should stay compiled (see
-- iris.luajit). LuaJIT gives a loop its faulty bytecode only if it names `pairs` or `next`.
tables.entries = pairs

---The same, but deaf to `__pairs`.
---@param map table
function tables.raw_entries(map)
  return next, map
end

---@param words string separated by white space
---@param value any what each of them maps to
---@return table<string, any>
function tables.each(words, value)
  local map = {}
  for word in words:gmatch("%S+") do
    map[word] = value
  end
  return map
end

---@param words string
---@return table<string, boolean>
function tables.set(words)
  return tables.each(words, true)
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

---@param list any[] which grows
---@param items any[]
function tables.append_all(list, items)
  for _, item in ipairs(items) do
    list[#list + 1] = item
  end
end

---A float, since integers would wrap round.
---@param list number[]
---@return number
function tables.product(list)
  local result = 1.0
  for _, factor in ipairs(list) do
    result = result * factor
  end
  return result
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

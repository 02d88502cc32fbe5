-- Matrices as Lua tables of rows, and the plain arithmetic that results are checked against.
local api = require "spec.api.support"
local assert = require "luassert"
local iris = require "iris"

local support = setmetatable({}, { __index = api })

support.TOLERANCES = { float = 2e-4, double = 1e-11 }

function support.matrix(rows, columns, element)
  local m = {}
  for i = 1, rows do
    m[i] = {}
    for j = 1, columns do
      m[i][j] = element(i, j)
    end
  end
  return m
end

-- The same numbers in every Lua.
local seed = 1
function support.random(rows, columns)
  return support.matrix(rows, columns, function()
    seed = seed * 16807 % 2147483647
    return seed / 2147483647 - 0.5
  end)
end

function support.map(m, change)
  return support.matrix(#m, #m[1], function(i, j)
    return change(m[i][j], i, j)
  end)
end

-- Symmetric, with a dominant diagonal.
function support.definite(n)
  local m = support.random(n, n)
  return support.map(m, function(value, i, j)
    return value + m[j][i] + (i == j and n or 0)
  end)
end

function support.transposed(m)
  return support.matrix(#m[1], #m, function(i, j)
    return m[j][i]
  end)
end

function support.triangle(m, is_upper, is_unit)
  return support.map(m, function(value, i, j)
    if i == j then
      return is_unit and 1 or value
    end
    return (i < j) == (is_upper or false) and value or 0
  end)
end

function support.product(a, b)
  return support.matrix(#a, #b[1], function(i, j)
    local sum = 0
    for k = 1, #b do
      sum = sum + a[i][k] * b[k][j]
    end
    return sum
  end)
end

function support.sum(alpha, a, beta, b)
  return support.map(a, function(value, i, j)
    return alpha * value + beta * b[i][j]
  end)
end

-- `shape` is for a vector, which is given as one column.
function support.store(m, element_type, shape)
  return iris.dmem(element_type or "double", shape or { #m, #m[1] }, function(i, j)
    return m[i][j or 1]
  end)
end

function support.fetch(x)
  local elements, columns = x:totable(), x.shape[2] or 1
  return support.matrix(x.shape[1], columns, function(i, j)
    return elements[(i - 1) * columns + j]
  end)
end

function support.near(expected, found, element_type)
  local tolerance = support.TOLERANCES[element_type or "double"]
  assert.same({ #expected, #expected[1] }, { #found, #found[1] })
  support.map(expected, function(value, i, j)
    local is_near = math.abs(value - found[i][j]) <= tolerance -- false for a NaN
    if not is_near then
      error(("element %d, %d is %s, not %s"):format(i, j, found[i][j], value))
    end
  end)
end

-- Every table that sets each of the keys to true or false.
function support.combinations(keys)
  local list = {}
  for number = 0, 2 ^ #keys - 1 do
    local flags = {}
    for bit, key in ipairs(keys) do
      flags[key] = math.floor(number / 2 ^ (bit - 1)) % 2 == 1
    end
    list[#list + 1] = flags
  end
  return list
end

-- The task, and reading `result`, must both raise `text`.
function support.fails(text, task, result)
  for _, action in ipairs { task.wait, result.totable } do
    local succeeded, message = pcall(action, action == task.wait and task or result)
    assert.is_false(succeeded, "a failure was expected")
    assert.is_truthy(message:find(text .. "%f[%D]"), message)
  end
  assert.is_false((pcall(iris.synchronize)))
end

return support

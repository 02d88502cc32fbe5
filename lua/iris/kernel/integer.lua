-- Exact 64-bit arithmetic for constant expressions, which Lua 5.1's numbers cannot hold.
local integer = {}

---Two's complement, in unsigned 32-bit halves.
---@class iris.kernel.Integer
---@field high number
---@field low number

local HALF = 2 ^ 32
local floor = math.floor

local function make(high, low)
  return { high = (high + floor(low / HALF)) % HALF, low = low % HALF }
end

---@param number number
---@return iris.kernel.Integer
function integer.from(number)
  return make(0, number)
end

local function is_negative(a)
  return a.high >= HALF / 2
end

---Exact up to 2^53.
---@param a iris.kernel.Integer
---@return integer
function integer.tonumber(a)
  return floor((is_negative(a) and a.high - HALF or a.high) * HALF + a.low)
end

---@param a iris.kernel.Integer
---@return string
function integer.hexadecimal(a)
  return ("0x%08x%08x"):format(a.high, a.low)
end

---@param a iris.kernel.Integer
---@return boolean
function integer.is_zero(a)
  return a.high == 0 and a.low == 0
end

---What is left of `a` in a type of `size` bytes.
---@param a iris.kernel.Integer
---@param size integer
---@param signed? boolean
---@return iris.kernel.Integer
function integer.truncate(a, size, signed)
  if size == 8 then
    return a
  end
  local range = 2 ^ (8 * size)
  local low = a.low % range
  return make(0, signed and low >= range / 2 and low - range or low)
end

local function add(a, b)
  return make(a.high + b.high, a.low + b.low)
end

local function subtract(a, b)
  return make(a.high - b.high, a.low - b.low)
end

-- In 16-bit steps, so that no product passes 2^53.
local function multiply(a, b)
  local product = make(0, 0)
  for _, digit in ipairs({ b.high / 65536, b.high, b.low / 65536, b.low }) do
    local factor = floor(digit) % 65536
    product = make(product.high * 65536 + a.high * factor, product.low * 65536 + a.low * factor)
  end
  return product
end

local function less(a, b, signed)
  if signed and is_negative(a) ~= is_negative(b) then
    return is_negative(a)
  end
  return a.high < b.high or (a.high == b.high and a.low < b.low)
end

local function power_of_two(exponent)
  return exponent < 32 and make(0, 2 ^ exponent) or make(2 ^ (exponent - 32), 0)
end

local function negate_if(condition, a)
  return condition and make(-a.high, -a.low) or a
end

local function divide_unsigned(a, b)
  local quotient, remainder = a, make(0, 0)
  for _ = 1, 64 do
    local overflows = is_negative(remainder)
    remainder = make(2 * remainder.high, 2 * remainder.low + (is_negative(quotient) and 1 or 0))
    local fits = overflows or not less(remainder, b)
    remainder = fits and subtract(remainder, b) or remainder
    quotient = make(2 * quotient.high, 2 * quotient.low + (fits and 1 or 0))
  end
  return quotient
end

local function divide(a, b, signed)
  local negative_a, negative_b = signed and is_negative(a), signed and is_negative(b)
  local quotient = divide_unsigned(negate_if(negative_a, a), negate_if(negative_b, b))
  return negate_if(negative_a ~= negative_b, quotient)
end

local function complement_if(condition, a)
  return condition and make(-a.high, -a.low - 1) or a
end

local function and_halves(x, y)
  local result = 0
  for bit = 0, 31 do
    result = result + floor(x / 2 ^ bit) % 2 * (floor(y / 2 ^ bit) % 2) * 2 ^ bit
  end
  return result
end

local function bitwise_and(a, b)
  return make(and_halves(a.high, b.high), and_halves(a.low, b.low))
end

local function bitwise_or(a, b)
  return subtract(add(a, b), bitwise_and(a, b))
end

local function comparison(below, equal, above)
  return function(a, b, signed)
    return make(0, less(a, b, signed) and below or less(b, a, signed) and above or equal)
  end
end

---C's operators. A divisor is not zero, and a shift count is below 64.
---@type table<string, fun(a: iris.kernel.Integer, b: iris.kernel.Integer, signed?: boolean): table>
integer.operators = {
  ["+"] = add,
  ["-"] = subtract,
  ["*"] = multiply,
  ["/"] = divide,
  ["%"] = function(a, b, signed)
    return subtract(a, multiply(divide(a, b, signed), b))
  end,
  ["<<"] = function(a, b)
    return multiply(a, power_of_two(b.low))
  end,
  [">>"] = function(a, b, signed)
    local negative = signed and is_negative(a)
    return complement_if(negative, divide_unsigned(complement_if(negative, a), power_of_two(b.low)))
  end,
  ["&"] = bitwise_and,
  ["|"] = bitwise_or,
  ["^"] = function(a, b)
    return subtract(bitwise_or(a, b), bitwise_and(a, b))
  end,
  ["<"] = comparison(1, 0, 0),
  ["<="] = comparison(1, 1, 0),
  ["=="] = comparison(0, 1, 0),
  ["!="] = comparison(1, 0, 1),
  [">="] = comparison(0, 1, 1),
  [">"] = comparison(0, 0, 1),
}

---@param digits string
---@param base integer
---@return iris.kernel.Integer? value nil if a digit is wrong, or the number too large
function integer.parse(digits, base)
  local value = make(0, 0)
  for character in digits:gmatch(".") do
    local digit = tonumber(character, base)
    if not digit or value.high * base + floor((value.low * base + digit) / HALF) >= HALF then
      return nil
    end
    value = make(value.high * base, value.low * base + digit)
  end
  return value
end

return integer

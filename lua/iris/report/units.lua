-- Quantities as people read them. page/units.js does the same in the browser.
local units = {}

local BYTE_UNITS = { "B", "KiB", "MiB", "GiB", "TiB" }
local TIME_UNITS = { "ns", "us", "ms", "s" }

---@param bytes number
---@return string
function units.bytes(bytes)
  local unit = 1
  while bytes >= 1024 and unit < #BYTE_UNITS do
    bytes, unit = bytes / 1024, unit + 1
  end
  return (unit == 1 and "%.0f %s" or "%.1f %s"):format(bytes, BYTE_UNITS[unit])
end

---Three significant digits.
---@param microseconds number
---@return string
function units.time(microseconds)
  local value, unit = microseconds * 1000, 1
  while value >= 999.5 and unit < #TIME_UNITS do
    value, unit = value / 1000, unit + 1
  end
  local decimals = (unit == 1 or value >= 99.95) and 0 or value >= 9.995 and 1 or 2
  return ("%." .. decimals .. "f %s"):format(value, TIME_UNITS[unit])
end

---@param fraction number
---@return string
function units.percent(fraction)
  return ("%.1f%%"):format(100 * fraction)
end

---@param count number
---@param noun? string made plural as needed
---@return string
function units.count(count, noun)
  local digits = ("%.0f"):format(count):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", "")
  return noun and digits .. " " .. noun .. (count == 1 and "" or "s") or digits
end

return units

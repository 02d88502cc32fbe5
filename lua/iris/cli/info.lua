-- `iris info`: what the runtime would find if a script started now.
local info = { summary = "List the devices, and why any back end is absent." }

local UNITS = { "B", "KiB", "MiB", "GiB", "TiB" }

local function format_bytes(bytes)
  local unit = 1
  while bytes >= 1024 and unit < #UNITS do
    bytes, unit = bytes / 1024, unit + 1
  end
  return ("%.1f %s"):format(bytes, UNITS[unit])
end

---The last column is free text, and is not padded.
---@param rows string[][]
local function print_table(rows)
  local widths = {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, #cell)
    end
  end
  for _, row in ipairs(rows) do
    for column = 1, #row - 1 do
      io.write(row[column], (" "):rep(widths[column] - #row[column] + 2))
    end
    io.write(row[#row], "\n")
  end
end

local function print_devices(devices)
  local rows = { { "DEVICE", "KIND", "MEMORY", "MODEL" } }
  for _, device in ipairs(devices) do
    rows[#rows + 1] = { device.name, device.kind, format_bytes(device.memory), device.model }
  end
  print_table(rows)
end

local function print_absent(absent)
  local rows = { { "ABSENT", "REASON" } }
  for _, entry in ipairs(absent) do
    rows[#rows + 1] = { entry.backend, entry.reason }
  end
  print_table(rows)
end

function info.run()
  local iris = require "iris"
  print_devices(iris.devices())
  local absent = iris.absent()
  if #absent > 0 then
    print()
    print_absent(absent)
  end
end

return info

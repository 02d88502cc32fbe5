-- The devices of a running runtime, and the words that select them.
local core = require "iris.core"
local misuse = require "iris.misuse"
local tables = require "iris.kernel.tables"

---@alias iris.DeviceSet table<integer, true> by index
---@alias iris.Selector iris.Device|string|(iris.Device|string)[]

---Scripts are handed `devices` and may change them, so nothing else is read from those.
---@class iris.Machine: iris.policy.Venue
---@field devices iris.Device[]
---@field backends table<string, iris.DeviceSet> those that have a device
---@field names string[]
---@field selections table<string|iris.Device, iris.DeviceSet>
---@field absences table<string, string> why each other back end has none
---@field languages iris.kernel.Languages
local Machine = {}
Machine.__index = Machine

local KINDS = { cpu = true, gpu = true, fpga = true, accelerator = true }

local Device = {}

function Device:__tostring()
  return self.name
end

local function add(sets, key, index)
  sets[key] = sets[key] or {}
  sets[key][index] = true
end

local function find_absences(present)
  local absences = {}
  for _, backend in ipairs(core.backends()) do
    absences[backend] = not present[backend] and "archs or IRIS_ARCHS leaves it out" or nil
  end
  for _, absent in ipairs(core.absent()) do
    absences[absent.backend] = absent.reason
  end
  return absences
end

---@return iris.Machine
function Machine.discover()
  local devices, names, backends, selections = core.devices(), {}, {}, {}
  for index, device in ipairs(devices) do
    setmetatable(device, Device)
    names[index] = device.name
    add(backends, device.backend, index)
    for _, key in ipairs { device, device.name, device.kind, device.backend } do
      add(selections, key, index)
    end
  end
  local absences, languages = find_absences(backends), core.languages()
  for backend in pairs(absences) do
    languages[backend] = false
  end
  return setmetatable({
    engine = core,
    devices = devices,
    names = names,
    backends = backends,
    selections = selections,
    absences = absences,
    languages = languages,
  }, Machine)
end

---The back ends that might have had a device for `word`, a kind, a back end or a device's name.
local function candidates(word)
  return KINDS[word] and core.backends() or { word:match("^[^:]*") }
end

---The devices that there are, and why there are none for `words`.
---@param words string[]
---@return string
function Machine:explain_absence(words)
  local names = self.names[1] and table.concat(self.names, ", ") or "none"
  local parts, seen = { "the devices are " .. names }, {}
  for _, word in ipairs(words) do
    for _, backend in ipairs(candidates(word)) do
      local is_relevant = backend ~= "openmp" or word == "cpu" or not KINDS[word]
      if self.absences[backend] and is_relevant and not seen[backend] then
        parts[#parts + 1] = ("%s: %s"):format(backend, self.absences[backend])
        seen[backend] = true
      end
    end
  end
  return table.concat(parts, "; ")
end

---A word that selects nothing here may on another machine, but a misspelt one never does.
---@private
---@return iris.DeviceSet
function Machine:select_one(subject, item)
  if self.selections[item] then
    return self.selections[item]
  elseif getmetatable(item) == Device then
    misuse.raise("%s: the device %s was found before iris.finalize", subject, tostring(item))
  elseif type(item) ~= "string" then
    local format = "%s: on takes a device, its name, a kind, a back end or a list of those, not %s"
    misuse.raise(format, subject, misuse.describe(item))
  end
  local backend = item:match("^(%w+):%d+$") or item
  if not (KINDS[item] or self.backends[backend] or self.absences[backend]) then
    local format = '%s: "%s" is not a device, a kind or a back end; %s'
    misuse.raise(format, subject, item, self:explain_absence {})
  end
  return {}
end

---Raises unless it selects a device.
---@param subject string for messages
---@param on iris.Selector
---@return iris.DeviceSet
function Machine:select(subject, on)
  local items, selected = misuse.list_length(on) and on or { on }, {}
  ---@cast items any[]
  for _, item in ipairs(items) do
    for index in tables.entries(self:select_one(subject, item)) do
      selected[index] = true
    end
  end
  if not next(selected) then
    local wanted = items[1] and '"' .. table.concat(items, '" or "') .. '"' or "an empty list"
    misuse.raise("%s: there is no device for %s: %s", subject, wanted, self:explain_absence(items))
  end
  return selected
end

return Machine

-- Which devices can run a kernel.
local misuse = require "iris.misuse"
local runtime = require "iris.runtime"
local tables = require "iris.kernel.tables"

---@param machine iris.Machine
---@param refused table<string, string> by back end
local function explain(machine, refused, was_narrowed)
  local reasons = {}
  for backend, refusal in pairs(refused) do
    reasons[#reasons + 1] = ("%s: %s"):format(backend, refusal)
  end
  table.sort(reasons)
  -- An absent back end might have taken it.
  reasons[#reasons + 1] = not was_narrowed and machine:explain_absence { "cpu" } or nil
  return table.concat(reasons, "; ")
end

---The devices of `allowed` that have a version of the kernel. Raises if there are none.
---@param description iris.kernel.Description
---@param allowed? iris.DeviceSet by default all
---@return iris.DeviceSet
return function(description, allowed)
  local machine, eligible, refused = runtime.need(), {}, {}
  for backend, devices in tables.entries(machine.backends) do
    for index in tables.entries(devices) do
      if not allowed or allowed[index] then
        eligible[index] = description.versions[backend] and true
        refused[backend] = description.refusals[backend]
      end
    end
  end
  if not next(eligible) then
    local where = allowed and "any of the devices asked for" or "any device"
    local reasons = explain(machine, refused, allowed ~= nil)
    misuse.raise("kernel %s cannot run on %s: %s", description.name, where, reasons)
  end
  return eligible
end

-- Matches a kernel's tags to the properties of devices. Of the devices that suit the most tags,
-- the first to fall idle takes the task.
--
--   iris.policy.load("rules", "scripts/policies/rules.lua")
--   kernel:with { policy = "rules", meta = { tags = { "parallel", "large" } } }
--
-- A tag's rule lists properties of a device. Text must occur in the property, and a number is the
-- least that it may be. `params` adds rules, or replaces these.
local RULES = {
  parallel = { kind = "gpu" },
  branchy = { kind = "cpu" },
  large = { free_memory = 2 ^ 32 },
}

local function suits(device, rule)
  for property, wanted in pairs(rule) do
    local value = device[property]
    if type(wanted) == "number" and value < wanted then
      return false
    elseif type(wanted) == "string" and not value:find(wanted, 1, true) then
      return false
    end
  end
  return true
end

local function score(device, tags, rules)
  local suited = 0
  for _, tag in ipairs(tags) do
    local rule = rules[tag] or RULES[tag] or error("there is no rule for the tag " .. tag)
    suited = suited + (suits(device, rule) and 1 or 0)
  end
  return suited
end

local policy = {}

function policy.init(params)
  return params
end

---@param task iris.policy.Task
---@param devices iris.policy.Device[]
function policy.select(task, devices, rules)
  local best, most = {}, 0
  for _, device in ipairs(devices) do
    local suited = score(device, task.meta.tags or {}, rules)
    if suited > most then
      best, most = { device }, suited
    elseif suited == most then
      best[#best + 1] = device
    end
  end
  return best
end

return policy

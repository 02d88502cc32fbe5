-- Picks the earliest finish by the roofline model: a kernel takes as long as its arithmetic or its
-- memory traffic, whichever is slower. It needs no trial runs.
--
--   iris.policy.load("roofline", "scripts/policies/roofline.lua")
--   saxpy:with { policy = "roofline", meta = { flops = 2, bytes = 12 } }  -- for each work-item
--
-- `params` gives the peaks of your own devices, by name or by kind. `flops`, `bytes` and `link`,
-- which brings missing inputs, are for each second; `launch` is in seconds.
local PEAKS = {
  cpu = { flops = 2e11, bytes = 5e10, link = 2e10, launch = 0 },
  gpu = { flops = 2e13, bytes = 1e12, link = 2e10, launch = 5e-6 },
}

---@param task iris.policy.Task
---@param device iris.policy.Device
local function finish_time(task, device, peak)
  local work = task.meta
  local each = math.max((work.flops or 0) / peak.flops, (work.bytes or 0) / peak.bytes)
  local fetch = task:missing_bytes(device) / peak.link
  return device.busy_seconds + fetch + peak.launch + task.items * each
end

local policy = {}

function policy.init(params)
  return params
end

---@param task iris.policy.Task
---@param devices iris.policy.Device[]
function policy.select(task, devices, peaks)
  local best, earliest = devices[1], math.huge
  for _, device in ipairs(devices) do
    local peak = peaks[device.name] or peaks[device.kind] or PEAKS[device.kind] or PEAKS.gpu
    local time = finish_time(task, device, peak)
    if time < earliest then
      best, earliest = device, time
    end
  end
  return best
end

return policy

-- Sends a task to the device that lacks the fewest bytes of its inputs, and among equals to the
-- one with the shortest queue.
--
--   IRIS_POLICY=scripts/policies/locality.lua lua program.lua

---@param task iris.policy.Task
---@param devices iris.policy.Device[]
return function(task, devices)
  local best, least = devices[1], task:missing_bytes(devices[1])
  for i = 2, #devices do
    local device = devices[i]
    local missing = task:missing_bytes(device)
    if missing < least or (missing == least and device.queued < best.queued) then
      best, least = device, missing
    end
  end
  return best
end

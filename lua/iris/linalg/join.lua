-- One task that stands for several.
local new_task = require "iris.builder"

---@param tasks iris.Task[] at least one
---@return iris.Task
return function(tasks)
  if #tasks == 1 then
    return tasks[1]
  end
  local joint = new_task()
  for _, task in ipairs(tasks) do
    joint:depend(task)
  end
  return joint:submit()
end

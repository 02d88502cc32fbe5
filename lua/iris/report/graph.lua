-- The tasks of a trace, their dependencies and the critical path.
local is_earlier = require("iris.report.trace").is_earlier

local graph = {}

local MAX_TASKS_NAMED = 8

---@class iris.report.Task
---@field number number
---@field commands iris.report.Slice[]
---@field main iris.report.Slice the command that stands for the task
---@field time number the sum of its commands' durations
---@field error? string
---@field after iris.report.Task[]

---@class iris.report.Graph
---@field tasks iris.report.Task[] by number
---@field dependencies integer
---@field critical_path iris.report.Task[] the chain of dependent tasks with the most time in it

---A task is known by its kernel rather than by the copies around it.
local function is_more_telling(a, b)
  if (a.category == "kernel") ~= (b.category == "kernel") then
    return a.category == "kernel"
  end
  return a.duration > b.duration
end

local function new_task(number, commands)
  table.sort(commands, is_earlier)
  local task = { number = number, commands = commands, main = commands[1], time = 0, after = {} }
  for _, command in ipairs(commands) do
    task.time = task.time + command.duration
    task.error = task.error or command.error
    task.main = is_more_telling(command, task.main) and command or task.main
  end
  return task
end

local function collect_tasks(slices)
  local numbers, commands = {}, {}
  for _, slice in ipairs(slices) do
    if slice.category ~= "transfer" then
      if not commands[slice.task] then
        numbers[#numbers + 1], commands[slice.task] = slice.task, {}
      end
      table.insert(commands[slice.task], slice)
    end
  end
  table.sort(numbers)
  local tasks = {}
  for index, number in ipairs(numbers) do
    tasks[index] = new_task(number, commands[number])
  end
  return tasks
end

---Leaves out repeats, and tasks that are not in the trace.
---@return integer dependencies
local function link(tasks)
  local by_number, last_follower, count = {}, {}, 0
  for _, task in ipairs(tasks) do
    by_number[task.number] = task
  end
  for _, task in ipairs(tasks) do
    for _, command in ipairs(task.commands) do
      for _, number in ipairs(command.after or {}) do
        if by_number[number] and last_follower[number] ~= task then
          task.after[#task.after + 1], last_follower[number] = by_number[number], task
          count = count + 1
        end
      end
    end
  end
  return count
end

---@param stack iris.report.Task[] each waits for the next, and the last for `repeated`
local function refuse_cycle(stack, repeated)
  local first, words = #stack, {}
  while stack[first] ~= repeated do
    first = first - 1
  end
  for index = first, math.min(#stack, first + MAX_TASKS_NAMED - 1) do
    words[#words + 1] = ("%.0f"):format(stack[index].number)
  end
  words[#words + 1] = first + MAX_TASKS_NAMED <= #stack and "..." or nil
  words[#words + 1] = words[1]
  error("its dependencies form a cycle: task " .. table.concat(words, " after "), 0)
end

---Depth first, on a stack of our own: a chain may be as long as the trace.
local function in_dependency_order(tasks)
  local order, edges_followed, is_placed = {}, {}, {}
  for _, root in ipairs(tasks) do
    local stack = is_placed[root] and {} or { root }
    while stack[1] do
      local task = stack[#stack]
      edges_followed[task] = (edges_followed[task] or 0) + 1
      local earlier = task.after[edges_followed[task]]
      if not earlier then
        order[#order + 1], is_placed[task], stack[#stack] = task, true, nil
      elseif not edges_followed[earlier] then
        stack[#stack + 1] = earlier
      elseif not is_placed[earlier] then
        refuse_cycle(stack, earlier)
      end
    end
  end
  return order
end

local function heaviest(tasks, weights)
  local best = tasks[1]
  for _, task in ipairs(tasks) do
    best = weights[task] >= weights[best] and task or best
  end
  return best
end

local function critical_path(tasks)
  local chain_time, previous = {}, {}
  for _, task in ipairs(in_dependency_order(tasks)) do
    previous[task] = heaviest(task.after, chain_time)
    chain_time[task] = task.time + (chain_time[previous[task]] or 0)
  end
  local backwards, path = { heaviest(tasks, chain_time) }, {}
  while previous[backwards[#backwards]] do
    backwards[#backwards + 1] = previous[backwards[#backwards]]
  end
  for index = #backwards, 1, -1 do
    path[#path + 1] = backwards[index]
  end
  return path
end

---Raises if the dependencies form a cycle.
---@param trace iris.report.Trace
---@return iris.report.Graph
function graph.build(trace)
  local tasks = collect_tasks(trace.slices)
  local dependencies = link(tasks)
  return { tasks = tasks, dependencies = dependencies, critical_path = critical_path(tasks) }
end

return graph

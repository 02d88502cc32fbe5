-- Gives a graph's tasks to the engine, and runs them.
local Binder = require "iris.graph.binder"
local core = require "iris.core"
local intercept = require "iris.graph.intercept"
local misuse = require "iris.misuse"
local tables = require "iris.kernel.tables"

local replay = {}

local NONE = {}

---@param state iris.graph.State
---@return iris.graph.Binder
local function new_binder(state, plan, values, make)
  return Binder.new {
    plan = plan,
    values = values,
    kernel_named = state.kernel_named,
    make = make,
  }
end

---An input has a variable for each type that it is passed as.
---@param state iris.graph.State
local function vary(state, command, position, name, element_type)
  local variables, key = state.variables, element_type .. " " .. name
  if not variables[key] then
    variables[#variables + 1] = { name = name, type = element_type }
    variables[key] = #variables
  end
  core.vary(command, position, variables[key])
end

---@param state iris.graph.State
---@param planned iris.graph.Command
local function add_variables(state, binder, planned, command)
  if planned.kind == "fill" and type(planned.value) == "string" then
    vary(state, command, 2, planned.value, binder:buffer(planned.memory).type)
  end
  for position, arg in ipairs(planned.kind == "kernel" and planned.args or NONE) do
    if type(arg.value) == "string" then
      local kernel = core.kernel_settings(state.kernel_named(planned.name))
      local param = kernel.description.params[position]
      if param.kind == "scalar" then
        vary(state, command, position, arg.value, param.type or "bool")
      else
        state.shaping[arg.value] = true
      end
    end
  end
end

---@param g iris.Graph
function replay.build(g)
  local state = core.graph_state(g)
  local binder = new_binder(state, state.plan, state.values, intercept.real)
  state.variables, state.shaping = {}, binder.shaping
  core.graph_clear(g)
  binder:each_task(function(task)
    local commands = binder:commands(task)
    for index, planned in ipairs(task.commands) do
      add_variables(state, binder, planned, commands[index])
      state.calls[#state.calls + 1] = planned.call and commands[index] or nil
    end
    core.graph_add(g, commands, binder:placement(task, NONE), task.depends)
  end)
end

---@param binder iris.graph.Binder
---@param task iris.graph.Task
local function prepare_submission(binder, task, submitted)
  local first = task.commands[1]
  if first and first.call then
    return function()
      return core.host(binder:call(first))
    end
  end
  local commands = binder:commands(task)
  binder:placement(task, NONE)
  return function()
    local after = {}
    for position, earlier in ipairs(task.depends) do
      after[position] = submitted[earlier]
    end
    return core.submit(commands, binder:placement(task, after))
  end
end

---Submits the tasks as a script would, once all have been checked.
---@param state iris.graph.State
---@param values table<string, any> of every input
---@param after_each? fun(task: iris.Task)
---@return iris.Task task that ends with the last of them
function replay.afresh(state, values, after_each)
  local binder, submissions, submitted = new_binder(state, state.original, values, core), {}, {}
  binder:each_task(function(task, index)
    submissions[index] = prepare_submission(binder, task, submitted)
  end)
  for index, submit in ipairs(submissions) do
    submitted[index] = submit()
    if after_each then
      after_each(submitted[index])
    end
  end
  return core.submit({}, core.placement { name = "end of a graph", after = submitted })
end

local function is_alike(recorded, given)
  return core.kind(given) == "iris.dmem"
    and (given.type == recorded.type or not (given.type and recorded.type))
    and table.concat(given.shape, " ") == table.concat(recorded.shape, " ")
end

local function shape_text(x)
  return ("a DMEM of %s, {%s}"):format(x.type or "bytes", table.concat(x.shape, ", "))
end

---Other sizes are for a run that also changes what the ranges are made of.
local function check_buffer(name, recorded, given, is_reshaped)
  local is_dmem = core.kind(given) == "iris.dmem"
  if not (is_dmem and (is_reshaped or is_alike(recorded, given))) then
    local found = is_dmem and shape_text(given) or misuse.describe(given)
    misuse.raise("the graph's input %s must be %s, not %s", name, shape_text(recorded), found)
  end
end

---@param known table<string, any>
---@param name string
function replay.check_name(known, name)
  if known[name] == nil then
    local names = next(known) and misuse.list_keys(known) or "none"
    misuse.raise("the graph has no input %s (it has %s)", misuse.describe(name), names)
  end
end

---@param state iris.graph.State
---@return boolean is_reshaped, boolean has_swaps
local function check_changes(state, inputs)
  local is_reshaped, has_swaps = false, false
  for name, value in tables.entries(inputs) do
    replay.check_name(state.replaceable, name)
    is_reshaped = is_reshaped or state.shaping[name] and value ~= state.values[name]
  end
  for name, value in tables.entries(inputs) do
    local recorded = state.values[name]
    if core.kind(recorded) == "iris.dmem" and value ~= recorded then
      check_buffer(name, recorded, value, is_reshaped)
      has_swaps = true
    end
  end
  return is_reshaped, has_swaps
end

---Unchanged inputs are listed too, so that the engine sees any that share data with changed ones.
---@param state iris.graph.State
local function list_swaps(state, inputs)
  local swaps = {}
  for name in tables.entries(state.replaceable) do
    local recorded = state.values[name]
    if core.kind(recorded) == "iris.dmem" then
      swaps[#swaps + 1], swaps[#swaps + 2] = recorded, inputs[name] or recorded
    end
  end
  return swaps
end

---@param state iris.graph.State
local function list_variables(state, inputs)
  local list = {}
  for index, variable in ipairs(state.variables) do
    local value = inputs[variable.name]
    list[3 * index - 2], list[3 * index - 1] = variable.name, variable.type
    list[3 * index] = value == nil and state.values[variable.name] or value
  end
  return list
end

---What the engine's graph cannot express is submitted afresh, as is all that a recorder must see.
---@param g iris.Graph
---@param inputs table<string, any>
---@return iris.Task
function replay.run(g, inputs)
  local state = core.graph_state(g)
  local is_reshaped, has_swaps = check_changes(state, inputs)
  local task = not (is_reshaped or intercept.is_active())
    and core.graph_run(
      g,
      has_swaps and list_swaps(state, inputs) or NONE,
      state.variables[1] and list_variables(state, inputs) or NONE
    )
  return task or replay.afresh(state, tables.merge(state.values, inputs))
end

return replay

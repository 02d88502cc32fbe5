-- A graph as scripts have it: a plan, with the DMEMs, numbers and kernels that its names stand for.
local Inputs = require "iris.graph.inputs"
local core = require "iris.core"
local edges_of = require "iris.graph.edges"
local file = require "iris.graph.file"
local find_kernels = require "iris.graph.kernels"
local functions = require "iris.graph.functions"
local intercept = require "iris.graph.intercept"
local misuse = require "iris.misuse"
local replay = require "iris.graph.replay"
local runtime = require "iris.runtime"
local save = require "iris.graph.save"
local tables = require "iris.kernel.tables"

---@class iris.graph.LoadOptions
---@field kernels? table<string, iris.Kernel> by the names in the file
---@field functions? "skip"|(function|false)[] of its host tasks, in order

---@class iris.graph.State
---@field plan iris.graph.Plan
---@field original iris.graph.Plan before any pass, so it holds for any inputs
---@field values table<string, any> of its inputs, and of the buffers that it names itself
---@field replaceable table<string, any> by the names that a run may give
---@field kernels table<string, iris.Kernel>
---@field kernel_named fun(name: string): iris.Kernel
---@field variables table the name and type of each of the engine's, and their indices by key
---@field shaping table<string, boolean> the inputs that the engine's graph has built in
---@field is_loaded boolean so its inputs may overlap
---@field calls iris.core.Command[] of host tasks, which unfinished runs may need
---@field earlier iris.Task[] outside the graph, that some of its tasks follow
---@field runs iris.Task[] that g:wait has yet to wait for
---@field prune_at integer
---@field latest? iris.Task

local bound = {}

local NONE = {}
local FEWEST_RUNS_BETWEEN_PRUNINGS = 64

---@param subject string for messages
---@return table<string, any>
function bound.check_inputs(subject, inputs)
  if inputs ~= nil and type(inputs) ~= "table" then
    misuse.raise("%s takes a table of inputs, not %s", subject, misuse.describe(inputs))
  end
  for name in tables.entries(inputs or NONE) do
    if type(name) ~= "string" then
      misuse.raise("%s: inputs have names, and %s is none", subject, misuse.describe(name))
    end
  end
  return inputs or NONE
end

---A file's ranges and views are for the sizes that it was saved with.
---@param buffer iris.graph.Buffer
local function check_described(name, buffer, x)
  local shape = table.concat(buffer.shape, ", ")
  if core.kind(x) == "iris.dmem" and table.concat(x.shape, ", ") ~= shape then
    local format = "the graph's input %s must have the shape {%s}, not {%s}"
    misuse.raise(format, misuse.describe(name), shape, table.concat(x.shape, ", "))
  end
end

---@param buffer iris.graph.Buffer
local function allocate(buffer)
  if not buffer.type then
    return core.mem(buffer.shape[1])
  end
  return core.dmem(buffer.type, buffer.shape, buffer.initial ~= "" and buffer.initial or nil)
end

---@param plan iris.graph.Plan
local function complete(plan, inputs)
  local values = tables.merge(plan.defaults, inputs)
  for name, buffer in pairs(plan.buffers) do
    if values[name] ~= nil then
      check_described(name, buffer, values[name])
    elseif buffer.temporary or buffer.initial then
      values[name] = allocate(buffer)
    end
  end
  return values
end

---@param plan iris.graph.Plan
---@param inputs table<string, any>
---@param options? { kernels?: table, replaceable?: table, earlier?: iris.Task[] }
---@return iris.Graph
function bound.new(plan, inputs, options)
  runtime.need()
  options = options or NONE
  local values, kernels = complete(plan, inputs), tables.merge(options.kernels or NONE)
  local g = core.graph {
    plan = plan,
    original = plan,
    values = values,
    replaceable = tables.merge(options.replaceable or values),
    kernels = kernels,
    kernel_named = find_kernels(plan, kernels),
    variables = {},
    shaping = {},
    is_loaded = not options.replaceable,
    calls = {},
    earlier = options.earlier or {},
    runs = {},
    prune_at = FEWEST_RUNS_BETWEEN_PRUNINGS,
  }
  replay.build(g)
  return g
end

local function check_path(subject, path)
  if type(path) ~= "string" then
    misuse.raise("%s takes a file's path, not %s", subject, misuse.describe(path))
  end
  return path
end

---A misspelt name would otherwise leave its input as it was recorded.
---@param plan iris.graph.Plan
local function check_names(plan, inputs)
  local known = tables.merge(plan.defaults)
  for _, name in ipairs(plan.inputs) do
    known[name] = true
  end
  for name, buffer in pairs(plan.buffers) do
    known[name] = not buffer.parent or nil
  end
  for name in pairs(inputs) do
    replay.check_name(known, name)
  end
end

---@param path string
---@param inputs? table<string, any>
---@param options? iris.graph.LoadOptions
---@return iris.Graph
function bound.load(path, inputs, options)
  local subject = "iris.graph.load"
  inputs = bound.check_inputs(subject, inputs)
  options = misuse.check_options(subject, options, { kernels = true, functions = true })
  local kernels = bound.check_inputs(subject .. ": kernels", options.kernels)
  local plan = misuse.relay(file.read, check_path(subject, path))
  check_names(plan, inputs)
  return bound.new(functions.supply(plan, options.functions), inputs, { kernels = kernels })
end

---@param g iris.Graph
---@return iris.graph.Plan plan, table<string, any> inputs, table<string, iris.Kernel> kernels
function bound.contents(g)
  local state = core.graph_state(g)
  return state.plan, state.values, state.kernels
end

---Submits each task once the one before has finished.
---@param g iris.Graph
function bound.run_in_order(g)
  local state = core.graph_state(g)
  replay
    .afresh(state, state.values, function(task)
      task:wait()
    end)
    :wait()
end

local methods = core.graph_methods

---Keeps the unfinished runs, and the first that failed unless one has been raised.
---@param state iris.graph.State
---@param has_failure? boolean
local function prune(state, has_failure)
  local kept = {}
  for _, run in ipairs(state.runs) do
    local finished, succeeded = core.progress(run)
    kept[#kept + 1] = not (succeeded or finished and has_failure) and run or nil
    has_failure = has_failure or finished and not succeeded
  end
  state.runs, state.prune_at = kept, 2 * #kept + FEWEST_RUNS_BETWEEN_PRUNINGS
end

---@param g iris.Graph
---@param inputs? table<string, any>
---@return iris.Task
function methods.run(g, inputs)
  local state = core.graph_state(g)
  inputs = bound.check_inputs("run", inputs)
  while state.earlier[1] do
    state.earlier[#state.earlier]:wait()
    state.earlier[#state.earlier] = nil
  end
  local task = replay.run(g, inputs)
  if not intercept.is_holding_back() then
    state.runs[#state.runs + 1], state.latest = task, task
  end
  if #state.runs >= state.prune_at then
    prune(state)
  end
  return task
end

---@param g iris.Graph
function methods.wait(g)
  local state, failure = core.graph_state(g), nil
  for _, run in ipairs(state.runs) do
    local succeeded, problem = pcall(run.wait, run)
    if not succeeded and core.was_interrupted() then
      error(problem, 0)
    end
    failure = failure or not succeeded and problem
  end
  prune(state, true)
  if failure then
    error(failure, 0)
  elseif state.latest then
    state.latest:wait()
  end
end

---@param g iris.Graph
---@return iris.Status, string?
function methods.status(g)
  local latest = core.graph_state(g).latest
  if not latest then
    return "pending"
  end
  return latest:status()
end

---@param g iris.Graph
---@param path string
function methods.save(g, path)
  misuse.relay(save, core.graph_state(g).plan, check_path("save", path))
end

---@param g iris.Graph
---@param path string ending in .svg or .dot
function methods.draw(g, path)
  local plan = core.graph_state(g).plan
  misuse.relay(require("iris.graph.draw").write, plan, edges_of(plan), check_path("draw", path))
end

---The passes take buffers with different names to be apart.
local function refuse_shared_data(values)
  local inputs = Inputs.new()
  for name, x in pairs(values) do
    local other = core.kind(x) == "iris.dmem" and inputs:add(name, x.shape, core.whereabouts(x))
    if other then
      misuse.raise("optimize: the inputs %s and %s overlap", name, other.name)
    end
  end
end

---@param g iris.Graph
---@param passes? iris.graph.Passes
---@return iris.Graph g, table counts
function methods.optimize(g, passes)
  local all = { merge = true, edges = true, copies = true }
  local state = core.graph_state(g)
  passes = passes == nil and all or misuse.check_options("optimize", passes, all)
  local limit = passes.merge
  if limit and limit ~= true and not misuse.is_whole(limit, 0, 2 ^ 53) then
    misuse.raise("optimize: merge must be true or a count, not %s", misuse.describe(limit))
  elseif state.is_loaded then
    refuse_shared_data(state.values)
  end
  local counts
  state.plan, counts =
    require("iris.graph.passes").optimize(state.plan, edges_of(state.plan), passes, state.values)
  replay.build(g)
  return g, counts
end

return bound

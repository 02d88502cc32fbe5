-- iris.task: collects commands, and submits them as one task.
local core = require "iris.core"
local eligible = require "iris.eligible"
local misuse = require "iris.misuse"
local placing = require "iris.placing"
local tables = require "iris.kernel.tables"

---@class iris.TaskBuilder: iris.Task
local Builder = { __name = "iris.task" }
Builder.__index = Builder

---@class iris.Draft
---@field name? string
---@field commands iris.core.Command[]
---@field kernels iris.KernelSettings[] without repeats in a row
---@field after? iris.Task[]

-- Keys that scripts cannot name, and so cannot come to rely on.
local DRAFT, SUBMISSION = {}, placing.SUBMISSION

local NONE = {}

---@param draft iris.Draft
local function subject_of(draft)
  return draft.name and "task " .. draft.name or "the task"
end

local function check_builder(self)
  if getmetatable(self) ~= Builder then
    local format = "expected a task, not %s (is a method called with . instead of :?)"
    misuse.raise(format, misuse.describe(self))
  end
end

---@return iris.Draft
local function draft_of(self)
  check_builder(self)
  return self[DRAFT] or misuse.raise("the task has already been submitted")
end

---@return iris.Task
local function submission_of(self)
  check_builder(self)
  return self[SUBMISSION] or misuse.raise("%s has not been submitted", subject_of(self[DRAFT]))
end

local function append(list, item)
  list[#list + 1] = item
end

---@param mem iris.Dmem
---@param host iris.Dmem
function Builder:h2d(mem, host)
  append(draft_of(self).commands, core.h2d_command(mem, host))
  return self
end

---@param mem iris.Dmem
---@param host iris.Dmem
function Builder:d2h(mem, host)
  append(draft_of(self).commands, core.d2h_command(mem, host))
  return self
end

---@param x iris.Dmem
function Builder:flush(x)
  append(draft_of(self).commands, core.flush_command(x))
  return self
end

---@param kernel iris.Kernel
---@param ... any the range and the arguments
function Builder:kernel(kernel, ...)
  local draft = draft_of(self)
  if core.kind(kernel) ~= "iris.kernel" then
    local format = "%s: kernel takes a kernel first, not %s"
    misuse.raise(format, subject_of(draft), misuse.describe(kernel))
  end
  append(draft.commands, core.launch_command(kernel, ...))
  local settings, kernels = core.kernel_settings(kernel), draft.kernels
  if kernels[#kernels] ~= settings then
    kernels[#kernels + 1] = settings
  end
  return self
end

---@param ... iris.Task
function Builder:depend(...)
  local draft, tasks = draft_of(self), { ... }
  draft.after = draft.after or {}
  for i = 1, select("#", ...) do
    append(draft.after, placing.check_dependency(subject_of(draft), tasks[i]))
  end
  return self
end

---What the kernels' own options ask of the task. Where they differ, the first wins.
---@param draft iris.Draft
---@return iris.Placing
local function inherited_placing(draft)
  local inherited = { name = draft.name, after = {} }
  tables.append_all(inherited.after, draft.after or NONE)
  for _, kernel in ipairs(draft.kernels) do
    local own = kernel.placing
    inherited.name, inherited.policy = inherited.name or own.name, inherited.policy or own.policy
    inherited.priority = inherited.priority or own.priority
    inherited.meta = inherited.meta or own.meta
    tables.append_all(inherited.after, own.after)
  end
  return inherited
end

local function intersect(a, b)
  if not (a and b) then
    return a or b
  end
  local common = {}
  for index in tables.entries(a) do
    common[index] = b[index]
  end
  return common
end

---The devices that suit every kernel; nil if nothing narrowed them, so that the policy chooses.
---@param draft iris.Draft
---@param asked? iris.DeviceSet
---@return iris.DeviceSet?
local function common_devices(draft, asked)
  for _, kernel in ipairs(draft.kernels) do
    asked = intersect(asked, kernel.placing.devices)
  end
  if asked and not next(asked) then
    misuse.raise("%s: no device is in its own `on` and that of all its kernels", subject_of(draft))
  elseif not asked and not draft.kernels[2] then
    return nil -- iris.kernel has seen to it that some device suits
  end
  local suited = asked
  for _, kernel in ipairs(draft.kernels) do
    suited = eligible(kernel.description, suited)
  end
  return asked and suited
end

---@class iris.SubmitOptions
---@field on? iris.Selector
---@field policy? iris.PolicyChoice
---@field meta? table

local SUBMIT_KEYS = { on = true, policy = true, meta = true }

---@param draft iris.Draft
---@return iris.core.Placement
local function placement_of(draft, options)
  local kernels = draft.kernels
  if #kernels == 1 and options == nil and not (draft.name or draft.after) then
    return kernels[1].placement
  end
  local subject, final = subject_of(draft), inherited_placing(draft)
  if options ~= nil then
    final = placing.extend(subject, final, misuse.check_options("submit", options, SUBMIT_KEYS))
  end
  final.devices = common_devices(draft, final.devices)
  return placing.seal(subject, final)
end

---@param options? iris.SubmitOptions
function Builder:submit(options)
  local draft = draft_of(self)
  self[SUBMISSION] = core.submit(draft.commands, placement_of(draft, options))
  self[DRAFT] = false
  return self
end

function Builder:wait()
  submission_of(self):wait()
end

function Builder:cancel()
  return submission_of(self):cancel()
end

function Builder:status()
  check_builder(self)
  if self[DRAFT] then
    return "pending"
  end
  return submission_of(self):status()
end

function Builder:device()
  check_builder(self)
  return not self[DRAFT] and submission_of(self):device() or nil
end

---@class iris.TaskOptions
---@field name? string

local TASK_KEYS = { name = true }

---@param options? iris.TaskOptions
---@return iris.TaskBuilder
return function(options)
  local draft = { commands = {}, kernels = {} }
  if options ~= nil and misuse.check_options("iris.task", options, TASK_KEYS).name ~= nil then
    draft.name = placing.check_name("iris.task", options.name)
  end
  return setmetatable({ [DRAFT] = draft, [SUBMISSION] = false }, Builder)
end

-- The options that say where and when a task runs, which k:with and iris.task share.
local core = require "iris.core"
local find_policy = require "iris.find_policy"
local misuse = require "iris.misuse"
local plain = require "iris.policy.plain"
local runtime = require "iris.runtime"
local tables = require "iris.kernel.tables"

---Checked options. They never change once placing.seal has them.
---@class iris.Placing
---@field devices? iris.DeviceSet
---@field policy? iris.FoundPolicy
---@field meta? string encoded
---@field priority? integer
---@field name? string
---@field after iris.Task[]

local placing = {}

local MOST_NOTES = 65536 -- IRT_MAX_META

---The key under which an iris.task has the task that it became, or false until it is submitted.
placing.SUBMISSION = {}

---@return iris.Task|false|nil submission nil for anything but an iris.task
local function submission_of(value)
  if type(value) == "table" then
    return rawget(value, placing.SUBMISSION)
  end
end

---@param subject string for messages
---@return iris.Task
function placing.check_dependency(subject, task)
  local submitted = core.kind(task) == "iris.task" and task or submission_of(task)
  if submitted == false then
    misuse.raise("%s cannot depend on a task that has not been submitted", subject)
  end
  return submitted
    or misuse.raise("%s can depend only on tasks, not on %s", subject, misuse.describe(task))
end

local checks = {}

function checks.on(subject, on)
  return runtime.need():select(subject, on)
end

function checks.policy(subject, policy)
  return find_policy(runtime.need(), subject, policy)
end

function checks.meta(subject, meta)
  return plain.encode_table(runtime.need(), subject, "meta", meta)
end

function checks.priority(subject, priority)
  if not misuse.is_whole(priority, -2 ^ 31, 2 ^ 31 - 1) then
    local format = "%s: priority must be a whole number of 32 bits, not %s"
    misuse.raise(format, subject, misuse.describe(priority))
  end
  return priority
end

---@param subject string for messages
---@return string
function placing.check_name(subject, name)
  if type(name) ~= "string" then
    misuse.raise("%s: name must be a string, not %s", subject, misuse.describe(name))
  end
  return name
end

checks.name = placing.check_name

function checks.after(subject, after)
  local is_one_task = type(after) ~= "table" or submission_of(after) ~= nil
  local given, tasks = is_one_task and { after } or after, {}
  for i = 1, misuse.list_length(given) or misuse.raise("%s: after must list tasks", subject) do
    tasks[i] = placing.check_dependency(subject, given[i])
  end
  return tasks
end

---A copy of `base` in which the options that are given replace its own.
---@param subject string for messages
---@param base iris.Placing
---@param options table
---@return iris.Placing
function placing.extend(subject, base, options)
  local extended = {}
  for key, check in tables.entries(checks) do
    local field = key == "on" and "devices" or key
    extended[field] = options[key] ~= nil and check(subject, options[key]) or base[field]
  end
  return extended
end

---What travels with a task for its policy to read: `meta`, then the policy's options.
---@param options iris.Placing
---@return string?
function placing.notes_of(subject, options)
  local notes = options.meta
  if options.policy and options.policy.options then
    notes = (notes or core.encode {}) .. options.policy.options
  end
  if notes and #notes > MOST_NOTES then
    local format = "%s: meta and the policy's options take %d bytes, and the most is %d"
    misuse.raise(format, subject, #notes, MOST_NOTES)
  end
  return notes
end

---The options as the engine takes them.
---@param subject string for messages
---@param options iris.Placing
---@return iris.core.Placement
function placing.seal(subject, options)
  return core.placement(
    options,
    options.policy and options.policy.handle,
    placing.notes_of(subject, options)
  )
end

return placing

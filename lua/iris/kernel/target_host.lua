-- OpenCL C as C with OpenMP: each thread loops over its share of the work-items.
local Resumable = require "iris.kernel.resumable"
local Writer = require "iris.kernel.writer"
local limits = require "iris.kernel.limits"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local templates = require "iris.kernel.host_templates"
local types = require "iris.kernel.types"

---@type iris.kernel.Target
local TARGET = {
  backend = "openmp",
  helper = "static inline",
  inline = "static inline __attribute__((always_inline))",
  constant = "static",
  library_prefix = "__builtin_",
  division_traps = true,
  widens_subscripts = true,
  owns_local_memory = true,
}

-- A kernel has no errno and no floating-point traps, and may view memory as several types.
local OPTIONS = { "-std=gnu11", "-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing" }

-- Each barrier costs the compiler a copy of the kernel, so past this many they share one.
local MAX_INLINED_BARRIERS = 24

-- Spare slots keep the arrays of a group's memory from all falling in the same cache sets.
local SPARE_SLOTS = 16

local function check_limits(functions)
  local kernel, bytes = functions[#functions], 0
  for _, fn in ipairs(functions) do
    for _, variable in ipairs(fn.variables) do
      bytes = bytes
        + (variable.storage == "private" and types.measure(variable.type, variable.at) or 0)
    end
  end
  if kernel.barriers > limits.barriers then
    problem.unsupported(kernel.at, "a kernel with more than %d barriers", limits.barriers)
  elseif bytes > limits.private_bytes then
    problem.unsupported(kernel.at, "more than %d bytes of private variables", limits.private_bytes)
  end
end

local function join(list, format)
  return table.concat(tables.map(list, function(item)
    return format:format(item)
  end))
end

local function argument_values(writer, kernel)
  local loads, scratch_sizes = {}, {}
  for index, parameter in ipairs(kernel.parameters) do
    local value = ("args[%d]"):format(index - 1)
    if types.is_scratch(parameter.type) then
      scratch_sizes[#scratch_sizes + 1] = ("iris_round_up(*(const iris_size *)%s)"):format(value)
      value = "(void *)scratch; scratch += " .. scratch_sizes[#scratch_sizes]
    elseif parameter.type.kind == "record" or parameter.type.kind == "vector" then
      -- It may need more alignment than an argument has.
      local type = writer:declarator(types.value(parameter.type), "", parameter.at)
      value = ("*(%s *)__builtin_memcpy(&(%s){0}, %s, sizeof(%s))"):format(type, type, value, type)
    elseif parameter.type.kind ~= "pointer" then
      value = ("*(const %s *)%s"):format(types.spell(parameter.type), value)
    end
    loads[index] = writer:variable_declarator(parameter) .. " = " .. value
  end
  local names = tables.map(kernel.parameters, function(parameter)
    return writer:name(parameter)
  end)
  return {
    LOAD = join(loads, "%s; "),
    PARAMETERS = join(writer:parameters(kernel), ", %s"),
    ARGUMENTS = join(names, ", %s"),
    SCRATCH_BYTES = join(scratch_sizes, " + %s"),
  }
end

-- A required group size is a constant for the compiler.
local function group_values(kernel)
  local required, sizes, checks = kernel.attributes.group, {}, {}
  for dimension = 0, 2 do
    local actual = ("iris_group_size(range, %d)"):format(dimension)
    local size = required and ("%d"):format(required[dimension + 1]) or actual
    sizes[dimension + 1] = ("item.range.group[%d] = %s"):format(dimension, size)
    checks[dimension + 1] = required and actual .. " != " .. size
  end
  local capacity =
    math.min(required and required[1] * required[2] * required[3] or math.huge, limits.group_size)
  return {
    GROUP_SIZE = join(sizes, "%s; "),
    REQUIRED = join(checks, " || %s"),
    CAPACITY = ("%d"):format(capacity),
    SLOTS = ("%d"):format(kernel.barriers > 0 and capacity + SPARE_SLOTS or 1),
  }
end

local function barrier_values(writer, kernel, arguments)
  local sweeps, call = {}, ("%s(&item%s"):format(writer:name(kernel), arguments)
  for resumption = 1, kernel.barriers do
    sweeps[resumption] = ("case %d: resume = iris_sweep(item, %d%s); break"):format(
      resumption,
      resumption,
      arguments
    )
  end
  return {
    BARRIERS = ("%d"):format(kernel.barriers),
    RESUMABLE = kernel.barriers > MAX_INLINED_BARRIERS and "static __attribute__((noinline))"
      or TARGET.inline,
    CALL = kernel.barriers > 0 and call .. ", resume)" or "(" .. call .. "), 0)",
    SWEEPS = join(sweeps, "%s; "),
    SNAPSHOTS = join(writer.snapshots, "%s "),
    FIELDS = join(writer.fields, "%s; "),
  }
end

---@param functions iris.kernel.Function[] the kernel is the last
---@param options {entry: string, contracts: boolean, uses_groups: boolean}
---@return string code
---@return string[] options
return function(functions, options)
  check_limits(functions)
  local kernel = functions[#functions]
  local state = { fields = {}, snapshots = {}, places = {}, counters = {}, open_counters = {} }
  local writer = Writer.new(tables.merge(Resumable, state), TARGET, kernel)
  for _, fn in ipairs(functions) do
    writer:define(fn)
  end
  local values = argument_values(writer, kernel)
  values = tables.merge(
    values,
    group_values(kernel),
    barrier_values(writer, kernel, values.ARGUMENTS),
    { ENTRY = options.entry }
  )
  local code = writer:program(
    Writer.fill(templates.prelude, values),
    options.uses_groups and Writer.fill(templates.memory, values) or "",
    Writer.fill(
      (options.uses_groups and templates.groups or templates.items) .. templates.entry,
      values
    )
  )
  local flags = tables.merge(OPTIONS)
  flags[#flags + 1] = options.contracts and "-ffp-contract=fast" or "-ffp-contract=off"
  return code, flags
end

-- iris.reduce: what combines a reduction's private copies, and what they start as.
local core = require "iris.core"
local misuse = require "iris.misuse"
local new_kernel = require "iris.kernels"
local runtime = require "iris.runtime"

local SOURCE = [[
  __kernel void %s(__global %s *into, __global const %s *from) {
    size_t i = get_global_id(0);
    into[i] = %s;
  }]]

-- A type's limits go by name, since not every Lua can hold them.
local OPERATORS = {
  ["+"] = { name = "reduce_sum", value = "into[i] + from[i]" },
  min = { name = "reduce_min", value = "min(into[i], from[i])", identity = "most" },
  max = { name = "reduce_max", value = "max(into[i], from[i])", identity = "least" },
}

local C_TYPES = {
  int8 = "char",
  int16 = "short",
  int32 = "int",
  int64 = "long",
  uint8 = "uchar",
  uint16 = "ushort",
  uint32 = "uint",
  uint64 = "ulong",
  float = "float",
  double = "double",
}

---The built-in kernels of each runtime, by operator and type.
---@type table<iris.Machine, table<string, iris.Kernel>>
local kernels = setmetatable({}, { __mode = "k" })

local function built_in(x, operator_name)
  local operator, c_type = OPERATORS[operator_name], C_TYPES[x.type]
  if not c_type then
    misuse.raise('iris.reduce: "%s" takes real numbers; give %s a kernel', operator_name, x.type)
  end
  local machine, key = runtime.need(), operator_name .. x.type
  kernels[machine] = kernels[machine] or {}
  kernels[machine][key] = kernels[machine][key]
    or new_kernel(SOURCE:format(operator.name, c_type, c_type, operator.value))
  return kernels[machine][key], operator.identity or 0
end

---The range counts elements, so a kernel over vectors or structs of several would run past the end.
---@param param iris.kernel.Param
local function spans_elements(param, x)
  local types = require "iris.kernel.types" -- the front end is loaded only once there is a kernel
  return (param.layout and param.layout.size or param.alignment or 0) > types.element_size(x.type)
end

---@param kernel iris.Kernel
local function check_combiner(x, kernel)
  local settings = core.kernel_settings(kernel)
  local description = settings.description
  local fits = #description.params == 2 and description.needs_range and not description.needs_group
  for _, param in ipairs(description.params) do
    fits = fits and param.kind == "buffer" and (param.type or x.type) == x.type
    fits = fits and not spans_elements(param, x)
  end
  if not fits then
    local format = "iris.reduce: kernel %s must take a range and two buffers of %s, and no group"
    misuse.raise(format, description.name, x.type)
  elseif description.params[1].mode ~= "rw" then
    misuse.raise("iris.reduce: kernel %s must read and write its first buffer", description.name)
  elseif next(settings.args or {}) or settings.offset then
    misuse.raise("iris.reduce: kernel %s cannot have fixed args or an offset", description.name)
  end
end

---@param kernel iris.Kernel
local function mark(x, kernel, identity)
  return core.reduce(x, core.kernel_settings(kernel).program, identity)
end

---@param x iris.Dmem
---@param operator "+"|"min"|"max"|iris.Kernel
---@param identity? number|number[] for a kernel
return function(x, operator, identity)
  if core.kind(x) ~= "iris.dmem" or not x.type then
    misuse.raise("iris.reduce takes a DMEM with a type, not %s", misuse.describe(x))
  elseif OPERATORS[operator] and identity ~= nil then
    misuse.raise('iris.reduce: "%s" takes no identity, since it has its own', operator)
  elseif OPERATORS[operator] then
    return mark(x, built_in(x, operator))
  elseif type(identity) == "string" then
    misuse.raise("iris.reduce: the identity must be a number, not %s", misuse.describe(identity))
  elseif core.kind(operator) ~= "iris.kernel" then
    local format = 'iris.reduce takes "+", "min", "max", or a kernel and its identity, not %s'
    misuse.raise(format, misuse.describe(operator))
  end
  ---@cast operator iris.Kernel
  check_combiner(x, operator)
  return mark(x, operator, identity)
end

-- Makes the kernel for each routine, type and form when it is first needed, and keeps it.
local iris = require "iris"
local portable = require "iris.linalg.routines.portable"
local runtime = require "iris.runtime"
local vendor = require "iris.linalg.routines.vendor"

local WEAK_KEYS = { __mode = "k" }

local FLAGS = {
  gemm = { "transpose_a", "transpose_b" },
  syrk = { "upper", "transpose" },
  trsm = { "right", "upper", "transpose", "unit" },
  potrf = { "upper" },
}
local NONE = {}

-- Kernels end with their runtime.
local machine, variants

local function make(routine, element, form, indirect)
  local defines = { T = element, INDIRECT = indirect and 1 or 0 }
  for _, flag in ipairs(FLAGS[routine] or NONE) do
    defines[flag:upper()] = form[flag] and 1 or 0
  end
  local spec = vendor(routine, element, form, indirect)
  spec.source, spec.defines = portable.source(routine), defines
  return iris.kernel(spec)
end

local function find(routine, element, form, indirect)
  if machine ~= runtime.need() then
    machine, variants = runtime.need(), { float = {}, double = {} }
  end
  local bits = indirect and 1 or 0
  for _, flag in ipairs(FLAGS[routine] or NONE) do
    bits = 2 * bits + (form[flag] and 1 or 0)
  end
  local forms = variants[element][routine] or {}
  variants[element][routine] = forms
  forms[bits] = forms[bits]
    or { kernel = make(routine, element, form, indirect), placed = setmetatable({}, WEAK_KEYS) }
  return forms[bits]
end

---@param routine string
---@param how? iris.KernelOptions
---@param element string
---@param form? table<string, boolean?>
---@param indirect? boolean whether the scalars are in DMEMs
---@return iris.Kernel
return function(routine, how, element, form, indirect)
  local variant = find(routine, element, form or NONE, indirect)
  if not how then
    return variant.kernel
  end
  local placed = variant.placed[how] or variant.kernel:with(how)
  variant.placed[how] = placed
  return placed
end

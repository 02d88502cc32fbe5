-- Turns parsed OpenCL C into C or C++. A target adds the kernel's entry point, and overrides the
-- methods that it must. Every function gets `iris_item` first, for the work-item functions.
local Output = require "iris.kernel.output"
local limits = require "iris.kernel.limits"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

---How a target spells things.
---@class iris.kernel.Target
---@field backend string
---@field helper string what a function's definition starts with
---@field inline string the same for one that must be inlined
---@field constant string the same for a __constant variable
---@field library_prefix string of the C library's functions
---@field barrier? string
---@field is_cplusplus? boolean
---@field unrolls? boolean it knows #pragma unroll
---@field division_traps? boolean
---@field widens_subscripts? boolean
---@field owns_local_memory? boolean one thread runs a whole work-group

---@class iris.kernel.Writer
---@field target iris.kernel.Target
---@field kernel iris.kernel.Function
---@field output iris.kernel.Output the functions
---@field names table<table, string>
---@field name_count integer
---@field records iris.kernel.Record[]
---@field vectors table the vector types that were named, in order, and true by name
---@field helpers table the definitions in order, and each name by what tells it apart
---@field constants table the definitions in order, and true by variable
---@field results table<iris.kernel.Expression, string> stand-ins for what was already evaluated
---@field inlining integer how many constants are being written inside one another
---@field keeps_restrict boolean
---@field has_restrict? boolean whether any was written
---@field jumps? boolean as for the function being written
---@field in_constant? boolean
---@field has_designators? boolean which C++ has only since 2020
---@field shared_variable fun(self: iris.kernel.Writer, variable: iris.kernel.Variable)
local Writer = tables.merge(
  require "iris.kernel.write_types",
  require "iris.kernel.write_expressions",
  require "iris.kernel.write_helpers",
  require "iris.kernel.write_printf",
  require "iris.kernel.write_vectors",
  (require "iris.kernel.write_statements")
)

local MAX_INLINED_BYTES = 10000

Writer.ITEM_PARAMETER = "const struct iris_item *iris_item"

---@param methods table the target's own
---@param target iris.kernel.Target
---@param kernel iris.kernel.Function
---@return any
function Writer.new(methods, target, kernel)
  return tables.merge(Writer, methods, {
    target = target,
    kernel = kernel,
    output = Output.new(),
    names = {},
    name_count = 0,
    records = {},
    vectors = {},
    helpers = {},
    constants = {},
    results = {},
    inlining = 0,
    -- With barriers, other work-items change what a restrict pointer points at.
    keeps_restrict = kernel.barriers == 0,
  })
end

local function define_constant(self, variable)
  local initializer = variable.initializer
    or problem.mistake(variable.at, "the constant %s has no value", variable.name)
  local declarator = self:declarator(variable.type, self:name(variable), variable.at)
  local value = self:constant_expression(initializer)
  return ("%s %s%s = %s;\n"):format(
    self.target.constant,
    declarator,
    self.attributes(variable.attributes, variable.type),
    value
  )
end

---In C, the initializer of one constant cannot read another.
---@param variable iris.kernel.Variable
---@param write function the method that writes its initializer, given the further arguments
---@return string
function Writer:inline_constant(variable, write, ...)
  self.inlining = self.inlining + 1
  local value = self.inlining <= limits.nesting and write(self, variable.initializer, ...)
  if not value or #value > MAX_INLINED_BYTES then
    problem.unsupported(variable.at, "a constant as involved as %s", variable.name)
  end
  self.inlining = self.inlining - 1
  return ("((%s)(%s))"):format(types.spell(variable.type.component or variable.type), value)
end

---@param variable iris.kernel.Variable
---@return string
function Writer:variable(variable)
  local is_number = variable.initializer and types.is_arithmetic(variable.type)
  if self.in_constant and is_number and variable.type.const then
    return self:inline_constant(variable, self.expression)
  elseif variable.storage == "constant" and not self.constants[variable] then
    self.constants[variable] = true
    table.insert(self.constants, define_constant(self, variable))
  end
  return self:name(variable)
end

---@param fn iris.kernel.Function
---@return string[] declarators
function Writer:parameters(fn)
  return tables.map(fn.parameters, function(parameter)
    return self:variable_declarator(parameter)
  end)
end

---@param fn iris.kernel.Function
---@param prefix string
---@param result iris.kernel.Type
---@param parameters string[]
function Writer:function_head(fn, prefix, result, parameters)
  table.insert(parameters, 1, self.ITEM_PARAMETER)
  local head = ("%s(%s)"):format(self:name(fn), table.concat(parameters, ", "))
  self.output:move_to(fn.at)
  self:emit("%s %s", prefix, self:declarator(types.value(result), head, fn.at))
end

---Opens a function's outer block, which holds its __local variables.
---@param fn iris.kernel.Function
function Writer:open_body(fn)
  self.jumps = fn.jumps
  self:emit("{")
  for _, variable in ipairs(fn.variables) do
    if variable.storage == "local" then
      self:shared_variable(variable)
    end
  end
end

---@param fn iris.kernel.Function
function Writer:define(fn)
  local prefix = fn == self.kernel and self.target.inline or self.target.helper
  self:function_head(fn, prefix, fn.type.target, self:parameters(fn))
  self:open_body(fn)
  self:statement(fn.body)
  self:emit("}")
end

---The whole program. Call it last, when all that needs a definition has been named.
---@param prelude string may name the kernel's structs, but not hold them
---@param declarations string may hold them
---@param entry string
---@return string
function Writer:program(prelude, declarations, entry)
  self.output:move_to({ file = "<entry point>", line = 1 })
  local records = self:record_definitions() -- first, since they may name more vectors
  return table.concat({
    prelude,
    self:vector_definitions(),
    records,
    declarations,
    table.concat(self.helpers),
    table.concat(self.constants),
    self.output:text(),
    entry,
  })
end

---@param template string with $NAME for each of `values`
---@param values table<string, string>
---@return string
function Writer.fill(template, values)
  return (template:gsub("%$([%u_]+)", values))
end

return Writer

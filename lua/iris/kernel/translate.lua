-- Makes a version of an OpenCL C kernel for a back end that has no OpenCL compiler.
local Output = require "iris.kernel.output"
local Writer = require "iris.kernel.writer"
local lexer = require "iris.kernel.lexer"
local problem = require "iris.kernel.problem"

local TARGETS = {
  openmp = require "iris.kernel.target_host",
  cuda = require "iris.kernel.target_cuda",
  hip = require "iris.kernel.target_cuda",
}

-- Returns whether a * b + c may be fused. Other pragmas are hints, or enable what is always on.
local function read_pragmas(pragmas)
  local contracts = true
  for _, pragma in ipairs(pragmas) do
    contracts = contracts and pragma.text ~= "OPENCL FP_CONTRACT OFF"
  end
  return contracts
end

-- Returns the functions that the kernel needs, each after those that it calls.
local function parse(parser, kernel)
  if kernel.type.target.kind ~= "void" then
    problem.mistake(kernel.at, "a kernel must return void")
  end
  parser:define(kernel, kernel.at)
  return parser.defined
end

-- A mistake fails the build, as it does on OpenCL, instead of steering the kernel elsewhere.
local function failing_code(failure)
  local output = Output.new()
  output:directive("#error " .. lexer.quote(failure.text), failure.at)
  return output:text()
end

---Returns a function from a back end's name to its version, or to nil and the reason.
---@param unit iris.kernel.Unit
---@param kernel iris.kernel.Function
---@return fun(backend: string): iris.kernel.Version?, string?
return function(unit, kernel)
  local entry = "iris_kernel_" .. Writer.ascii(kernel.name)
  local functions, unparsed
  local function generate(backend)
    unit.parser:refuse_pragma_pack()
    local contracts = read_pragmas(unit.parser.pragmas)
    local code, options = TARGETS[backend](functions, {
      backend = backend,
      entry = entry,
      contracts = contracts,
      uses_groups = unit:uses_groups(kernel),
    })
    return { code = code, options = options }
  end
  return function(backend)
    if not TARGETS[backend] then
      return nil
    elseif not (functions or unparsed) then
      functions, unparsed = problem.catch(parse, unit.parser, kernel)
    end
    local version, failure = nil, unparsed
    if functions then
      version, failure = problem.catch(generate, backend)
    end
    if failure and failure.unsupported then
      return nil, tostring(failure)
    end
    version = version or { code = failing_code(failure), options = {} }
    version.form, version.entry, version.path = "translated", entry, unit.name
    return version
  end
end

-- OpenCL C as CUDA C++, for NVRTC and hiprtc: a work-item is a thread, and a work-group a block.
local Writer = require "iris.kernel.writer"
local types = require "iris.kernel.types"

---@type iris.kernel.Target
local TARGET = {
  backend = "cuda",
  helper = "static __device__ inline",
  inline = "static __device__ __forceinline__",
  constant = "static __device__",
  library_prefix = "",
  barrier = "__syncthreads()",
  is_cplusplus = true,
  unrolls = true,
}

-- The struct is irt_grid, from <iris/backend.h>.
local PRELUDE = [[
struct iris_item {
  unsigned long size[3], offset[3], first_group[3], first_id[3], sure_end;
  unsigned dims;
};
#define IRIS_ID(grid, d, axis) \
  ((unsigned long)blockIdx.axis * blockDim.axis + ((grid)->first_id[d] + threadIdx.axis))
]]

-- Threads that only round the grid up leave at once. Most others pass with one comparison, as in a
-- kernel written for CUDA: what comes before a thread's first load lowers the bandwidth.
local ENTRY = [[
#define IRIS_OUTSIDE(d, axis) \
  (IRIS_ID(&iris_grid, d, axis) - iris_grid.offset[d] >= iris_grid.size[d])
extern "C" __global__ void $BOUNDS$ENTRY($PARAMETERS const struct iris_item iris_grid) {
$AWAIT
  if (__builtin_expect(IRIS_ID(&iris_grid, 0, x) >= iris_grid.sure_end, 0))
    if (IRIS_OUTSIDE(0, x) || IRIS_OUTSIDE(1, y) || IRIS_OUTSIDE(2, z)) return;
  $KERNEL(&iris_grid$ARGUMENTS);
}
]]

-- Not beside restrict, whose loads the compiler is free to move ahead of the wait.
local AWAIT = [[
#ifdef IRIS_AWAITS_PREDECESSOR
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif]]

local SCRATCH = "extern __shared__ __align__(16) char iris_scratch[];\n"

-- ROCm 5 has no atomic minimum or maximum of signed 64-bit integers. Where there is one, it is
-- preferred to a template.
local MISSING_ATOMICS = [[
#ifdef __AMDGCN__
#define IRIS_ATOMIC(name, replaces) template <class T> static __device__ T name(T *p, T x) { \
    typedef unsigned long long word; \
    T old = *(volatile T *)p, seen; \
    while (x replaces old && (seen = atomicCAS((word *)p, (word)old, (word)x)) != old) old = seen; \
    return old; \
  }
IRIS_ATOMIC(atomicMin, <)
IRIS_ATOMIC(atomicMax, >)
#endif
]]

-- Warnings about our own code would bury errors, so each prelude starts by silencing them.
local COMPILERS = {
  cuda = {
    prelude = "#pragma nv_diag_suppress 177, 186, 550\n" .. PRELUDE,
    designators = "--std=c++20",
    no_contraction = "--fmad=false",
  },
  hip = {
    prelude = '#pragma clang diagnostic ignored "-Weverything"\n' .. MISSING_ATOMICS .. PRELUDE,
    designators = "-std=c++20",
    no_contraction = "-ffp-contract=off",
  },
}

local methods = {}

function methods:shared_variable(variable)
  self:emit("__shared__ %s;", self:variable_declarator(variable))
end

---@param functions iris.kernel.Function[] the kernel is the last
---@param options {backend: "cuda"|"hip", entry: string, contracts: boolean}
---@return string code
---@return string[] options
return function(functions, options)
  local kernel = functions[#functions]
  local writer = Writer.new(methods, TARGET, kernel)
  for _, fn in ipairs(functions) do
    writer:define(fn)
  end
  local parameters, arguments, scratch = {}, {}, ""
  for index, parameter in ipairs(kernel.parameters) do
    local name = writer:name(parameter)
    parameters[index], arguments[index] =
      writer:variable_declarator(parameter) .. ", ", ", " .. name
    if types.is_scratch(parameter.type) then
      local cast = writer:declarator(types.value(parameter.type), "", parameter.at)
      parameters[index], scratch = ("unsigned %s, "):format(name), SCRATCH
      arguments[index] = (", (%s)(iris_scratch + %s)"):format(cast, name)
    end
  end
  local group = kernel.attributes.group
  local entry = Writer.fill(ENTRY, {
    BOUNDS = group and ("__launch_bounds__(%d) "):format(group[1] * group[2] * group[3]) or "",
    ENTRY = options.entry,
    AWAIT = writer.has_restrict and "" or AWAIT,
    PARAMETERS = table.concat(parameters),
    KERNEL = writer:name(kernel),
    ARGUMENTS = table.concat(arguments),
  })
  local compiler = COMPILERS[options.backend]
  local flags = { writer.has_designators and compiler.designators or nil }
  flags[#flags + 1] = not options.contracts and compiler.no_contraction or nil
  return writer:program(compiler.prelude, scratch, entry), flags
end

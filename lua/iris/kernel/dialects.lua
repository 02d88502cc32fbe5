-- What the languages that we read have built in: keywords, type names and macros.
local Macros = require "iris.kernel.macros"
local lexer = require "iris.kernel.lexer"
local native_vectors = require "iris.kernel.native_vectors"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

---@class iris.kernel.Dialect
---@field native boolean its own compiler reads it too, and knows headers and macros that we do not
---@field qualifiers table<string, table> the fields that each keyword sets in a type
---@field specifiers table<string, string> the flag that each keyword sets in a declaration
---@field typedefs table<string, iris.kernel.Type>
---@field macros iris.kernel.Macros
---@field group_names table<string, boolean> names whose use makes the work-group size matter
---@field keyword? string what marks a kernel; without one, any function is a kernel

-- Each definition ends with a semicolon.
local function predefine(definitions)
  local macros = Macros.new()
  for definition in definitions:gmatch("%s*([^;]+);") do
    macros:define(lexer.lines("#define " .. definition, "<built in>")[1])
  end
  return macros
end

local each = tables.each

local QUALIFIERS = tables.merge(
  each("const __const", { const = true }),
  each("volatile __volatile__", { volatile = true }),
  each("restrict __restrict __restrict__", { restrict = true })
)

local SPECIFIERS = tables.merge(
  each("inline __inline __inline__ register auto _Noreturn __extension__", "ignored"),
  { typedef = "typedef", static = "static", extern = "extern" }
)

local TYPEDEFS = tables.merge(
  each("bool _Bool", types.bool),
  each("ptrdiff_t intptr_t", types.long),
  { size_t = types.size_t, uintptr_t = types.ulong },
  { uchar = types.uchar, ushort = types.ushort, uint = types.uint, ulong = types.ulong }
)

local NATIVE_TYPEDEFS = tables.merge(TYPEDEFS, { ssize_t = types.long })
for _, name in ipairs({ "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong" }) do
  NATIVE_TYPEDEFS[types[name].element .. "_t"] = types[name]
end

local INTEGER_LIMITS = [[
  CHAR_BIT 8; SCHAR_MAX 127; SCHAR_MIN (-128); UCHAR_MAX 255; SHRT_MAX 32767; SHRT_MIN (-32768);
  USHRT_MAX 65535; INT_MAX 2147483647; INT_MIN (-2147483647 - 1); UINT_MAX 0xffffffffU;
  LONG_MAX 0x7fffffffffffffffL; LONG_MIN (-0x7fffffffffffffffL - 1); ULONG_MAX 0xffffffffffffffffUL;
]]

local NATIVE_MACROS = INTEGER_LIMITS .. "__STDC__ 1; __linux__ 1; __unix__ 1; __LP64__ 1;"

-- A macro that names itself is defined for #ifdef, and otherwise left to the back end.
-- INFINITY and NAN are spelled out, because NVIDIA's own cannot initialize a constant.
local OPENCL_MACROS = INTEGER_LIMITS
  .. [[
  __OPENCL_VERSION__ 120; __OPENCL_C_VERSION__ 120; __ENDIAN_LITTLE__ 1;
  CL_VERSION_1_0 100; CL_VERSION_1_1 110; CL_VERSION_1_2 120;
  cl_khr_fp64 1; cl_khr_byte_addressable_store 1;
  cl_khr_global_int32_base_atomics 1; cl_khr_global_int32_extended_atomics 1;
  cl_khr_local_int32_base_atomics 1; cl_khr_local_int32_extended_atomics 1;
  cl_khr_int64_base_atomics 1; cl_khr_int64_extended_atomics 1;
  CHAR_MAX 127; CHAR_MIN (-128); NULL 0;
  FLT_DIG 6; FLT_MANT_DIG 24; FLT_MAX_10_EXP 38; FLT_MAX_EXP 128; FLT_MIN_10_EXP (-37);
  FLT_MIN_EXP (-125); FLT_RADIX 2; FLT_MAX 0x1.fffffep127f; MAXFLOAT FLT_MAX;
  FLT_MIN 0x1.0p-126f; FLT_EPSILON 0x1.0p-23f;
  DBL_DIG 15; DBL_MANT_DIG 53; DBL_MAX_10_EXP 308; DBL_MAX_EXP 1024; DBL_MIN_10_EXP (-307);
  DBL_MIN_EXP (-1021); DBL_MAX 0x1.fffffffffffffp1023; DBL_MIN 0x1.0p-1022; DBL_EPSILON 0x1.0p-52;
  INFINITY (1.0f / 0.0f); NAN (0.0f / 0.0f); HUGE_VALF INFINITY; HUGE_VAL ((double)INFINITY);
  CLK_LOCAL_MEM_FENCE CLK_LOCAL_MEM_FENCE; CLK_GLOBAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE;
  FP_ILOGB0 INT_MIN; FP_ILOGBNAN INT_MAX;
  __kernel_exec(size, type) __kernel; kernel_exec(size, type) __kernel;
]]

local MATH_CONSTANTS = {
  M_E = "2.71828182845904523536",
  M_LOG2E = "1.44269504088896340736",
  M_LOG10E = "0.43429448190325182765",
  M_LN2 = "0.69314718055994530942",
  M_LN10 = "2.30258509299404568402",
  M_PI = "3.14159265358979323846",
  M_PI_2 = "1.57079632679489661923",
  M_PI_4 = "0.78539816339744830962",
  M_1_PI = "0.31830988618379067154",
  M_2_PI = "0.63661977236758134308",
  M_2_SQRTPI = "1.12837916709551257390",
  M_SQRT2 = "1.41421356237309504880",
  M_SQRT1_2 = "0.70710678118654752440",
}
for name, digits in pairs(MATH_CONSTANTS) do
  OPENCL_MACROS = OPENCL_MACROS .. ("%s %s; %s_F %sf;"):format(name, digits, name, digits)
end

-- Without cl_khr_fp16 a half is only stored, by vstore_half, and read by vload_half.
local function stored_half(width)
  local bits = types.vector(types.ushort, width)
  return tables.merge(types.opaque("half" .. (width or "")), { stored_as = bits, size = bits.size })
end

-- Copies are over when they return, so an event holds nothing.
local OPENCL_TYPEDEFS = tables.merge(TYPEDEFS, { half = stored_half(), event_t = types.ulong })
for _, width in ipairs(types.WIDTHS) do
  OPENCL_TYPEDEFS["half" .. width] = stored_half(width)
  for _, component in ipairs(types.COMPONENTS) do
    OPENCL_TYPEDEFS[component .. width] = types[component .. width]
  end
end
for name in
  ([[image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image2d_depth_t
     image3d_t sampler_t queue_t clk_event_t ndrange_t reserve_id_t atomic_int atomic_uint
     atomic_long atomic_ulong atomic_float atomic_double atomic_flag]]):gmatch("%S+")
do
  OPENCL_TYPEDEFS[name] = types.opaque(name)
end

local ADDRESS_SPACES = {
  __global = { space = "global" },
  __local = { space = "local" },
  __constant = { space = "constant", const = true },
  __private = { space = "private" },
}

local OPENCL_QUALIFIERS = tables.merge(QUALIFIERS, ADDRESS_SPACES)
for keyword, fields in pairs(ADDRESS_SPACES) do
  OPENCL_QUALIFIERS[keyword:sub(3)] = fields
end

local dialects = {}

---@type iris.kernel.Dialect
dialects.opencl = {
  native = false,
  keyword = "__kernel",
  qualifiers = OPENCL_QUALIFIERS,
  specifiers = tables.merge(
    SPECIFIERS,
    each("kernel __kernel", "kernel"),
    each("read_only __read_only write_only __write_only read_write __read_write", "ignored")
  ),
  typedefs = OPENCL_TYPEDEFS,
  macros = predefine(OPENCL_MACROS),
  group_names = tables.set [[
    get_local_id get_local_size get_group_id get_num_groups get_local_linear_id
    get_enqueued_local_size barrier work_group_barrier local __local
    async_work_group_copy async_work_group_strided_copy wait_group_events
  ]],
}

---@type iris.kernel.Dialect
dialects.c = {
  native = true,
  qualifiers = QUALIFIERS,
  specifiers = SPECIFIERS,
  typedefs = NATIVE_TYPEDEFS,
  macros = predefine(NATIVE_MACROS .. [[
    __STDC_VERSION__ 201112L; __GNUC__ 12; _OPENMP 201511; complex _Complex;
  ]]),
  group_names = {},
}

---@type iris.kernel.Dialect
dialects.cuda = {
  native = true,
  keyword = "__global__",
  qualifiers = QUALIFIERS,
  specifiers = tables.merge(
    SPECIFIERS,
    { __global__ = "kernel" },
    each("__device__ __host__ __forceinline__ __noinline__ __constant__ __shared__", "ignored"),
    each("__grid_constant__ constexpr", "ignored")
  ),
  typedefs = tables.merge(
    NATIVE_TYPEDEFS,
    native_vectors(16),
    each("cuComplex cuFloatComplex", tables.merge(types.complex64, { alignment = 8 })),
    { cuDoubleComplex = tables.merge(types.complex128, { alignment = 16 }) }
  ),
  macros = predefine(NATIVE_MACROS .. [[
    __cplusplus 201703L; __CUDACC__ 1; __CUDACC_RTC__ 1; __CUDA_ARCH__ 750;
  ]]),
  group_names = tables.set "__shared__ __syncthreads",
}

---@type iris.kernel.Dialect
dialects.hip = tables.merge(dialects.cuda, {
  typedefs = tables.merge(
    dialects.cuda.typedefs,
    native_vectors(32),
    each("hipComplex hipFloatComplex", dialects.cuda.typedefs.cuComplex),
    { hipDoubleComplex = dialects.cuda.typedefs.cuDoubleComplex }
  ),
  macros = predefine(NATIVE_MACROS .. [[
    __cplusplus 201703L; __HIP__ 1; __HIPCC__ 1; __HIPCC_RTC__ 1; __HIP_DEVICE_COMPILE__ 1;
    __HIP_PLATFORM_AMD__ 1;
  ]]),
})

---For `signature=`, which may be copied from a kernel in any of the languages.
---@type iris.kernel.Dialect
dialects.signature = tables.merge(dialects.c, {
  qualifiers = tables.merge(QUALIFIERS, ADDRESS_SPACES),
  specifiers = tables.merge(dialects.cuda.specifiers, { __kernel = "kernel" }),
  typedefs = tables.merge(dialects.hip.typedefs, native_vectors(16)),
  macros = predefine("complex _Complex; IRIS_OPENMP_KERNEL_ARGS size_t *_off, size_t *_ndr;"),
})

return dialects

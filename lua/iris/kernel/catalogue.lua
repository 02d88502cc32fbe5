-- OpenCL C's scalar built-in functions, each written once in C that every compiler reads. On
-- vectors they are applied to each component.
--
-- An entry is {prototype, body}, under the kinds of type that T may be. `openmp` and `cuda` replace
-- the body for one target; HIP takes CUDA's. In both parts:
--   T, U, S        the type, and the unsigned and signed integers of its size
--   W, F           the integer of twice its size, and the real of its size
--   BITS, MIN, MAX its width and limits
--   @sin           the C library's function for T; @@sin is that for double
-- A body without `return` or a semicolon is the expression to return.
local catalogue = { real = {}, integer = {}, atomic = {}, fixed = {} }

local function add(class, entries)
  for _, entry in ipairs(entries) do
    catalogue[class][entry[1]:match("([%w_]+)%(")] = entry
  end
end

local function alias(class, name, original)
  catalogue[class][name] = catalogue[class][original]
end

for name in
  ([[acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor lgamma
     log log10 log1p log2 logb rint round sin sinh sqrt tan tanh tgamma trunc]]):gmatch("%S+")
do
  add("real", { { ("T %s(T x)"):format(name), ("@%s(x)"):format(name) } })
end
for name in ("atan2 copysign fdim fmod hypot nextafter pow remainder"):gmatch("%S+") do
  add("real", { { ("T %s(T x, T y)"):format(name), ("@%s(x, y)"):format(name) } })
end

local function with_pi(body)
  return (body:gsub("PI", "3.14159265358979323846"))
end

local MIN = { "T min(T x, T y)", "y < x ? y : x" }
local MAX = { "T max(T x, T y)", "x < y ? y : x" }
local SELECT = { "T select(T x, T y, long c)", "c ? y : x" }

add("real", {
  MIN,
  MAX,
  SELECT,
  -- The C library's fmin and fmax are calls, which keep a loop from being vectorised.
  { "T fmin(T x, T y)", "x < y || y != y ? x : y", cuda = "@fmin(x, y)" },
  { "T fmax(T x, T y)", "x > y || y != y ? x : y", cuda = "@fmax(x, y)" },
  { "T clamp(T x, T low, T high)", "T y = x > low ? x : low; return y < high ? y : high;" },
  { "T maxmag(T x, T y)", "@fabs(x) > @fabs(y) ? x : @fabs(y) > @fabs(x) ? y : @fmax(x, y)" },
  { "T minmag(T x, T y)", "@fabs(x) < @fabs(y) ? x : @fabs(y) < @fabs(x) ? y : @fmin(x, y)" },
  { "T fma(T x, T y, T z)", "@fma(x, y, z)" },
  { "T mad(T x, T y, T z)", "x * y + z" },
  { "T divide(T x, T y)", "x / y" },
  { "T recip(T x)", "1 / x" },
  { "T rsqrt(T x)", "1 / @sqrt(x)", cuda = "@rsqrt(x)" },
  { "T exp10(T x)", "@pow(10, x)", cuda = "@exp10(x)" },
  { "T pown(T x, int n)", "@@pow((double)x, (double)n)" },
  {
    "T powr(T x, T y)",
    [[int undefined = !(x >= 0) || y != y || (y == 0 && (x == 0 || x > MAX))
                      || (x == 1 && @fabs(y) > MAX);
      return undefined ? NAN : @pow(@fabs(x), y);]],
  },
  {
    "T rootn(T x, int n)",
    [[if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
      T root = @@pow((double)@fabs(x), 1.0 / n);
      return n % 2 ? @copysign(root, x) : root;]],
  },
  { "T acospi(T x)", with_pi "@acos(x) / (T)PI" },
  { "T asinpi(T x)", with_pi "@asin(x) / (T)PI" },
  { "T atanpi(T x)", with_pi "@atan(x) / (T)PI" },
  { "T atan2pi(T x, T y)", with_pi "@atan2(x, y) / (T)PI" },
  {
    "T sinpi(T x)",
    with_pi [[T r = @remainder(x, 2);
      r = @fabs(r) > (T)0.5 ? @copysign(1, r) - r : r;
      return r == 0 ? @copysign(0, x) : @sin((T)PI * r);]],
  },
  { "T cospi(T x)", with_pi "@sin((T)PI * ((T)0.5 - @fabs(@remainder(x, 2))))" },
  {
    "T tanpi(T x)",
    with_pi [[T r = @remainder(x, 1);
      if (@fabs(r) <= (T)0.25) return @tan((T)PI * r);
      return @copysign(1 / @tan((T)PI * ((T)0.5 - @fabs(r))), r);]],
  },
  { "T ldexp(T x, int n)", "@ldexp(x, n)" },
  { "int ilogb(T x)", "x != x ? 2147483647 : @ilogb(x)" },
  { "T frexp(T x, int *exponent)", "@frexp(x, exponent)" },
  {
    "T lgamma_r(T x, int *sign)",
    [[T whole = @floor(x);
      *sign = x > 0 ? 1 : x == whole || x != x ? 0 : @fmod(whole, 2) == 0 ? 1 : -1;
      return @lgamma(x);]],
  },
  -- OpenCL wants seven bits of the quotient, and C promises three.
  {
    "T remquo(T x, T y, int *quotient)",
    [[T result = @remainder(x, y), step = @fabs(y), low = @fmod(@fabs(x), 128 * step);
      int bits = result != result ? 0 : (int)@rint(low / step - @remainder(low, step) / step) & 127;
      *quotient = (x < 0) != (y < 0) ? -bits : bits;
      return result;]],
  },
  { "T modf(T x, T *whole)", "@modf(x, whole)" },
  { "T sincos(T x, T *cosine)", "*cosine = @cos(x); return @sin(x);" },
  {
    "T fract(T x, T *whole)",
    [[T below = *whole = @floor(x);
      if (x != x) return x;
      return x == 0 || @fabs(x) > MAX ? @copysign(0, x) : @fmin(x - below, @nextafter(1, 0));]],
  },
  { "T degrees(T x)", with_pi "x * (T)(180 / PI)" },
  { "T radians(T x)", with_pi "x * (T)(PI / 180)" },
  { "T mix(T x, T y, T a)", "x + (y - x) * a" },
  { "T step(T edge, T x)", "x < edge ? 0 : 1" },
  { "T sign(T x)", "x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0" },
  {
    "T smoothstep(T low, T high, T x)",
    [[T t = (x - low) / (high - low);
      t = t > 0 ? (t < 1 ? t : 1) : 0;
      return t * t * (3 - 2 * t);]],
  },
  { "T dot(T x, T y)", "x * y" },
  { "T length(T x)", "@fabs(x)" },
  { "T distance(T x, T y)", "@fabs(x - y)" },
  { "T normalize(T x)", "x > 0 ? 1 : x < 0 ? -1 : x" },
  { "int isnan(T x)", "x != x" },
  { "int isinf(T x)", "@fabs(x) > MAX" },
  { "int isfinite(T x)", "@fabs(x) <= MAX" },
  { "int isnormal(T x)", "@fabs(x) >= MIN && @fabs(x) <= MAX" },
  { "int signbit(T x)", "union { T real; S bits; } u = {x}; return u.bits < 0;" },
  { "int isequal(T x, T y)", "x == y" },
  { "int isnotequal(T x, T y)", "x != y" },
  { "int isgreater(T x, T y)", "x > y" },
  { "int isgreaterequal(T x, T y)", "x >= y" },
  { "int isless(T x, T y)", "x < y" },
  { "int islessequal(T x, T y)", "x <= y" },
  { "int islessgreater(T x, T y)", "x < y || x > y" },
  { "int isordered(T x, T y)", "x == x && y == y" },
  { "int isunordered(T x, T y)", "x != x || y != y" },
  {
    "T bitselect(T x, T y, T c)",
    [[union { T real; U bits; } a = {x}, b = {y}, mask = {c};
      a.bits = (a.bits & ~mask.bits) | (b.bits & mask.bits);
      return a.real;]],
  },
})

-- On vectors these give -1 for true.
for name, entry in pairs(catalogue.real) do
  entry.is_test = name:find("^is") ~= nil or name == "signbit"
end

local APPROXIMATED = "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan"
for name in APPROXIMATED:gmatch("%S+") do
  alias("real", "native_" .. name, name)
  alias("real", "half_" .. name, name)
end
catalogue.real.divide, catalogue.real.recip = nil, nil
for name in ("length distance normalize"):gmatch("%S+") do
  alias("real", "fast_" .. name, name)
end

-- The upper half of x * y, as `high`. No wider type is needed, so it also serves long.
local HIGH_PRODUCT = [[
  unsigned long a = (U)x, b = (U)y, half = BITS / 2, mask = (1UL << half) - 1;
  unsigned long cross = (a >> half) * (b & mask) + ((a & mask) * (b & mask) >> half);
  unsigned long carry = ((a & mask) * (b >> half) + (cross & mask)) >> half;
  U high = (a >> half) * (b >> half) + (cross >> half) + carry - (x < 0 ? b : 0) - (y < 0 ? a : 0);
]]
local SHORT_HIGH_PRODUCT = "if (BITS < 64) return (T)((W)x * (W)y >> BITS % 64)"

add("integer", {
  MIN,
  MAX,
  SELECT,
  { "T clamp(T x, T low, T high)", "T y = x < low ? low : x; return high < y ? high : y;" },
  { "U abs(T x)", "x < 0 ? 0 - (U)x : (U)x" },
  { "U abs_diff(T x, T y)", "x < y ? (U)y - (U)x : (U)x - (U)y" },
  { "T add_sat(T x, T y)", "y > 0 ? (x > MAX - y ? MAX : x + y) : (x < MIN - y ? MIN : x + y)" },
  { "T sub_sat(T x, T y)", "y > 0 ? (x < MIN + y ? MIN : x - y) : (x > MAX + y ? MAX : x - y)" },
  { "T hadd(T x, T y)", "(x >> 1) + (y >> 1) + (x & y & 1)" },
  { "T rhadd(T x, T y)", "(x >> 1) + (y >> 1) + ((x | y) & 1)" },
  { "T mul24(T x, T y)", "(U)x * (U)y" },
  { "T mad24(T x, T y, T z)", "(U)x * (U)y + (U)z" },
  { "T mul_hi(T x, T y)", SHORT_HIGH_PRODUCT .. ";" .. HIGH_PRODUCT .. "return high;" },
  { "T mad_hi(T x, T y, T z)", HIGH_PRODUCT .. "return high + (U)z;" },
  {
    "T mad_sat(T x, T y, T z)",
    HIGH_PRODUCT .. [[
      U low = a * b + (U)z;
      high += (low < (U)z) - (z < 0);
      if (high == (U)((T)low < 0 ? -1 : 0)) return low;
      return (T)high < 0 ? MIN : MAX;]],
  },
  { "T rotate(T x, T n)", "(U)x << ((U)n % BITS) | (U)x >> ((0 - (U)n) & (BITS - 1))" },
  {
    "T clz(T x)",
    "x ? __builtin_clzl((U)x) - (64 - BITS) : BITS",
    cuda = "__clzll((long long)(U)x) - (64 - BITS)",
  },
  { "T popcount(T x)", "__builtin_popcountl((U)x)", cuda = "__popcll((U)x)" },
  { "W upsample(T high, U low)", "(unsigned long)high << BITS | low", narrow_only = true },
  { "T bitselect(T x, T y, T c)", "(x & ~c) | (y & c)" },
  {
    "F nan(T code)",
    [[union { F real; U bits; } u = {NAN};
      u.bits = (u.bits | (U)code) << 1 >> 1;
      return u.real;]],
  },
  { "int any(T x)", "x < 0" },
  { "int all(T x)", "x < 0" },
})

-- The arithmetic that indices are made with. It is cheaper to repeat than to remember.
for name in ("min max clamp mul24 mad24"):gmatch("%S+") do
  catalogue.integer[name].is_arithmetic = true
end

-- A is the type that CUDA's atomics take for T, and AU its unsigned form. On the host one thread
-- runs a whole work-group, so `plain` serves for __local memory.
local function atomic(name, operands, new_value, on_host, on_cuda)
  add("atomic", {
    {
      ("T atomic_%s(volatile T *p%s)"):format(name, operands),
      plain = ("T old = *(T *)p; *(T *)p = %s; return old;"):format(new_value),
      openmp = on_host,
      cuda = on_cuda,
    },
  })
  alias("atomic", "atom_" .. name, "atomic_" .. name)
end

local function fetch(operation, operand)
  return ("__atomic_fetch_%s(p, %s, __ATOMIC_RELAXED)"):format(operation, operand)
end

local function compare_and_swap(new_value)
  return ([[T old = *p;
    while (!__atomic_compare_exchange_n(p, &old, %s, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
    return old;]]):format(new_value)
end

atomic("add", ", T x", "(U)old + (U)x", fetch("add", "x"), "atomicAdd((AU *)p, (AU)x)")
atomic("sub", ", T x", "(U)old - (U)x", fetch("sub", "x"), "atomicAdd((AU *)p, 0 - (AU)x)")
atomic("inc", "", "(U)old + 1", fetch("add", "1"), "atomicAdd((AU *)p, (AU)1)")
atomic("dec", "", "(U)old - 1", fetch("sub", "1"), "atomicAdd((AU *)p, (AU)-1)")
atomic("and", ", T x", "old & x", fetch("and", "x"), "atomicAnd((AU *)p, (AU)x)")
atomic("or", ", T x", "old | x", fetch("or", "x"), "atomicOr((AU *)p, (AU)x)")
atomic("xor", ", T x", "old ^ x", fetch("xor", "x"), "atomicXor((AU *)p, (AU)x)")
for name, choice in pairs({ Min = "x < old ? x : old", Max = "x > old ? x : old" }) do
  atomic(
    name:lower(),
    ", T x",
    choice,
    compare_and_swap(choice),
    "atomic" .. name .. "((A *)p, (A)x)"
  )
end
-- Locks are made of these two, so they also order the accesses around them.
atomic(
  "xchg",
  ", T x",
  "x",
  "T old; __atomic_exchange(p, &x, &old, __ATOMIC_SEQ_CST); return old;",
  "atomicExch((AU *)p, (AU)x)"
)
atomic(
  "cmpxchg",
  ", T expected, T x",
  "old == expected ? x : old",
  "__sync_val_compare_and_swap(p, expected, x)",
  "atomicCAS((AU *)p, (AU)expected, (AU)x)"
)
catalogue.atomic.atomic_xchg.takes_float = true

local function by_dimension(value, outside)
  local cases = {}
  for index, axis in ipairs({ "x", "y", "z" }) do
    local text = value:gsub("#", tostring(index - 1)):gsub("%?", axis)
    cases[index] = ("d == %d ? %s : "):format(index - 1, text)
  end
  return table.concat(cases) .. outside
end

-- These read `iris_item`, which each target defines. # stands for the dimension and ? for its axis.
local function work_item(name, outside, on_host, on_cuda)
  add("fixed", {
    {
      ("ulong %s(uint d)"):format(name),
      openmp = by_dimension(on_host, outside),
      cuda = by_dimension(on_cuda, outside),
      reads_item = true,
      varies = name == "get_global_id" or name == "get_local_id",
    },
  })
end

work_item("get_global_id", "0", "iris_item->global[#]", "IRIS_ID(iris_item, #, ?)")
work_item("get_global_size", "1", "iris_item->range.size[#]", "iris_item->size[#]")
work_item("get_global_offset", "0", "iris_item->range.offset[#]", "iris_item->offset[#]")
work_item("get_local_id", "0", "iris_item->local[#]", "threadIdx.?")
work_item("get_local_size", "1", "iris_item->range.group[#]", "blockDim.?")
work_item("get_group_id", "0", "iris_item->group[#]", "iris_item->first_group[#] + blockIdx.?")
work_item("get_num_groups", "1", "iris_item->groups[#]", "iris_item->size[#] / blockDim.?")

add("fixed", {
  { "uint get_work_dim()", "iris_item->range.dims", cuda = "iris_item->dims", reads_item = true },
  { "void barrier(uint flags)", is_barrier = true },
  {
    "void mem_fence(uint flags)",
    openmp = "if (flags & 2) __atomic_thread_fence(__ATOMIC_SEQ_CST);",
    cuda = "if (flags & 2) __threadfence(); else __threadfence_block();",
  },
})
alias("fixed", "read_mem_fence", "mem_fence")
alias("fixed", "write_mem_fence", "mem_fence")

return catalogue

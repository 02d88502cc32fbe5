-- OpenCL C expressions and their values. fixtures/features.cl declares what they use. A `$` before
-- a number hides it from constant folding.
local pi, exp, log, sqrt = math.pi, math.exp, math.log, math.sqrt

local topics = {}

topics.operators = {
  { "$1 << $33", 2 },
  { "1 << 33", 2 },
  { "-$64 >> $35", -8 },
  { "$1L << $97", 2 ^ 33 },
  { "(uchar)$1 << $9", 512 },
  { "$1 + 1 << 1 + $1", 8 },
  { "(char)$200", -56 },
  { "'\\xff' + $0", -1 },
  { "(uchar)$200 + (uchar)$100", 300 },
  { "-$1 < 1u", 0 },
  { "-$7 / $2 * 10 + -$7 % $2", -31 },
  { "$7 / -$1", -7 },
  { "$0xffffffff / -$1", 1 },
  { "$0xffffffff + 1", 0 },
  { "$4294967295 + 1", 2 ^ 32 },
  { "(ULONG_MAX - $1) % 1000", 614 },
  { "- -$3 - -1", 4 },
  { "(bool)$0.5f + (bool)$256 + true", 3 },
  { "$16777216.0f + 1 - 16777216", 0 },
  { "$0 ? 1 : $1 ? 2.5f : 3", 2.5 },
  { "($1, 2)", 2 },
  { "sizeof($1 < 2) + sizeof 'a' + sizeof(z ? (char)1 : (char)2)", 12 },
  { "sizeof(long) + sizeof(size_t) + sizeof(1.0) + sizeof(1.f)", 28 },
  { "compound(z)", 114082 },
}

topics.declarations = {
  { "sizeof(Item) * 100 + sizeof(struct Packed)", 2405 },
  { "sizeof(struct Wide) * 100 + sizeof primes", 3220 },
  { "sizeof(Point) * 10000 + sizeof(struct Path) * 100 + sizeof(struct Stop)", 124813 },
  { "past((Point){1, 2, $3})", 3204 },
  { "primes[$4] + some_primes[$1] + BLUE", 24 },
  { "grid[$1][0] + grid[0][$2] + grid[1][$2]", 7 },
  { "sparse[$1] + sparse[$6] + sparse[$7]", 70 },
  { "tree.leaves[$1].b * tree.scale + tree.leaves[$0].a + unit", 2.25 },
  { "(extremes[$0] < -extremes[$1]) + isnan(extremes[$2]) + isnan(rootn(-$1.f, 2))", 3 },
  { "greeting[$1] + sizeof greeting", 109 },
  { "y1($2, 3) + free($1) + j0($1)", 18 },
  { "weigh_copy(make_item(z))", 19 },
  { "weigh_copy((Item){.weight = $2})", 12 },
  { "bits_of($1.0f)", 0x3f800000 },
  { "via_void($7) + ahead($1)", 9 },
  { "own_name($1)", 128 },
  { "sized(z)", 30 },
  { "jumps(-$1) + jumps($0) * 10 + jumps($5) * 100 + jumps($2) * 10000", 41210 },
  { "shadows($1)", 1007 },
}

topics["integer built-ins"] = {
  { "abs(INT_MIN + z)", 2 ^ 31 },
  { "abs(-$1) - 2 > 0", 1 },
  { "abs((char)$128) + sizeof(abs((char)z))", 129 },
  { "abs_diff(INT_MIN + z, INT_MAX)", 2 ^ 32 - 1 },
  { "min(-$1, 1) + max($1u, 0xffffffffu)", 2 ^ 32 - 2 },
  { "max($1L << 40, 1L) + sizeof(min((short)z, (short)1))", 2 ^ 40 + 2 },
  { "clamp($9, 1, 5) * 10 + clamp(-$9, 1, 5)", 51 },
  { "add_sat((uchar)$200, (uchar)100) + add_sat((char)-$100, (char)-100)", 127 },
  { "sub_sat($1u, 2u) + sub_sat($1, INT_MIN)", 2 ^ 31 - 1 },
  { "add_sat($1L, LONG_MAX) == LONG_MAX", 1 },
  { "hadd(INT_MAX - z, INT_MAX) - rhadd($1, 2)", 2 ^ 31 - 3 },
  { "mul_hi($0x80000000u, 6u) * 10 + mul_hi(-$1, 1)", 29 },
  { "mul_hi((uchar)$200, (uchar)200)", 156 },
  { "ULONG_MAX - mul_hi(ULONG_MAX - z, ULONG_MAX)", 1 },
  { "mul_hi(-$3L << 40, 5L << 40)", -15 * 2 ^ 16 },
  { "mad_hi($1 << 30, 16, 3)", 7 },
  { "mad_sat($65536, 65536, 1)", 2 ^ 31 - 1 },
  { "mad_sat((char)-$16, (char)9, (char)20) + mad_sat((char)-$16, (char)16, (char)20)", -252 },
  { "mad_sat($3L, -4L, 2L)", -10 },
  { "mad_sat((uchar)$16, (uchar)15, (uchar)16) + mad_sat($2u, 3u, 4u)", 265 },
  { "mul24(-$3, 5) + mad24($2, 3, 4)", -5 },
  { "rotate($0x80000001u, 33u) + rotate($5u, 0u)", 8 },
  { "rotate((char)$129, (char)-1)", -64 },
  { "clz($1) + clz($0u) + clz((char)$1) + clz($1L) + clz((short)-$1)", 133 },
  { "popcount((char)-$1) + popcount(-$1L)", 72 },
  { "upsample((char)-$1, (uchar)2) + upsample($1, 2u)", 2 ^ 32 - 252 },
  { "select($1, 2, 0) + select($10, 20, 4) + bitselect($0x0f, 0xf0, 0x3c)", 72 },
  { "any(-$1) * 10 + all($1)", 10 },
}

topics.conversions = {
  { "convert_int($2.7f) * 10 + convert_int(-$2.7)", 18 },
  { "convert_int_rte($2.5f) * 100 + convert_int_rtp($2.1f) * 10 + convert_int_rtn(-$2.1f)", 227 },
  { "convert_uchar_sat($300) + convert_uchar_sat(-$5) + convert_uchar($300)", 299 },
  { "convert_char_sat(ULONG_MAX - z) + convert_short_sat(LONG_MIN + z)", -32641 },
  { "convert_int_sat($1e20f)", 2 ^ 31 - 1 },
  { "convert_uint_sat(-$1.0f) + convert_uchar_sat_rte($254.5f)", 254 },
  { "convert_long_sat($1e30) == LONG_MAX", 1 },
  { "convert_float($16777217) - 16777216", 0 },
  { "convert_float_rtp($16777217) - convert_float_rtz($16777219)", 0 },
  { "convert_float_rtn($0.1) < 0.1", 1 },
  { "as_uint($1.0f)", 0x3f800000 },
  { "as_float($0x40490000) + as_char((uchar)$255)", 2.140625 },
  { "as_double(as_long($1.5) + (1L << 52))", 3 },
}

topics["real built-ins"] = {
  { "sizeof(sqrt($2.f)) + sizeof(pow($2.f, 2)) + sizeof(fmax($1.f, 0)) + sizeof(sin($1.0))", 20 },
  { "(sqrt($2.0) - 1.414213562373) * 1e13 > 0.9", 1 },
  { "sin($1.f) + cos($1.0) + tan($1.f)", math.sin(1) + math.cos(1) + math.tan(1) },
  { "asin($.5f) + acos($.5f) + atan($1.f) + atan2($1.f, -1.f)", 1.5 * pi },
  { "sinh($1.f) + cosh($1.f) + tanh($0.f)", exp(1) },
  { "asinh($.75f) + acosh($1.25f) + atanh($.6f)", 3 * log(2) },
  { "sinpi($2.25f) + cospi($1001.f) + tanpi($.375f)", sqrt(0.5) + sqrt(2) },
  { "asinpi($1.f) + acospi(-$1.f) + atanpi($1.f) + atan2pi($1.f, 1.f)", 2 },
  { "exp($1.f) + exp2($3.f) + exp10($2.f) + expm1($1.f)", 2 * exp(1) + 107 },
  { "log($2.f) + log2($8.f) + log10($100.f) + log1p($1.f) + logb($9.f)", 2 * log(2) + 8 },
  { "rsqrt($4.f) + cbrt($27.f) + hypot($3.f, 4.f) + rsqrt($16.0)", 8.75 },
  { "pow($2.f, .5f) + pown(-$2.f, 3) + powr($2.f, 2.f) + rootn(-$8.f, 3)", sqrt(2) - 6 },
  { "tgamma($5.f) + lgamma($3.f) + erf($.5f) + erfc($.5f)", 25 + log(2) },
  { "native_sqrt($4.f) + native_divide($1.f, 4.f) + half_recip($2.f)", 2.75 },
  { "floor(-$1.5f) + ceil($1.2f) * 10 + trunc(-$1.7f) * 100", -82 },
  { "round($2.5f) * 10 + rint($2.5f)", 32 },
  { "fmod(-$7.f, 4.f) * 10 + remainder($7.f, 4.f)", -31 },
  { "fabs(-$2.f) + copysign($3.f, -0.f) * 10 + fdim($5.f, 1.f) * 100", 372 },
  { "fmin($1.f, NAN) + fmax(NAN, $2.f) + min($4.f, 8.f) + max($8.0, 1.0)", 15 },
  { "maxmag(-$3.f, 2.f) * 10 + minmag(-$3.f, 2.f)", -28 },
  { "fma($2.f, 3.f, 4.f) + mad($2.f, 3.f, 4.f) + ldexp($3.f, 4) + ilogb($9.f)", 71 },
  { "(nextafter($1.f, 2.f) - 1) / FLT_EPSILON", 1 },
  { "use_frexp($12.f)", 79 },
  { "use_modf(-$2.25f)", -27 },
  { "use_fract(-$2.25f)", 72 },
  { "use_sincos($1.f)", 100 * math.sin(1) + math.cos(1) },
  { "clamp($9.f, 1.f, 5.f) + mix($10.f, 20.f, .25f) + step($1.f, 1.f) + sign(-$3.f)", 17.5 },
  { "smoothstep($0.f, 4.f, 1.f)", 0.15625 },
  { "degrees(M_PI_F + z) + radians($90.0)", 180 + pi / 2 },
  { "dot($2.f, 3.f) + length(-$2.f) + distance($1.f, 5.f) + normalize(-$7.f)", 11 },
  { "isnan(NAN + z) + isinf(-INFINITY + z) * 2 + isfinite(HUGE_VAL + z) * 4", 3 },
  { "isnormal(FLT_MIN / $2) + signbit(-$1.f) * 2 + isunordered($1.f, NAN) * 4", 6 },
  { "isless($1.f, 2.f) + isequal($1.f, 2.f) * 2 + islessgreater($3.f, 2.f) * 4", 5 },
  { "select($1.f, 2.f, 1) + bitselect($3.f, -1.f, -0.f)", -1 },
}

local statements = {}
for _, topic in ipairs(require("iris.kernel.tables").sorted_keys(topics)) do
  for _, case in ipairs(topics[topic]) do
    case.slot = #statements + 1
    local text = case[1]:gsub("%$([%w.]+)", "(%1 + z)")
    statements[case.slot] = ("out[%d] = %s;"):format(case.slot - 1, text)
  end
end

local source = [[
  #include "spec/language/fixtures/features.cl"
  kernel void evaluate(global double *out, int z) {
    %s
  }]]

return {
  topics = topics,
  count = #statements,
  source = source:format(table.concat(statements, "\n")),
}

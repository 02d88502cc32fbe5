-- Expressions on vectors, each with the type of its value. fixtures/vectors.cl declares what they
-- use: f4 is a float4, uc16 a uchar16 and so on, and g4 a second float4. All vary by work-item.
local ITEMS, ROOM = 8, 16
local topics, statements = {}, {}

local function add(topic, text)
  topics[topic] = {}
  for type, expression in text:gmatch("(%w+): ([^\n]+)") do
    local start, width = #statements * ITEMS * ROOM, type:match("%d*$")
    local store = width == "" and "*(%s) = value;" or "vstore#(convert_double#(value), 0, %s);"
    store = store:gsub("#", width):format(("out + %d + id * %d"):format(start, ROOM))
    table.insert(statements, ("{ %s value = %s; %s }"):format(type, expression, store))
    table.insert(topics[topic], { text = expression, type = type, start = start })
  end
end

add(
  "literals and swizzles",
  [[
  float4: (float4)(1, 2, 3, id)
  float4: (float4)(id)
  float4: (float4)id + (float4)(f2, 1, 2) + (float4)(0, f3)
  int8: (int8)(i4.wzyx, i2, (int2)(7))
  float3: f4.xxz + f3.zyx
  float2: f4.lo * f4.hi + f4.even - f4.odd + f3.lo
  uchar4: uc16.sF0a3 + uc16.hi.lo + uc16.odd.even
  float: f4.w + f8.s7 + f4.zw.y + (f4 * 2).x + pair(f2).y
  float4: (t4 = f4, t4.xz = g4.yw, t4.w = 9, t4)
  float4: (t4 = f4, t4.wzyx = t4, t4.lo += t4.hi, t4.hi.x *= 2, t4)
  float4: (t4 = f4, t4.xy = t4.zw = g4.xy, t4)
  int4: (j4 = i4, j4.yw++, --j4.x, j4++ + 1)
  float4: corners[id % 3] + tint + origin.wwxy
  float4: braces(id)
  float4: body(id).position + (float4)(body(id).speed, body(id).mass)
  int4: (int4)(sizeof(float3), sizeof(Body), vec_step(f3), sizeof(uc16.lo))
  float4: (through(&t4, f4), t4)
  int4: (int4)(id > 2) + (int4)(true)]]
)

add(
  "operators",
  [[
  float4: -f4 + g4 * f4 - g4 / 4 + 2 * f4
  double2: d2 * d2.yx / 3 - 0.25
  int4: i4 / 3 + i4 % 5 - (i4 ^ 6) + (~i4 & 0xff | 1)
  int4: (i4 << 33) + (i4 >> (int4)(1, 2, 35, -1))
  uchar16: uc16 + uc16 * (uchar)7 - (uc16 >> 9) + (uc16 << 3)
  char4: -c4 * c4 + (c4 >> 1) / (char)3
  ushort8: us8 * us8 + ~us8
  long2: l2 * 3 + (l2 << 65) + l2 % 7
  uint3: u3 / 7u + (u3 >> 3) - 1u
  int4: (f4 < g4) + (f4 == f4.xxzz) * 2 + (f4 >= 0) * 4 + !f4
  long2: (d2 > 0) + (d2 != d2.yx)
  char4: (c4 && c4.yzwx) + (c4 || (char)0) + !c4 + (c4 <= (char)3)
  float4: f4 > g4 ? f4 : g4 * 2
  int4: i4 ? 1 : 2
  float4: id & 1 ? f4 : 0.5f
  int4: (j4 = i4, j4 += 2, j4 *= i4.yxwz, j4 >>= 1, j4 %= 11, j4 |= 64, j4)]]
)

add(
  "conversions",
  [[
  int4: convert_int4(f4) + convert_int4_rte(f4) * 10 + convert_int4_rtn(g4) * 100
  uchar4: convert_uchar4_sat(f4 * 60) / (uchar)2 + convert_uchar4_sat_rtp(g4)
  char4: convert_char4(i4 * 37) ^ convert_char4_sat(i4 * 37)
  float4: convert_float4(i4) + convert_float4(c4)
  long2: as_long2(convert_double2_rtz(l2 * 9007199254741L)) % 1000
  int2: as_int2(convert_float2_rtp(l2 * 16777217)) + as_int2(convert_float2_rtn(d2 / 3))
  uint4: as_uint4(f4)
  uchar16: as_uchar16(i4)
  short4: as_short4(f2) + as_short4(l2.x)
  int: as_int(c4)
  float4: vload4(1, reals + id) + (float4)(vload3(2, reals), vload2(id, reals).y)
  float8: (vstore3(f3, 1, own), vstore2(f2, 0, own + 1), vload8(0, own))
  float4: (vstore_half4(f4 * 1.001f, 0, halves), vload_half4(0, halves))
  float4: (vstore_half4_rtz(g4 * 9e3f, 0, halves), vloada_half4(0, halves))
  float2: (vstore_half2_rtp(f2 * 1e-6f, 1, halves), vload_half2(1, halves) * 1e6f)
  float: (vstore_half_rtn(f4.x / 3, 3, halves), vload_half(3, halves))]]
)

add(
  "built-ins",
  [[
  float4: sqrt(fabs(f4)) + sin(g4) * exp(f4 / 8) + pow(fabs(g4), f4 / 4)
  float3: fmax(f3, 0.5f) + fmin(f3, f3.zxy) + clamp(f3, -1.f, 1.f) + max(f3, 1.f)
  float4: mix(f4, g4, 0.25f) + step(0.f, f4) + smoothstep(-2.f, 2.f, g4) + sign(f4)
  float4: mad(f4, g4, f4) + fma(f4, f4, g4) + floor(f4) + round(g4) + fmod(f4, 1.25f)
  double2: log(fabs(d2) + 1) + atan2(d2, d2.yx) + rsqrt(d2 * d2 + 1)
  float4: ldexp(f4, 3) + ldexp(g4, i4 % 4) + pown(g4, i4 % 3)
  float4: (t4 = fract(f4, &s4), t4 * 10 + s4)
  float4: (t4 = frexp(g4, &j4), t4 + convert_float4(j4))
  float4: (t4 = sincos(f4, &s4), t4 + 3 * s4)
  float4: (t4 = remquo(f4 * 5, (float4)(1.5f), &j4), t4 + convert_float4(j4 % 8))
  float4: (float4)(dot(f4, g4), length(f3), distance(f2, g4.xy), dot(f3, f3))
  float3: cross(f3, g4.xyz) + normalize(f3)
  float4: cross(f4, g4) + normalize(g4 * 1e30f) + length(g4 * 1e-30f) * 1e30f
  int4: isless(f4, g4) + isnan(f4 / 0.f * 0) * 2 + signbit(f4) * 4 + isinf(g4 / 0.f) * 8
  long2: isgreater(d2, d2.yx) + isfinite(d2)
  int4: (int4)(any(i4), all(i4), any(f4 > 3), all(c4 | (char)-128))
  float4: select(f4, g4, i4) + bitselect(f4, g4, (float4)(-0.f))
  uchar16: select(uc16, (uchar16)(1), uc16)
  uint4: abs(i4) + abs_diff(i4, i4.wzyx) + as_uint4(clz(i4) + popcount(i4))
  int4: min(i4, 3) + clamp(i4, -9, 9) + mul_hi(i4 << 20, i4 << 10) + mad24(i4, i4, i4)
  uchar16: add_sat(uc16, uc16.sfedcba9876543210) ^ rotate(uc16, (uchar16)(3)) ^ hadd(uc16, uc16)
  short4: upsample(c4, as_uchar4(c4.wzyx)) + convert_short4(mad_sat(c4, c4, c4))
  float8: shuffle(f4, (uint8)(as_uint4(i4), 3, 2, 1, 4))
  float2: shuffle2(f4, g4, as_uint2(i2))]]
)

local source = [[
  #include "spec/language/fixtures/vectors.cl"
  kernel void evaluate(global double *out, global const float *reals, global const int *wholes) {
    INPUTS
    %s
  }]]

return {
  topics = topics,
  count = #statements,
  items = ITEMS,
  room = ROOM,
  source = source:format(table.concat(statements, "\n")),
}

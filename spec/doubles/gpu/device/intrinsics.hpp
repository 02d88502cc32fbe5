// Math, integer and atomic functions, for the types that CUDA has them for and no others.

#define GPU_MATH(name, params, args)                                                               \
  extern "C" double name params(double);                                                           \
  extern "C" float name##f params(float);                                                          \
  inline float name params(float) { return name##f args; }
#define GPU_X(T) (T x)
#define GPU_XY(T) (T x, T y)
#define GPU_XYZ(T) (T x, T y, T z)
#define GPU_XN(T) (T x, int n)
#define GPU_X_INT_OUT(T) (T x, int *out)
#define GPU_X_OUT(T) (T x, T *out)
#define GPU_XY_INT_OUT(T) (T x, T y, int *out)
#define GPU_UNARY(name) GPU_MATH(name, GPU_X, (x))
#define GPU_BINARY(name) GPU_MATH(name, GPU_XY, (x, y))

// What libm lacks.
#define GPU_DERIVED(name, formula)                                                                 \
  inline double name(double x) { return formula; }                                                 \
  inline float name##f(float x) { return name(double(x)); }                                        \
  inline float name(float x) { return name##f(x); }

#define GPU_TO_INTEGER(Result, name)                                                               \
  extern "C" Result name(double);                                                                  \
  extern "C" Result name##f(float);                                                                \
  inline Result name(float x) { return name##f(x); }

#define GPU_CLASSIFY(name)                                                                         \
  inline bool name(float x) { return __builtin_##name(x); }                                        \
  inline bool name(double x) { return __builtin_##name(x); }

#define GPU_FAST(name)                                                                             \
  inline float __##name##f(float x) { return name##f(x); }

#define GPU_MIN_MAX(Result, A, B)                                                                  \
  inline Result min(A a, B b) { return (Result)a < (Result)b ? a : b; }                            \
  inline Result max(A a, B b) { return (Result)a > (Result)b ? a : b; }
#define GPU_INTEGER(T)                                                                             \
  GPU_MIN_MAX(T, T, T)                                                                             \
  GPU_MIN_MAX(unsigned T, unsigned T, unsigned T)                                                  \
  GPU_MIN_MAX(unsigned T, T, unsigned T)                                                           \
  GPU_MIN_MAX(unsigned T, unsigned T, T)                                                           \
  inline T abs(T x) { return x < 0 ? (T)(0 - (unsigned T)x) : x; }

#define GPU_BIT_CAST(name, To, From)                                                               \
  inline To name(From x) { return __builtin_bit_cast(To, x); }

// Threads change places only at barriers, so a plain update is atomic.
#define GPU_ATOMIC(name, T, update)                                                                \
  inline T name(T *address, T value) {                                                             \
    T old = *address;                                                                              \
    *address = (update);                                                                           \
    return old;                                                                                    \
  }
#define GPU_COMPARE_AND_SWAP(T)                                                                    \
  inline T atomicCAS(T *address, T expected, T value) {                                            \
    T old = *address;                                                                              \
    if (old == expected) *address = value;                                                         \
    return old;                                                                                    \
  }
#define GPU_ORDERING_ATOMICS(T)                                                                    \
  GPU_ATOMIC(atomicMin, T, min(old, value))                                                        \
  GPU_ATOMIC(atomicMax, T, max(old, value))                                                        \
  GPU_ATOMIC(atomicAnd, T, old & value)                                                            \
  GPU_ATOMIC(atomicOr, T, old | value)                                                             \
  GPU_ATOMIC(atomicXor, T, old ^ value)
#define GPU_INTEGER_ATOMICS(T)                                                                     \
  GPU_ORDERING_ATOMICS(T)                                                                          \
  GPU_ATOMIC(atomicAdd, T, 0ULL + old + value)                                                     \
  GPU_ATOMIC(atomicExch, T, value)                                                                 \
  GPU_COMPARE_AND_SWAP(T)

// clang-format off
GPU_UNARY(acos) GPU_UNARY(acosh) GPU_UNARY(asin) GPU_UNARY(asinh) GPU_UNARY(atan) GPU_UNARY(atanh)
GPU_UNARY(cbrt) GPU_UNARY(ceil) GPU_UNARY(cos) GPU_UNARY(cosh) GPU_UNARY(erf) GPU_UNARY(erfc)
GPU_UNARY(exp) GPU_UNARY(exp10) GPU_UNARY(exp2) GPU_UNARY(expm1) GPU_UNARY(fabs) GPU_UNARY(floor)
GPU_UNARY(lgamma) GPU_UNARY(log) GPU_UNARY(log10) GPU_UNARY(log1p) GPU_UNARY(log2) GPU_UNARY(logb)
GPU_UNARY(nearbyint) GPU_UNARY(rint) GPU_UNARY(round) GPU_UNARY(sin) GPU_UNARY(sinh)
GPU_UNARY(sqrt) GPU_UNARY(tan) GPU_UNARY(tanh) GPU_UNARY(tgamma) GPU_UNARY(trunc)

GPU_BINARY(atan2) GPU_BINARY(copysign) GPU_BINARY(fdim) GPU_BINARY(fmax) GPU_BINARY(fmin)
GPU_BINARY(fmod) GPU_BINARY(hypot) GPU_BINARY(nextafter) GPU_BINARY(pow) GPU_BINARY(remainder)

GPU_MATH(fma, GPU_XYZ, (x, y, z))
GPU_MATH(ldexp, GPU_XN, (x, n))
GPU_MATH(scalbn, GPU_XN, (x, n))
GPU_MATH(frexp, GPU_X_INT_OUT, (x, out))
GPU_MATH(modf, GPU_X_OUT, (x, out))
GPU_MATH(remquo, GPU_XY_INT_OUT, (x, y, out))

GPU_DERIVED(rsqrt, 1 / sqrt(x))
GPU_DERIVED(rcbrt, 1 / cbrt(x))
GPU_DERIVED(sinpi, sin(3.14159265358979323846 * remainder(x, 2.0)))
GPU_DERIVED(cospi, cos(3.14159265358979323846 * remainder(x, 2.0)))

GPU_TO_INTEGER(int, ilogb) GPU_TO_INTEGER(long, lrint) GPU_TO_INTEGER(long, lround)
GPU_TO_INTEGER(long long, llrint) GPU_TO_INTEGER(long long, llround)

GPU_CLASSIFY(isfinite) GPU_CLASSIFY(isinf) GPU_CLASSIFY(isnan) GPU_CLASSIFY(signbit)

GPU_FAST(cos) GPU_FAST(exp) GPU_FAST(exp10) GPU_FAST(log) GPU_FAST(log10) GPU_FAST(log2)
GPU_FAST(sin) GPU_FAST(tan)

GPU_INTEGER(int) GPU_INTEGER(long) GPU_INTEGER(long long)

GPU_BIT_CAST(__float_as_int, int, float) GPU_BIT_CAST(__int_as_float, float, int)
GPU_BIT_CAST(__float_as_uint, unsigned, float) GPU_BIT_CAST(__uint_as_float, float, unsigned)
GPU_BIT_CAST(__double_as_longlong, long long, double)
GPU_BIT_CAST(__longlong_as_double, double, long long)

GPU_INTEGER_ATOMICS(int) GPU_INTEGER_ATOMICS(unsigned) GPU_INTEGER_ATOMICS(unsigned long long)
GPU_ORDERING_ATOMICS(long long)
GPU_COMPARE_AND_SWAP(unsigned short)
GPU_ATOMIC(atomicSub, int, 0U + old - value)
GPU_ATOMIC(atomicSub, unsigned, old - value)
GPU_ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
GPU_ATOMIC(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
GPU_ATOMIC(atomicAdd, float, old + value)
GPU_ATOMIC(atomicAdd, double, old + value)
GPU_ATOMIC(atomicExch, float, value)

extern "C" void sincos(double, double *, double *);
// clang-format on
extern "C" void sincosf(float, float *, float *);

inline float abs(float x) { return fabsf(x); }
inline double abs(double x) { return fabs(x); }
inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }
inline float __powf(float x, float y) { return powf(x, y); }
inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mul24(int a, int b) {
  return (long long)(int(0U + a << 8) >> 8) * (int(0U + b << 8) >> 8);
}

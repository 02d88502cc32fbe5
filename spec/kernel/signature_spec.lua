local support = require "spec.kernel.support"

local params, rejection = support.params, support.rejection

describe("a signature in OpenCL C", function()
  it("has kinds, types and modes", function()
    assert.equal(
      "z:buffer:float:rw a:scalar:double x:buffer:int8:r "
        .. "t:buffer:uint16:r s:scratch:int32 n:scalar:uint64",
      params [[
        __kernel void k(__global float *restrict const z, const double a, global char const *x,
                        constant unsigned short t[], local int *s, size_t n) {}]]
    )
  end)

  it("follows typedefs and macros", function()
    assert.equal(
      "in:buffer:double:r rows:buffer:double:rw n:scalar:uint32 e:scalar:int32",
      params [[
        #define INPUT(name) input name
        typedef double real, row[4];
        typedef global const real *input;
        typedef enum { A, B } choice;
        kernel void k(INPUT(in), global row *rows, unsigned n, choice e) {}]]
    )
  end)

  it("takes any DMEM for void and structs, and the components for vectors", function()
    assert.equal(
      "v:buffer:any:rw s:buffer:any:r f:buffer:float:rw",
      params [[
        struct S { int a; };
        kernel void k(global void *v, global const struct S *s, global float4 *f) {}]]
    )
  end)

  it("cannot pass an image", function()
    assert.matches("image2d_t", rejection "kernel void k(read_only image2d_t picture) {}")
  end)

  it("names a type that is not declared", function()
    assert.matches(
      "<source>:2: flaot is not declared",
      rejection "\nkernel void k(global flaot *x) {}"
    )
  end)

  it("tells whether the group size matters, through helpers but not other kernels", function()
    local source = [[
      int lane(void) { return get_local_id(0); }
      kernel void plain(global int *x) { x[get_global_id(0)] = 1; }
      kernel void indirect(global int4 *x) { x[lane()] = 1; }
      kernel void scratch(local int *x) {}
      kernel __attribute__((reqd_work_group_size(2 * 4, 2, 1))) void sized(global int *x) {}]]
    local function described(name)
      return support.describe { source = source, name = name }
    end
    assert.is_false(described("plain").needs_group)
    assert.is_true(described("indirect").needs_group)
    assert.is_true(described("scratch").needs_group)
    assert.is_nil(described("plain").group)
    assert.same({ 8, 2, 1 }, described("sized").group)
  end)
end)

describe("a signature in C", function()
  it("knows the standard names, and passes over what it does not", function()
    local source = [[
      #include <stdio.h>
      #include <complex.h>
      #ifndef BUFSIZ
      #error needs stdio
      #endif
      static FILE *log_file;
      struct flags { unsigned a : 1; };
      void k(FILE *f, struct flags *s, int n, const int64_t a[n][n], double complex z,
             float _Complex *c, bool local, long long int global) {}]]
    assert.equal(
      "f:buffer:any:rw s:buffer:any:rw n:scalar:int32 a:buffer:int64:r z:scalar:complex128 "
        .. "c:buffer:complex64:rw local:scalar:bool global:scalar:int64",
      params { openmp = { source = source } }
    )
  end)

  it("takes a range only in IRIS's form", function()
    local source = [[
      #include <iris/iris_openmp.h>
      static void k(__global float *x, IRIS_OPENMP_KERNEL_ARGS) {}]]
    local iris_form = { openmp = { source = source } }
    assert.equal("x:buffer:float:rw", params(iris_form))
    assert.is_true(support.describe(iris_form).needs_range)
    assert.is_true(support.describe(iris_form).versions.openmp.takes_range)
    local plain = support.describe { openmp = { source = "int k(uint64_t *a, uint64_t *b) {}" } }
    assert.equal(2, #plain.params)
    assert.is_false(plain.needs_range)
    assert.is_false(plain.versions.openmp.takes_range)
  end)

  it("refuses what libffi could not be told", function()
    assert.matches("long double", rejection { openmp = { source = "void k(long double x) {}" } })
    assert.matches("variadic", rejection { openmp = { source = "void k(int n, ...) {}" } })
    assert.matches("off_t by value", rejection { openmp = { source = "void k(off_t n) {}" } })
  end)
end)

describe("a signature in CUDA", function()
  local source = [[
    template <class T, int N = 4> struct Box { T get() const { return R"(})"[0]; } };
    template <class T> __global__ void generic(T *x) {}
    __device__ float Box<float>::twice() const { return 1'000; }
    using real = double;
    namespace outer { namespace { __global__ void inner(real *x, std::size_t n = 4) {} } }
    extern "C" {
    __global__ void __launch_bounds__(256) tiled(const float *__restrict__ x, cuDoubleComplex z) {
      __shared__ float tile[256];
    }
    }]]

  it("is found among C++", function()
    assert.equal(
      "x:buffer:float:r z:scalar:complex128",
      params { name = "tiled", cuda = { source = source } }
    )
    assert.equal(
      "x:buffer:double:rw n:scalar:uint64",
      params { name = "inner", cuda = { source = source } }
    )
  end)

  it("gives the entry its namespace, and needs a group for shared memory", function()
    local inner = support.describe { name = "inner", cuda = { source = source } }
    assert.equal("outer::inner", inner.versions.cuda.entry)
    assert.is_false(inner.needs_group)
    assert.is_true(support.describe({ name = "tiled", cuda = { source = source } }).needs_group)
  end)

  it("cannot be a template's, or overloaded", function()
    assert.matches("template", rejection { name = "generic", cuda = { source = source } })
    local twice = "__global__ void k(int *x) {} __global__ void k(float *x) {}"
    assert.matches(
      "k is defined more than once",
      rejection { name = "k", cuda = { source = twice } }
    )
  end)
end)

describe("the signatures of several versions", function()
  local source = "kernel void k(global const float *x, global const void *y, int n) {}"
  local function with_cuda(parameters)
    return { source = source, cuda = { source = "__global__ void k(" .. parameters .. ") {}" } }
  end

  it("combine: the more exact type, and read-only if all say so", function()
    assert.equal(
      "x:buffer:float:r y:buffer:int32:rw n:scalar:int32",
      params(with_cuda "const float *a, int *b, int c")
    )
  end)

  it("must agree", function()
    assert.equal(
      "the versions disagree: parameter 1 (x) is a buffer of float in <source>:1 "
        .. "and a buffer of double in <cuda source>:1",
      rejection(with_cuda "double *x, void *y, int n")
    )
    assert.matches(
      "has 3 parameters and <cuda source>:1 has 2",
      rejection(with_cuda "float *x, void *y")
    )
    assert.matches("parameter 3 %(n%)", rejection(with_cuda "float *x, void *y, int *n"))
    assert.matches("<signature>:1 has 0", rejection { source = source, signature = "void k(void)" })
  end)
end)

describe("modes=", function()
  local source = "kernel void k(global float *z, global float *x, int n) {}"

  it("overrides the buffers' modes", function()
    assert.equal(
      "z:buffer:float:w x:buffer:float:r n:scalar:int32",
      params { source = source, modes = { z = "w", x = "r" } }
    )
  end)

  it("is checked", function()
    assert.matches("modes names y, .* %(x, z%)", rejection { source = source, modes = { y = "w" } })
    assert.matches("modes names n", rejection { source = source, modes = { n = "r" } })
    assert.matches("modes.z must be", rejection { source = source, modes = { z = "write" } })
    assert.matches("names of parameters", rejection { source = source, modes = { "w" } })
  end)
end)

local support = require "spec.kernel.support"

local function kernel(body, before)
  return ("%s\nkernel void k(global int *x) {\n%s\n}"):format(before or "", body)
end

describe("what is not translated", function()
  for _, case in ipairs {
    { "half", "half h;" },
    { "half", "x[0] = 1.0h;" },
    { "long double", "long double d;" },
    { "sampler_t", "x[0] = sampler;", "constant sampler_t sampler = CLK_FILTER_NEAREST;" },
    { "sub_group_reduce_add", "x[0] = sub_group_reduce_add(1);" },
    { "atomic_add on float", "atomic_add((global float *)x, 1.0f);" },
    { "recursion of f", "f();", "void f(void) { f(); }" },
    { "f, which has no body", "f();", "void f(void);" },
    { "overloaded function f", "f(1);", "void f(int a) {} void f(float a) {}" },
    { "bit-field", "struct s v;", "struct s { int a : 1; };" },
    { "global variable count", "count++;", "global int count;" },
    { "global variable count", "static int count;" },
    { "#pragma pack", "", "#pragma pack(1)" },
    { "attribute ext_vector_type", "v4 v;", "typedef int v4 __attribute__((ext_vector_type(4)));" },
    { "attribute aligned", "loose v;", "typedef int loose __attribute__((aligned(1)));" },
    { "no multiple of its alignment", "T v[2];", "typedef int T __attribute__((aligned(8)));" },
    { "attribute cleanup", "int v __attribute__((cleanup(f)));" },
    { "statement inside an expression", "x[0] = ({ 1; });" },
    { "nesting more than", ("{"):rep(500) .. ("}"):rep(500) },
    { "operators deep", "x[0] = 1" .. ("+1"):rep(3000) .. ";" },
  } do
    it("is refused by name: " .. case[1], function()
      local description = support.describe(kernel(case[2], case[3]))
      assert.equal("source", description.versions.opencl.form)
      for _, backend in ipairs { "openmp", "cuda" } do
        assert.is_nil(description.versions[backend])
        assert.matches("^<source>:%d+: .* is not supported$", description.refusals[backend])
        assert.matches(case[1], description.refusals[backend], nil, true)
      end
    end)
  end

  for _, case in ipairs {
    { "barrier on the right of '&&'", "x[0] = x[1] && wait();" },
    { "condition of a do", "do {} while (wait());" },
    { "bytes of private variables", "int big[1 << 20];" },
    { "more than 1000 barriers", ("wait();"):rep(1001) },
  } do
    it("on the host alone: " .. case[1], function()
      local helper = "int wait(void) { barrier(CLK_LOCAL_MEM_FENCE); return 0; }"
      local description = support.describe(kernel(case[2], helper))
      assert.matches(case[1], description.refusals.openmp, nil, true)
      assert.equal("translated", description.versions.cuda.form)
    end)
  end

  it("does not matter in code that the kernel never reaches", function()
    local others =
      "constant sampler_t nearest = 0; kernel void other(read_only image2d_t v) { half h; }"
    assert.same({}, support.describe({ source = kernel("x[0] = 1;", others), name = "k" }).refusals)
  end)
end)

describe("a mistake in a kernel's body", function()
  for body, message in pairs {
    ["x[0] = missing;"] = "missing is not declared",
    ["x[0] = 1 2;"] = "expected ';' before '2'",
    ["x[0] = 09;"] = "09 is not a number",
    ["const int c = 1; c++;"] = "changes something that is const",
    ["x[0] = 1.5f % 2;"] = "does not apply to float and int",
    ["x[0] = min(1);"] = "min does not take (int)",
    ["x[0] = popcount(1.5f);"] = "popcount does not take (float)",
    ["float f; modf(1.5, &f);"] = "modf does not take (double, pointer of float)",
    ["x[0] = as_int(1.0);"] = "size differs",
    ["int2 v = (int2)(1, 2, 3);"] = "int2 needs 2 components, not 3",
    ["int2 v; v.z = 1;"] = "int2 has no component .z",
    ["int2 v; v.xx = 1;"] = "changes a component twice",
    ["int2 v; float2 w = v;"] = "cannot convert int2 to float2",
    ["int2 v; v = v * 1.5f;"] = "does not apply to int2 and float",
    ["convert_int4(1);"] = "convert_int4 does not take (int)",
    ['printf("%v4d", 1);'] = "printf cannot take int for %v4d",
    ["int a[2] = {1, 2, 3};"] = "too many initializers",
    ["int a[x[0]];"] = "an integer constant is needed",
    ["local int a = 1;"] = "cannot be initialized",
  } do
    it("fails the build at its line: " .. body, function()
      local versions = support.describe(kernel(body)).versions
      for _, backend in ipairs { "openmp", "cuda" } do
        assert.matches('^#line 3 "<source>"\n#error ', versions[backend].code)
        assert.matches(message, versions[backend].code, nil, true)
      end
    end)
  end
end)

describe("translated code", function()
  local source = kernel [[
    local int t[4];
    #pragma unroll 2
    for (int i = 0; i < 4; i++) { t[i] = min(i, 2); barrier(1); }]]

  it("is the same each time, since the cache knows it by its text", function()
    assert.same(support.describe(source), support.describe(source))
  end)

  it("includes no header, and only the built-ins that it calls", function()
    for _, version in pairs(support.describe(source).versions) do
      assert.not_matches("#include", version.code)
      assert.not_matches("sqrt", version.code)
    end
  end)

  it("keeps #pragma unroll for CUDA", function()
    assert.matches(
      '#pragma unroll 2\n#line 5 "<source>"\nfor',
      support.describe(source).versions.cuda.code
    )
  end)

  it("obeys FP_CONTRACT", function()
    local versions = support.describe(kernel("", "#pragma OPENCL FP_CONTRACT OFF")).versions
    assert.matches("-ffp-contract=off", table.concat(versions.openmp.options), nil, true)
    assert.same({ "--fmad=false" }, versions.cuda.options)
  end)
end)

describe("damaged source", function()
  it("gives a description or a message, and never a Lua error", function()
    local words = {}
    for word in
      ([[
        typedef struct P { int a[2] ; float * b ; } P ; enum { N = 2 } ;
        constant P t [ N ] = { { .a = { 1 } } } ;
        int f ( local int * s , P p ) { barrier ( 1 ) ; return s [ 0 ] / p . a [ 1 ] ; }
        kernel void k ( global int * x , local int * s ) { P p = t [ 0 ] ; char c [ ] = "a" ;
          for ( int i = 0 ; i < sizeof ( P ) ; i ++ )
            switch ( i ) { case N : x [ i ] = i ? f ( s , p ) : clamp ( * x , 0 , 1 ) ; }
          int4 v = ( int4 ) ( vload2 ( 0 , x ) , 1 , 2 ) ; v . xy += v . hi < 2 ? v . s01 : 3 ;
          printf ( "%v4d" , shuffle ( v , as_uint4 ( v ) ) ) ; vstore4 ( - v , 0 , x ) ;
          atomic_inc ( & x [ 1 ] ) ; goto e ; e : return ; }]]):gmatch("%S+")
    do
      words[#words + 1] = word
    end
    local state = 1
    local function pick()
      state = state * 16807 % 2147483647
      return state % #words + 1
    end
    for _ = 1, 600 do
      local position, other = pick(), pick()
      local original = words[position]
      words[position] = other % 4 == 0 and "" or words[other]
      local source = table.concat(words, " ")
      local ok, message = pcall(support.describe, source)
      assert(ok or not tostring(message):find("%.lua:%d"), tostring(message) .. "\n" .. source)
      words[position] = original
    end
  end)
end)

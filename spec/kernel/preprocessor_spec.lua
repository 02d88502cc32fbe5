local Unit = require "iris.kernel.unit"
local dialects = require "iris.kernel.dialects"
local support = require "spec.kernel.support"

local KERNEL = "\nkernel void k(global int *x) {}\n"

-- The preprocessed text, with one space between tokens.
local function expand(text)
  local code = Unit.read(text, "t.cl", dialects.opencl, ""):code()
  return (code:gsub("#line[^\n]*", ""):gsub("%s+", " "):match("^ ?(.-) ?$"))
end

local function holds(condition)
  return expand("#if " .. condition .. "\nyes\n#else\nno\n#endif") == "yes"
end

local function rejects(text, message)
  assert.matches(message, support.rejection(text .. KERNEL), nil, true)
end

describe("the lexer", function()
  it("reads a byte-order mark, CRLF and continued lines", function()
    assert.equal("1 + 2 ab", expand "\239\187\191#define A 1 \\\r\n + 2\r\nA a\\\r\nb\r\n")
  end)

  it("drops comments, but not from strings", function()
    assert.equal('a "/* b */" c', expand 'a/* x\n y */"/* b */" // \\\n z\nc')
  end)

  it("keeps numbers and operators whole", function()
    assert.equal("1e+3f 0x1p-2 .5 a +++ b", (expand("1e+3f 0x1p-2 .5 a+++b"):gsub("%+ %+", "++")))
    assert.equal("a >>= b -> c ...", expand "a>>=b->c...")
  end)

  it("lets skipped text hold a lone quote", function()
    assert.equal("a", expand "#if 0\ndon't\n#endif\na")
  end)

  it("rejects an open comment and UTF-16", function()
    rejects("\n/* open", "<source>:2: this comment is never closed")
    rejects("\255\254k\0", "UTF-16")
  end)
end)

describe("macros", function()
  it("do not expand inside themselves", function()
    assert.equal("a + 1", expand "#define a b\n#define b a + 1\na")
    assert.equal("f ( f ( 1 ) )", expand "#define f(x) f(x)\nf(f(1))")
    assert.equal("n + 1", expand "#define n n + 1\n#define id(x) x\nid(id(n))")
  end)

  it("take arguments across lines, directives and expansions", function()
    assert.equal("( 1 , 2 ) 3", expand "#define f(a, b) a b\nf((1,2),\n#if 1\n3\n#endif\n)")
    assert.equal("[ 1 ] f", expand "#define f(a) [a]\n#define g f\ng (1) g")
    assert.equal("( x )", expand "#define spaced (x)\nspaced")
  end)

  it("stringify", function()
    local macros = "#define S(x) #x\n#define X(x) S(x)\n#define N 4\n"
    assert.equal([["N" "4" "a + \"b\\n\""]], expand(macros .. [[S(N) X(N) S( a  +  "b\n" )]]))
  end)

  it("paste", function()
    local macros = "#define P(a, b, c) a ## b ## c\n#define N 4\n#define xN 7\n"
    assert.equal("7 N1 ; 12 ; y", expand(macros .. "P(x,N,) P(,N,1) P(,,); P(1,,2); P(,,y)"))
  end)

  it("take a variable number of arguments", function()
    local macros = "#define F(a, ...) f(a, ## __VA_ARGS__)\n#define G(rest...) g(rest)\n"
    assert.equal("f ( 1 ) f ( 1 , 2 , 3 ) g ( 4 , 5 )", expand(macros .. "F(1) F(1,2,3) G(4,5)"))
  end)

  it("know the file and line", function()
    assert.equal(
      '"t.cl" 3 "o.cl" 40',
      expand '#define L __LINE__\n\n__FILE__ L\n#line 40 "o.cl"\n__FILE__ L'
    )
  end)

  it("can be undefined, without that outlasting the source", function()
    assert.equal("INT_MAX", expand "#undef INT_MAX\nINT_MAX")
    assert.equal("2147483647", expand "INT_MAX")
  end)

  it("come from defines=", function()
    local description = support.describe {
      source = [[
        kernel void k(global T *x) { *x = N + HALF + ON + TWICE(N); }
        #ifdef OFF
        @
        #endif]],
      defines = {
        T = "unsigned\nshort",
        N = 16 / 2,
        HALF = 0.5,
        ON = true,
        OFF = false,
        ["TWICE(a)"] = "2*a",
      },
    }
    assert.equal("uint16", description.params[1].type)
    assert.matches("= 8 + 0.5 + 1 + 2 * 8 ;", description.versions.opencl.code, nil, true)
    assert.not_matches("@", description.versions.opencl.code)
  end)

  it("are checked", function()
    rejects("#define f(a) a\nf(1, 2)", ":2: the macro f takes 1 arguments, not 2")
    rejects("#define f(a) a\nf(1", "f( is never closed")
    rejects("#define f(a b) a", "parameters of the macro f")
    rejects("#define f(a) a ## +\nf(x)", "pasting x and +")
    rejects("#define f ## a", "## is at an end")
    rejects("#define 3", "#define needs a macro's name")
  end)
end)

describe("conditionals", function()
  it("nest, and take one branch", function()
    local text = "#if 0\n#if 1/0\na\n#else\nb\n#endif\n#elif 1\nc\n#elif 1/0\nd\n#else\ne\n#endif"
    assert.equal("c", expand(text))
  end)

  for _, condition in ipairs {
    "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9",
    "-7 / 2 == -3 && -7 % 2 == -1",
    "!(-1 < 0u) && -1 < 0",
    "0xffffffff + 1 == 1 << 32",
    "ULONG_MAX - 1 != ULONG_MAX && ULONG_MAX / 3 == 0x5555555555555555",
    "0x123456789 * 0x987654321 == 0xd77d742cce1833a9",
    "-8 >> 1 == -4 && ~0u >> 63 == 1",
    "(6 & 3) == 2 && (6 | 3) == 7 && (6 ^ 3) == 5",
    "010 == 8 && 'a' == 97 && '\\377' < 0 && '\\n' == 10",
    "1 || 1 / 0",
    "0 ? 1 / 0 : 2",
    "defined cl_khr_fp64 && defined(FLT_MAX) && !defined(nothing) && !nothing",
    "__OPENCL_VERSION__ >= CL_VERSION_1_2",
  } do
    it("find that " .. condition, function()
      assert.is_true(holds(condition))
      assert.is_false(holds("!(" .. condition .. ")"))
    end)
  end

  it("are checked", function()
    rejects("\n#if 1", ":2: this conditional has no #endif")
    rejects("#endif", "#endif has no #if")
    rejects("#if 0\n#else\n#else\n#endif", "#else follows #else")
    rejects("#if 1 +\n#endif", "expected an expression")
    rejects("#if 1 / 0\n#endif", "an integer constant is needed")
    rejects("#if defined(\n#endif", "defined needs a macro's name")
    rejects("#error no good", "#error no good")
    rejects("#incldue <a>", "#incldue is not a directive")
  end)
end)

describe("pragmas", function()
  it("reach the OpenCL compiler, with only unroll's count expanded", function()
    local text =
      '#define N 4\n#pragma unroll N\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n_Pragma("a")'
    assert.equal(
      "#pragma unroll 4 #pragma OPENCL EXTENSION cl_khr_fp64 : enable #pragma a",
      expand(text)
    )
  end)
end)

describe("headers", function()
  it("are found beside the file that includes them, and keep their own lines", function()
    support.with_files({
      ['a "b"/k.cl'] = [[
        #define H "inc/one.h"
        #include H
        #include <inc/../inc/one.h>
        kernel void k(global T *x) {}]],
      ['a "b"/inc/one.h'] = '#pragma once\n#include "twö.h"\nonce;',
      ['a "b"/inc/twö.h'] = "\n\ntypedef double T;",
    }, function(dir)
      local description = support.describe { file = dir .. '/a "b"/k.cl' }
      local code = description.versions.opencl.code
      assert.equal("double", description.params[1].type)
      assert.matches(('#line 3 "%s/a \\"b\\"/inc/twö.h"\ntypedef'):format(dir), code, nil, true)
      assert.equal(1, select(2, code:gsub("once", "")))
    end)
  end)

  it("must exist", function()
    rejects('\n#include "absent.h"', '<source>:2: cannot find the header "absent.h"')
  end)
end)

describe("limits", function()
  it("stop a header that includes itself", function()
    support.with_files({ ["k.cl"] = '#include "k.cl"' }, function(dir)
      assert.matches("nested more than 64 deep", support.rejection { file = dir .. "/k.cl" })
    end)
  end)

  it("stop headers that multiply", function()
    local contents = { ["h40.cl"] = "#if 0\n" .. ("x "):rep(5000) .. "\n#endif" }
    for level = 1, 39 do
      contents[("h%d.cl"):format(level)] = ('#include "h%d.cl"\n'):format(level + 1):rep(2)
    end
    support.with_files(contents, function(dir)
      assert.matches("headers hold more than", support.rejection { file = dir .. "/h1.cl" })
    end)
  end)

  it("stop macros that multiply", function()
    rejects("#define D(x) x x\n" .. ("D("):rep(40) .. "a" .. (")"):rep(40), "macros expand to more")
    local pasting = "#define P(x) x##x\n#define D(x) P(x)\n"
    rejects(pasting .. ("D("):rep(40) .. "a" .. (")"):rep(40), "macros expand to more")
  end)

  it("stop deep macro calls and conditions", function()
    rejects("#define I(x) x\n" .. ("I("):rep(300) .. (")"):rep(300), "nested more than 200 deep")
    rejects("#if " .. ("("):rep(5000) .. "\n#endif", "nesting more than 400 deep")
  end)
end)

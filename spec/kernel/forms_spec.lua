local files = require "spec.support.files"
local shell = require "spec.support.shell"
local support = require "spec.kernel.support"

local rejection, with_files = support.rejection, support.with_files

local OPENCL = "kernel void scale(global float *x, float a) { x[get_global_id(0)] *= a; }\n"
local CUDA = 'extern "C" __global__ void scale(float *x, float a) {}\n'
local OPENMP = [[
#include <iris/iris_openmp.h>
static void scale(float *x, float a, IRIS_OPENMP_KERNEL_ARGS) {}
]]
local PTX = [[
.version 8.0
.visible .entry scale_rows(.param .u64 p0) { ret; }
.visible .entry scale(
  .param .u64 .ptr .align 1 scale_param_0,
  .param .f32 scale_param_1
) { ret; }
.visible .entry _Z5shiftPf(.param .u64 p0) { ret; }
]]
local LIBRARY = "\127ELF\0scale\0"
local SIGNATURE = "void scale(float *x, float a);"

local function forms(description)
  local found = {}
  for backend, version in pairs(description.versions) do
    found[backend] = version.form
  end
  return found
end

describe("a portable kernel", function()
  it("has a version for each back end that is present", function()
    local description = support.describe(OPENCL)
    assert.equal("scale", description.name)
    assert.same(
      { openmp = "translated", cuda = "translated", opencl = "source" },
      forms(description)
    )
    assert.same({}, description.refusals)
    assert.same(
      { openmp = "translated" },
      forms(require "iris.kernel.describe"(OPENCL, { openmp = true }))
    )
  end)

  it("gives way to a back end's own version", function()
    local description = support.describe {
      source = OPENCL,
      cuda = { source = CUDA },
    }
    assert.same({ openmp = "translated", cuda = "source", opencl = "source" }, forms(description))
  end)

  it("is not made from a version for OpenCL alone", function()
    local description = support.describe { opencl = { source = OPENCL } }
    assert.same({ opencl = "source" }, forms(description))
    assert.equal("the kernel has no version for cuda", description.refusals.cuda)
  end)

  it("needs name= among several", function()
    local source = OPENCL .. "kernel void other(int n) {}"
    assert.equal("other", support.describe({ source = source, name = "other" }).name)
    assert.matches("several kernels %(scale, other%)", rejection(source))
    assert.equal(
      "kernel third: <source> has no kernel named third (it has scale, other)",
      rejection { source = source, name = "third" }
    )
    assert.matches("defines no __kernel function", rejection "void helper(void) {}")
  end)
end)

describe("files", function()
  it("are told apart by their extensions", function()
    with_files({ ["k.cl"] = OPENCL, ["k.cu"] = CUDA, ["k.openmp.h"] = OPENMP }, function(dir)
      local all = { opencl = dir .. "/k.cl", cuda = dir .. "/k.cu", openmp = dir .. "/k.openmp.h" }
      assert.same(
        { openmp = "source", cuda = "source", opencl = "source" },
        forms(support.describe(all))
      )
      assert.same({ cuda = "source" }, forms(support.describe { file = dir .. "/k.cu" }))
      assert.matches(
        "cuda cannot use .*k.cl: .* end in .cu .cuh .ptx .cubin .so$",
        rejection { cuda = dir .. "/k.cl" }
      )
    end)
  end)

  it("may have extensions in capitals", function()
    with_files({ ["K.CU"] = CUDA }, function(dir)
      assert.same({ cuda = "source" }, forms(support.describe { file = dir .. "/K.CU" }))
    end)
  end)

  it("must be readable", function()
    assert.matches("cannot read absent.cl: No such file", rejection { file = "absent.cl" })
    assert.matches("cannot read spec: Is a directory", rejection { file = "spec" })
  end)

  it("that are binary need a signature, or their source beside them", function()
    with_files({ ["a.ptx"] = PTX, ["b.ptx"] = PTX, ["b.cu"] = CUDA }, function(dir)
      assert.matches("give signature=", rejection { name = "scale", cuda = dir .. "/a.ptx" })
      local version =
        support.describe({ cuda = dir .. "/a.ptx", signature = SIGNATURE }).versions.cuda
      assert.same({ "binary", "scale", PTX }, { version.form, version.entry, version.code })
      assert.equal("x:buffer:float:rw a:scalar:float", support.params { cuda = dir .. "/b.ptx" })
    end)
  end)

  it("of PTX are checked against the signature", function()
    with_files({ ["a.ptx"] = PTX }, function(dir)
      local function with(signature)
        return { cuda = dir .. "/a.ptx", signature = signature }
      end
      assert.equal("_Z5shiftPf", support.describe(with "void shift(float *)").versions.cuda.entry)
      assert.matches("has no kernel named scal$", rejection(with "void scal(float *x)"))
      assert.matches("has 1 parameters and .* has 2", rejection(with "void scale(float *x)"))
      assert.matches(
        "64 bits in the signature and 32",
        rejection(with "void scale(float *x, double a)")
      )
    end)
  end)

  it("that are shared libraries hold kernels in IRIS's form", function()
    with_files({ ["k.so"] = LIBRARY }, function(dir)
      local version =
        support.describe({ openmp = dir .. "/k.so", signature = SIGNATURE }).versions.openmp
      assert.same(
        { "library", dir .. "/k.so", true },
        { version.form, version.path, version.takes_range }
      )
    end)
  end)
end)

describe("a library function", function()
  it("takes no range, and may have another name", function()
    local description = support.describe {
      openmp = { library = "libc.so.6", symbol = "memset" },
      signature = SIGNATURE,
    }
    assert.equal("scale", description.name)
    assert.is_false(description.needs_range)
    local expected = {
      form = "library",
      entry = "memset",
      path = "libc.so.6",
      options = {},
      takes_range = false,
    }
    assert.same({ openmp = expected }, description.versions)
  end)

  it("takes one if its signature says so", function()
    local spec =
      { openmp = { library = "libk.so" }, signature = "void k(int, IRIS_OPENMP_KERNEL_ARGS)" }
    assert.is_true(support.describe(spec).needs_range)
    assert.equal("arg1:scalar:int32", support.params(spec))
  end)
end)

describe("a name alone", function()
  -- Returns each version as "back end=form", or the error.
  local function lookup(name, options)
    local script = [[
      package.path = %q
      local backends = { openmp = "own", cuda = "own", opencl = "opencl" }
      local ok, found = pcall(require "iris.kernel.describe", { name = %q }, backends)
      for _, backend in ipairs(ok and { "openmp", "cuda", "opencl" } or {}) do
        local version = found.versions[backend]
        io.write(backend, "=", version and version.form or found.refusals[backend], " ")
      end
      io.write(ok and "" or found)]]
    local root = shell.output({ "pwd" }):gsub("\n$", "")
    return shell.lua(script:format(root .. "/lua/?.lua", name), options).stdout
  end

  it("uses IRIS's files in the working directory, source first", function()
    with_files({ ["kernel.cl"] = OPENCL, ["kernel.cu"] = CUDA, ["kernel.ptx"] = PTX }, function(dir)
      assert.equal("openmp=translated cuda=source opencl=source ", lookup("scale", { cwd = dir }))
      assert.matches(
        "kernel.cl has no kernel named k .*; kernel.cu has no",
        lookup("k", { cwd = dir })
      )
    end)
  end)

  it("follows the environment", function()
    local contents =
      { ["mine.c"] = OPENMP, ["mine.ptx"] = PTX, ["kernel.cu"] = CUDA, ["kernel.cl"] = "" }
    with_files(contents, function(dir)
      local env = {
        IRIS_KERNEL_DIR = dir,
        IRIS_KERNEL_SRC_OPENMP = "mine.c",
        IRIS_KERNEL_BIN_CUDA = dir .. "/mine.ptx",
      }
      assert.matches(
        "^openmp=source cuda=binary opencl=.*kernel.cl has no kernel",
        lookup("scale", { env = env })
      )
      env.IRIS_KERNEL_SRC_SPV = "absent.cl"
      assert.matches("cannot read .*absent.cl", lookup("scale", { env = env }))
    end)
  end)

  it("says where it looked", function()
    with_files({}, function(dir)
      assert.matches(
        "has none of kernel.cl, .*kernel.cu,",
        lookup("k", { env = { IRIS_KERNEL_DIR = dir } })
      )
    end)
  end)
end)

describe("a wrong request", function()
  for message, spec in pairs {
    ["not from a number"] = 3,
    ["needs source=, file="] = {},
    ["unknown key soruce"] = { soruce = OPENCL },
    ["unknown key 1"] = { OPENCL },
    ["unknown key cuda.file"] = { cuda = { file = "k.cu" } },
    ["name must be a string, not a number"] = { name = 1 },
    ["not both"] = { source = OPENCL, file = "k.cl" },
    ["openmp needs either source= or library="] = { openmp = {} },
    ["cuda = {source = ...}"] = { cuda = CUDA },
    ["must be one C prototype"] = { source = OPENCL, signature = "float *x" },
    ["libk.so needs name= or signature="] = { openmp = { library = "libk.so" } },
    ["defines has the key 1"] = { source = OPENCL, defines = { "N=1" } },
    ["defines.N must be"] = { source = OPENCL, defines = { N = {} } },
    ["defines.N is not finite"] = { source = OPENCL, defines = { N = math.huge } },
  } do
    it("gets the error: " .. message, function()
      assert.matches(message, rejection(spec), nil, true)
    end)
  end
end)

describe("native source", function()
  local function compile(dir, spec)
    local path = files.write(dir .. "/out/flat.c", support.describe(spec).versions.openmp.code)
    return shell.run { "cc", "-fopenmp", "-fsyntax-only", path }
  end

  it("holds its headers, even those that only the compiler knows it needs", function()
    with_files({
      ["out/.keep"] = "",
      ["k.c"] = [[
        #include <float.h>
        #ifdef FLT_DIG
        #include "a.h"
        #endif
        #include "b.h"
        #include "math.h"
        void k(int *x) { *x = a + b + N; }]],
      ["a.h"] = '#pragma once\n#include "b.h"\nstatic int a = 1;',
      ["b.h"] = '#ifndef B\n#define B\n#if 0\n#include "a.h"\n#endif\nstatic int b = 1;\n#endif',
    }, function(dir)
      local result = compile(dir, { openmp = dir .. "/k.c", defines = { N = 1 } })
      assert.same({ 0, "" }, { result.status, result.stderr })
    end)
  end)

  it("keeps its lines for the compiler's errors", function()
    with_files({
      ["out/.keep"] = "",
      ["k.c"] = [[
        #if 0
        #include "a.h"
        #endif
        #define A 1 \
          + 2
        /*
        */ void k(int *x) {
          *x = missing;
        }]],
      ["a.h"] = ("int a;\n"):rep(20),
    }, function(dir)
      assert.matches(dir .. "/k.c:8:", compile(dir, { openmp = dir .. "/k.c" }).stderr, nil, true)
    end)
  end)

  it("gets the same <iris/iris_openmp.h> as C programs do", function()
    assert.equal(files.read "src/include/iris/iris_openmp.h", (require "iris.kernel.openmp_header"))
  end)
end)

describe("Level Zero, OpenCL's binaries and plug-ins", function()
  local describe_kernel = require "iris.kernel.describe"
  local BACKENDS =
    { openmp = "own", opencl = "opencl", levelzero = "opencl", dsp = "own", hexagon = false }
  local SOURCE = "__kernel void k(__global int *x) { x[0] = 1; }"
  local SPIRV = "\3\2\35\7....k\0"

  it("give Level Zero the portable source", function()
    local versions = describe_kernel(SOURCE, BACKENDS).versions
    assert.same(versions.opencl, versions.levelzero)
    assert.is_nil(versions.dsp)
  end)

  it(
    "give a SPIR-V file to both that take it, with the signature of the source beside it",
    function()
      support.with_files({ ["k.spv"] = SPIRV, ["k.cl"] = SOURCE }, function(dir)
        local description = describe_kernel({ file = dir .. "/k.spv" }, BACKENDS)
        assert.equal("int32", description.params[1].type)
        assert.equal(SPIRV, description.versions.opencl.code)
        assert.equal("binary", description.versions.levelzero.form)
        assert.is_nil(description.versions.openmp)
        local absent = { file = dir .. "/k.spv", signature = "void other(int *x)" }
        assert.matches("k.spv has no kernel named other", support.rejection(absent))
      end)
    end
  )

  it("give an FPGA's binary to OpenCL alone", function()
    support.with_files({ ["k.xclbin"] = "xclbin2" }, function(dir)
      local spec = { source = SOURCE, opencl = dir .. "/k.xclbin" }
      local versions = describe_kernel(spec, BACKENDS).versions
      assert.same({ "binary", "source" }, { versions.opencl.form, versions.levelzero.form })
    end)
  end)

  it("pass a plug-in's file, library or text through unread", function()
    support.with_files({ ["k.dsp"] = "\0\1", ["k.so"] = "" }, function(dir)
      local function version_from(given)
        local version = describe_kernel({ source = SOURCE, dsp = given }, BACKENDS).versions.dsp
        return { version.form, version.entry, version.code or version.path }
      end
      assert.same({ "binary", "k", "\0\1" }, version_from(dir .. "/k.dsp"))
      assert.same({ "library", "k", dir .. "/k.so" }, version_from(dir .. "/k.so"))
      assert.same({ "source", "k", "mul r0" }, version_from { source = "mul r0" })
    end)
  end)

  it("accept the key of a plug-in that was asked for and is absent", function()
    local description = describe_kernel({ source = SOURCE, hexagon = { source = "" } }, BACKENDS)
    assert.is_nil(description.versions.hexagon)
    assert.matches("unknown key hexagon", support.rejection { source = SOURCE, hexagon = "k.so" })
  end)
end)

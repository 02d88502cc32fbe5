local archive = require "iris.kernel.archive"
local files = require "spec.support.files"
local kernel_support = require "spec.kernel.support"
local shell = require "spec.support.shell"
local support = require "spec.ahead.support"

local function succeeds(result)
  assert.equal(0, result.status, result.stderr)
  return result.stdout
end

describe("a file from iris build", function()
  local dir, path, listing

  setup(function()
    dir = support.folder_with(support.SOURCES)
    path = dir .. "/kernels.irk"
    listing = succeeds(support.build(dir, "kernels.cl -t host -D BASE=9"))
    for name in pairs(support.SOURCES) do
      os.remove(dir .. "/" .. name)
    end
  end)

  teardown(function()
    files.remove(dir)
  end)

  local function rejection_of(bytes)
    return kernel_support.rejection { file = files.write(dir .. "/bad.irk", bytes), name = "bump" }
  end

  -- Runs a copy of the file in which `change` has been applied to each piece of code.
  local function run_altered(change, env)
    local sources = archive.decode(files.read(path), path)
    for _, kernel in ipairs(sources[1].kernels) do
      change(kernel.prebuilt[1])
    end
    local altered = support.folder_with { ["kernels.irk"] = archive.encode(sources) }
    local result = support.run(altered, "openmp", env)
    files.remove(altered)
    return result
  end

  it("is listed as it is written", function()
    assert.equal("bump (kernels.cl): host\nmirror (kernels.cl): host\nWrote kernels.irk\n", listing)
  end)

  it("runs on the host with no compiler and no source file", function()
    assert.equal(support.EXPECTED, succeeds(support.run(dir, "openmp")))
  end)

  it("runs on a back end that it was not built for, if that has a compiler", function()
    assert.equal(support.EXPECTED, succeeds(support.run(dir, "cuda")))
  end)

  it("has the signatures", function()
    local params = kernel_support.params { file = path, name = "bump" }
    assert.equal("x:buffer:int32:rw by:scalar:int32", params)
    assert.same({ 4, 1, 1 }, kernel_support.describe({ file = path, name = "mirror" }).group)
  end)

  it("never runs code for a processor that this is not", function()
    local result = run_altered(function(built)
      built.target = "x86-64-v9"
    end)
    assert.matches("needs a C compiler, since it was built for newer processors", result.stderr)
  end)

  it("is compiled again if its library does not load, or else says why not", function()
    local function spoil(built)
      built.code = "a library of another system"
    end
    assert.matches("cannot load kernel 'bump'", run_altered(spoil).stderr)
    assert.equal(support.EXPECTED, succeeds(run_altered(spoil, { IRIS_CC = false })))
  end)

  it("gives way to a version that is given beside it", function()
    local own = { source = "void bump(int *x, int by) {}" }
    local version = kernel_support.describe({ file = path, name = "bump", openmp = own }).versions
    assert.is_nil(version.openmp.prebuilt)
  end)

  it("refuses what it cannot honour", function()
    local rejection = kernel_support.rejection
    assert.matches("several kernels %(bump, mirror%)", rejection { file = path })
    assert.matches(
      "no kernel named k %(it has bump, mirror%)",
      rejection { file = path, name = "k" }
    )
    assert.matches("with %-D", rejection { file = path, name = "bump", defines = { BASE = 1 } })
  end)

  it("is refused when cut short, altered, foreign or of a later format", function()
    local bytes = files.read(path)
    for length = 19, #bytes - 1, 997 do
      assert.matches("bad.irk is damaged", rejection_of(bytes:sub(1, length)))
    end
    assert.matches("is damaged", rejection_of((bytes:gsub("\127ELF", "\127ELG"))))
    assert.matches("is damaged", rejection_of((bytes:gsub("\n", "\r\n"))))
    assert.matches("was not written by iris build", rejection_of(""))
    assert.matches(
      "has format 2, and this release reads up to 1",
      rejection_of "lua-iris kernels 2\n"
    )
  end)
end)

describe("iris build", function()
  local dir

  before_each(function()
    dir = support.folder_with {
      ["k.cl"] = "__kernel void k(__global int *x) { x[0] = 1; }",
      ["image.cl"] = "__kernel void other(__global int *x) { read_imagei(0, 0, 0); }"
        .. "__kernel void filter(__read_only image2d_t picture) {}",
      ["wrong.cl"] = "__kernel void k(__global int *x) {\n  x[0] = y;\n}",
      ["k.c"] = [[
        #include <iris/iris_openmp.h>
        static int two(void) { return 2; }
        static void k(int *x, IRIS_OPENMP_KERNEL_ARGS) { x[0] = two(); }
        void plain(int *x) { x[0] = 3; }]],
      ["k.ptx"] = "",
    }
  end)

  after_each(function()
    files.remove(dir)
  end)

  local function result_of(name, range)
    local script = [[
      local iris = require "iris"
      local x = iris.dmem("int", 1)
      iris.kernel { file = "k.irk", name = %s }(%s, x)
      print(x[1])]]
    local env = { IRIS_ARCHS = "openmp", IRIS_CC = "no-such-cc" }
    return succeeds(shell.lua(script:format(name, range), { cwd = dir, env = env }))
  end

  it("prefers a back end's own version, and leaves C's helpers out", function()
    local listing = succeeds(support.build(dir, "k.cl k.c -t host"))
    assert.equal("k (k.cl): source only\nk (k.c): host\nWrote k.irk\n", listing)
    assert.equal("2\n", result_of("nil", "1"))
  end)

  it("builds a plain C function that is named", function()
    succeeds(support.build(dir, "k.c -t host -k plain"))
    assert.equal("3\n", result_of('"plain"', "nil"))
  end)

  it("says which kernels a target does not get", function()
    local result = support.build(dir, "k.cl image.cl -t host")
    assert.matches("other %(image.cl%): source only", succeeds(result))
    assert.matches("other is not built for host: image.cl:1: .* not supported", result.stderr)
    assert.matches("filter is not built: image.cl:1: passing image2d_t", result.stderr)
  end)

  for words, message in pairs {
    ["k.cl -t pentium"] = "pentium is not a target",
    ["k.cl -t x86-64-v9"] = "the host has no target 'x86%-64%-v9'",
    ["k.c -t sm_90"] = "no kernel has a version for sm_90",
    ["k.cl wrong.cl -t host"] = "k.cl and wrong.cl both define k",
    ["wrong.cl -t host"] = "wrong.cl:2",
    ["k.ptx -t host"] = "k.ptx is compiled already",
    ["absent.cl -t host"] = "cannot read absent.cl",
    ["k.cl -t host -k absent"] = "none of the files has a kernel named absent",
    ["k.cl -t host -o k.cl"] = "cannot write k.cl",
    ["k.cl -t host -o absent/k.irk"] = "cannot write absent/k.irk",
  } do
    it("refuses " .. words .. ", and writes nothing", function()
      local before = files.list(dir)
      local result = support.build(dir, words)
      assert.equal(1, result.status)
      assert.matches(message, result.stderr)
      assert.same(before, files.list(dir))
    end)
  end
end)

it("a file of format 1 opens", function()
  local bytes = "lua-iris kernels 1\n6:source\n8:portable\n4:k.cl\n"
    .. "35:__kernel void k(__global int *x) {}\n6:kernel\n1:k\n"
    .. "4:code\n4:cuda\n5:sm_90\n13:iris_kernel_k\n9:Wikipedia\n8:11e60398\n3:end\n"
  kernel_support.with_files({ ["k.irk"] = bytes }, function(dir)
    local built = kernel_support.describe({ file = dir .. "/k.irk" }).versions.cuda.prebuilt[1]
    assert.same(
      { "sm_90", "iris_kernel_k", "Wikipedia" },
      { built.target, built.symbol, built.code }
    )
  end)
end)

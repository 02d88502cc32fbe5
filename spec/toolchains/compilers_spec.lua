-- The vendors' real compilers, which need no GPU.
local ahead = require "spec.ahead.support"
local archive = require "iris.kernel.archive"
local files = require "spec.support.files"
local toolchains = require "spec.toolchains.support"

local NATIVE = { sm_90 = "kernel.cu", gfx90a = "kernel.hip.cpp" }

for name, compiler in pairs(toolchains.compilers) do
  describe(name, function()
    local dir, target = files.temp_dir(), compiler.target

    teardown(function()
      files.remove(dir)
    end)

    local function build(file, text, words)
      files.write(dir .. "/" .. file, text)
      return ahead.build(dir, file .. " -o out.irk -t " .. (words or target), compiler.env)
    end

    it("compiles native source to an ELF file that has the kernel", function()
      local result =
        build(NATIVE[target], files.read("spec/conformance/fixtures/" .. NATIVE[target]))
      assert.equal(0, result.status, result.stderr)
      local built =
        archive.decode(files.read(dir .. "/out.irk"), "out.irk")[1].kernels[1].prebuilt[1]
      assert.matches("^\127ELF", built.code)
      assert.matches("label", built.symbol)
      assert.matches(built.symbol, built.code, nil, true)
    end)

    it("points at the user's file and line", function()
      local result = build("bad.cl", "kernel void k(global int *x) {\n\n  *x = missing;\n}")
      assert.matches("bad%.cl[:(]3.*missing is not declared", result.stderr)
      result = build(NATIVE[target], "__global__ void k(int *x) {\n  *x = missing;\n}")
      assert.matches(NATIVE[target] .. "[:(]2.*missing", result.stderr)
    end)

    it("refuses a target that it does not know", function()
      local unknown = target == "sm_90" and "sm_11" or "gfx123"
      local result = build("k.cl", "kernel void k(void) {}", unknown)
      assert.equal(1, result.status)
      assert.matches(unknown, result.stderr)
    end)
  end)
end

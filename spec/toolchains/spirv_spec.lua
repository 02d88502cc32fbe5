-- SPIR-V and other binaries, on the Level Zero double and on a PoCL that takes SPIR-V.
local ahead = require "spec.ahead.support"
local archive = require "iris.kernel.archive"
local files = require "spec.support.files"
local shell = require "spec.support.shell"
local toolchains = require "spec.toolchains.support"

local NEW_POCL =
  { IRIS_ARCHS = "opencl", OCL_ICD_VENDORS = toolchains.spirv .. "/etc/OpenCL/vendors" }

local function level_zero(loader_folder)
  return {
    IRIS_ARCHS = "levelzero",
    -- The programs that the double starts inherit this, so it brings its own C++ library.
    LD_PRELOAD = loader_folder
      and ("@/libstdc++.so.6:@/libze_loader.so.1"):gsub("@", { ["@"] = loader_folder }),
    ZE_ENABLE_ALT_DRIVERS = toolchains.doubles .. "/libze_double.so",
    ZE_ENABLE_VALIDATION_LAYER = "1",
    ZE_ENABLE_PARAMETER_VALIDATION = "1",
  }
end

describe("a binary", function()
  local dir, module = ahead.folder_with(ahead.SOURCES), nil

  setup(function()
    assert.equal(0, ahead.build(dir, "kernels.cl -t spirv -D BASE=9").status)
    module = archive.decode(files.read(dir .. "/kernels.irk"), "")[1].kernels[1].prebuilt[1].code
  end)

  teardown(function()
    files.remove(dir)
  end)

  local function run_file(name, bytes, env)
    local script = [[
      local iris = require "iris"
      local x = iris.dmem("int", 3, 1)
      iris.kernel { file = %q, signature = "void bump(int *x, int by)" }(3, x, 2)
      io.write(x[3])]]
    return shell.lua(script:format(files.write(dir .. "/" .. name, bytes)), { env = env })
  end

  for name, env in pairs {
    ["Level Zero"] = level_zero(),
    ["Level Zero's newest loader"] = level_zero(toolchains.spirv .. "/lib"),
    OpenCL = NEW_POCL,
  } do
    it("of SPIR-V runs on " .. name, function()
      local result = run_file("bump.spv", module, env)
      assert.same({ 0, "21" }, { result.status, result.stdout }, result.stderr)
    end)

    it("of SPIR-V that is cut short fails its task on " .. name, function()
      assert.matches("damaged or cut short", run_file("cut.spv", module:sub(1, -9), env).stderr)
    end)
  end

  it("from iris build runs on Level Zero with no clang", function()
    local env, programs = level_zero(), files.make_dir(dir .. "/bin")
    for _, name in ipairs { "llvm-spirv-15", "ld", "env" } do -- the double's own needs
      shell.output { "ln", "-s", "/usr/bin/" .. name, programs }
    end
    shell.output {
      "ln",
      "-s",
      shell.output({ "which", shell.interpreter }):match("[^\n]+"),
      programs,
    }
    env.PATH = programs
    local result = ahead.run(dir, "levelzero", env)
    assert.equal(ahead.EXPECTED, result.stdout, result.stderr)
  end)

  it("of SPIR-V is refused by an OpenCL device that does not take it", function()
    local result = run_file("bump.spv", module, { IRIS_ARCHS = "opencl" })
    assert.matches("this OpenCL device does not take", result.stderr)
  end)

  it("of the driver's own runs on OpenCL, as an FPGA's would", function()
    local compile =
      { toolchains.spirv .. "/bin/poclcc", "-b", "-DBASE=9 -I.", "-o", "own", "kernels.cl" }
    shell.output(compile, { cwd = dir, env = NEW_POCL })
    for _, name in ipairs { "bump.xclbin", "bump.aocx" } do
      local result = run_file(name, files.read(dir .. "/own"), NEW_POCL)
      assert.equal("21", result.stdout, result.stderr)
    end
    assert.matches("CL_INVALID_BINARY", run_file("bump.aocx", ("junk"):rep(99), NEW_POCL).stderr)
  end)
end)

-- Code for GPUs from iris build, on the drivers' doubles.
local archive = require "iris.kernel.archive"
local files = require "spec.support.files"
local shell = require "spec.support.shell"
local support = require "spec.ahead.support"

local DOUBLES = os.getenv("IRIS_TEST_BUILD") .. "/doubles"

describe("a file from iris build", function()
  local dir = support.folder_with(support.SOURCES)

  teardown(function()
    files.remove(dir)
  end)

  -- An installation of the driver alone.
  local function without_compiler(library)
    local folder = files.make_dir(dir .. "/driver/lib")
    shell.output { "cp", DOUBLES .. "/" .. library, folder }
    return { LD_LIBRARY_PATH = folder, ROCM_PATH = dir .. "/driver", CUDA_HOME = false }
  end

  for _, target in ipairs { "sm_90", "compute_90" } do
    it("runs on CUDA with no NVRTC, from " .. target, function()
      assert.equal(0, support.build(dir, "kernels.cl -D BASE=9 -t " .. target).status)
      local result = support.run(dir, "cuda", without_compiler "libcuda.so.1")
      assert.equal(support.EXPECTED, result.stdout, result.stderr)
    end)
  end

  -- Building for AMD's GPUs needs the real comgr, but both doubles load the same code.
  it("runs on HIP with no hiprtc, from a code object", function()
    assert.equal(0, support.build(dir, "kernels.cl -D BASE=9 -t sm_90").status)
    local path = dir .. "/kernels.irk"
    local sources = archive.decode(files.read(path), path)
    for _, kernel in ipairs(sources[1].kernels) do
      kernel.prebuilt[1].backend, kernel.prebuilt[1].target = "hip", "gfx90a"
    end
    files.write(path, archive.encode(sources))
    local result = support.run(dir, "hip", without_compiler "rocm7/lib/libamdhip64.so.7")
    assert.equal(support.EXPECTED, result.stdout, result.stderr)
  end)

  it("names the compiler that is needed, if nothing in it suits the device", function()
    assert.equal(0, support.build(dir, "kernels.cl -D BASE=9 -t host").status)
    local result = support.run(dir, "hip", without_compiler "rocm7/lib/libamdhip64.so.7")
    assert.matches("HIP source needs hiprtc", result.stderr)
  end)
end)

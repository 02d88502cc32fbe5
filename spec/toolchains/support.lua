-- Where `make test-toolchains` has put the vendors' tools.
local toolchains = {}

local root = assert(os.getenv("TEST_TOOLCHAINS"), "run these specs with make test-toolchains")

toolchains.cuda = root .. "/cuda"
toolchains.cuda_headers = root .. "/cuda/targets/x86_64-linux/include"
toolchains.rocm = root .. "/rocm"
toolchains.spirv = root .. "/spirv"
toolchains.doubles = os.getenv("IRIS_TEST_BUILD") .. "/doubles"

-- The variables with which a process finds each real compiler, and none of the doubles.
toolchains.compilers = {
  ["NVRTC 13"] = {
    target = "sm_90",
    env = { LD_LIBRARY_PATH = false, CUDA_HOME = toolchains.cuda },
  },
  ["hiprtc of ROCm 5"] = {
    target = "gfx90a",
    env = { LD_LIBRARY_PATH = false, ROCM_PATH = false },
  },
  ["hiprtc of ROCm 6"] = {
    target = "gfx90a",
    env = { LD_LIBRARY_PATH = false, ROCM_PATH = toolchains.rocm },
  },
}

return toolchains

-- The back ends declare their drivers' interfaces by hand. Where a vendor's headers are installed,
-- this holds the declarations against them.
local files = require "spec.support.files"
local shell = require "spec.support.shell"

local cuda_include = "-I" .. (os.getenv("CUDA_HOME") or "/usr/local/cuda") .. "/include"

local function preprocesses(header)
  return shell.run({ "cc", cuda_include, "-E", "-include", header, "-x", "c", "/dev/null" })
end

local function listing(backend, define)
  local dir = files.temp_dir()
  local program, source = dir .. "/list", "spec/backend/fixtures/" .. backend .. "_declarations.c"
  local built = shell.run { "cc", "-Isrc", cuda_include, define, "-o", program, source }
  local text = built.status == 0 and shell.output { program }
  files.remove(dir)
  return assert(text, built.stderr)
end

-- `newest` is the latest name that the back end uses, which `header` must have.
local function compare(backend, header, newest)
  local name = ("of the %s back end match %s"):format(backend, header)
  if not preprocesses(header).stdout:find(newest, 1, true) then
    return pending(("%s (no such header with %s is installed)"):format(name, newest))
  end
  it(name, function()
    assert.are.equal(listing(backend, "-DVENDOR"), listing(backend, "-UVENDOR"))
  end)
end

describe("the declarations", function()
  compare("cuda", "cuda.h", "CUDA_ERROR_TENSOR_MEMORY_LEAK")
  compare("opencl", "CL/cl.h", "clEnqueueFillBuffer")
end)

-- The back ends declare their drivers' interfaces by hand. This holds them against the vendors'.
local files = require "spec.support.files"
local shell = require "spec.support.shell"
local toolchains = require "spec.toolchains.support"

local function listing(backend, define)
  local dir = files.temp_dir()
  local program = dir .. "/list"
  local source = "spec/toolchains/fixtures/" .. backend .. "_declarations.c"
  local built =
    shell.run { "cc", "-Isrc", "-I" .. toolchains.cuda_headers, define, "-o", program, source }
  local text = built.status == 0 and shell.output { program }
  files.remove(dir)
  return assert(text, built.stderr)
end

describe("the declarations", function()
  for _, backend in ipairs { "cuda", "hip", "levelzero", "opencl" } do
    it(("of the %s back end match the vendor's headers"):format(backend), function()
      assert.are.equal(listing(backend, "-DVENDOR"), listing(backend, "-UVENDOR"))
    end)
  end

  for version, root in pairs { [5] = false, [6] = toolchains.rocm } do
    it(("are all found in the runtime of ROCm %d"):format(version), function()
      local script = [[
        local absent = require("iris").absent()[1]
        io.write(absent and absent.reason or "ROCm finds no GPU")]]
      local env = { IRIS_ARCHS = "hip", ROCM_PATH = root }
      assert.equal("ROCm finds no GPU", shell.lua(script, { env = env }).stdout)
    end)
  end
end)

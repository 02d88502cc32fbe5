-- The tile routines on OpenCL, where each form takes seconds to compile.
local cases = require "spec.vendor.checks"
local iris = require "iris"
local shell = require "spec.support.shell"
local suite = require "spec.conformance.suite"
local support = require "spec.vendor.support"

describe("CLBlast", function()
  local TITLES = { ["gemm transpose_a"] = true, ["syrk upper"] = true, dot = true }

  setup(function()
    suite.restart { archs = "openmp:opencl" }
  end)
  teardown(iris.finalize)

  for _, case in ipairs(cases) do
    if TITLES[case.title] then
      it("runs " .. case.title, function()
        if support.present(support.absence("opencl", "clblast"), pending) then
          case.run({ on = "opencl:0" }, "float")
        end
      end)
    end
  end
end)

describe("OpenCL without CLBlast", function()
  local SCRIPT = [[
    package.path = "./?.lua;" .. package.path
    for _, case in ipairs(require "spec.vendor.checks") do
      if case.title == %q then
        case.run({ on = "opencl" }, "double")
        io.write("ran")
      end
    end]]
  local TITLES = "gemm,syrk upper,trsm right,add,axpy indirect,dot,sum,potrf upper,getrf pivot"

  for title in TITLES:gmatch("[^,]+") do
    it("runs " .. title .. ", and its compiler prints nothing", function()
      local env = { IRIS_ARCHS = "openmp:opencl", IRIS_LIBRARY_CLBLAST = "/none" }
      local result = shell.lua(SCRIPT:format(title), { env = env })
      assert.same({ status = 0, stdout = "ran", stderr = "" }, result)
    end)
  end
end)

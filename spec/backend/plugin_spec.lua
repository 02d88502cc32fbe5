-- Back ends in shared libraries, with the example that ships.
local files = require "spec.support.files"
local iris = require "iris"
local shell = require "spec.support.shell"
local suite = require "spec.conformance.suite"

local EXAMPLE = files.read "scripts/plugins/dsp.c"
local GAIN = "kernel void gain(global float *x, float factor) { x[get_global_id(0)] *= factor; }"

describe("a plug-in", function()
  local dir = files.temp_dir()

  local function build(name, source)
    local path = files.write(dir .. "/source.c", source)
    shell.library(path, dir .. "/" .. name)
  end

  local function start(archs, zero_copy)
    suite.restart { archs = archs, backend_path = "/no/such:" .. dir, zero_copy = zero_copy }
  end

  local function gain()
    return iris.kernel { source = GAIN, dsp = dir .. "/kernels.so" }
  end

  setup(function()
    build("iris-backend-dsp.so", EXAMPLE)
    build("kernels.so", files.read "scripts/plugins/dsp_kernels.c")
  end)

  teardown(function()
    iris.finalize()
    files.remove(dir)
  end)

  for _, zero_copy in ipairs { false, true } do
    it("shares data with the host, " .. (zero_copy and "in place" or "by copies"), function()
      start("openmp:dsp", zero_copy)
      local dsp = iris.devices()[2]
      assert.same({ "dsp:0", "Example DSP", zero_copy }, { dsp.name, dsp.model, dsp.zero_copy })
      local x, kernel = iris.dmem("float", { 2, 3 }, { 1, 2, 3, 4, 5, 6 }), gain()
      kernel:with { on = "dsp" }(6, x, 2)
      kernel:with { on = "openmp" }(6, x, 5)
      kernel:with { on = "accelerator" }(4, x:view({ 1, 2 }, { 2, 3 }), -1)
      suite.expect(x, { 10, -20, -30, 40, -50, -60 })
      assert.equal(zero_copy, iris.stats().h2d == 0)
    end)
  end

  it("is ineligible for a kernel that has no version for it", function()
    start "openmp:dsp"
    assert.same(
      { runs = false, reason = "the kernel has no version for dsp" },
      iris.kernel(GAIN):versions().dsp
    )
  end)

  it("fails a task with its own words", function()
    start "dsp"
    local task = gain()({ 2, 2 }, iris.dmem("float", 4), 1)
    assert.matches("the DSP takes a range of one dimension", suite.failure_of(task.wait, task))
    suite.failure_of(iris.synchronize)
  end)

  it("may be absent, and still be named by a kernel", function()
    start "hexagon:openmp"
    assert.matches("no iris-backend-hexagon.so in /no/such:", iris.absent()[1].reason, nil, true)
    local x = iris.dmem("float", 1, 3)
    local kernel = iris.kernel { source = GAIN, hexagon = dir .. "/never built.so" }
    kernel:with { on = { "hexagon", "cpu" } }(1, x, 2)
    assert.equal(6, x[1])
    assert.matches(
      "hexagon: it is not built in",
      suite.failure_of(kernel.with, kernel, { on = "hexagon" })
    )
  end)

  local FLAWS = {
    newer = { "IRT_BACKEND_VERSION,", "99,", "is for version 99 of the back-end interface" },
    hollow = { "%.copy = copy,", "", "leaves the slot 'copy' empty" },
    mute = { "irt_plugin_backend", "other", "does not export irt_plugin_backend" },
    misnamed = { '"misnamed"', '"other"', "holds the back end 'other'" },
    empty = { "%*count = 1", "*count = 0", "it found no device" },
  }
  for name, flaw in pairs(FLAWS) do
    it("that is " .. name .. " is absent, with the reason", function()
      local source = EXAMPLE:gsub('"dsp"', '"' .. name .. '"'):gsub(flaw[1], flaw[2])
      build(("iris-backend-%s.so"):format(name), source)
      start(name .. ":openmp")
      assert.matches(flaw[3], iris.absent()[1].reason, nil, true)
      assert.equal(1, #iris.devices())
    end)
  end

  it("that is cut short is not loaded", function()
    files.write(
      dir .. "/iris-backend-cut.so",
      files.read(dir .. "/iris-backend-dsp.so"):sub(1, 3000)
    )
    start "cut"
    assert.matches("only part of one", iris.absent()[1].reason)
  end)

  it("whose header points past the end of any file is not loaded", function()
    local whole, section_offset = files.read(dir .. "/iris-backend-dsp.so"), 40
    local damaged = whole:sub(1, section_offset)
      .. ("\255"):rep(8)
      .. whole:sub(section_offset + 9, 3000)
    files.write(dir .. "/iris-backend-far.so", damaged)
    start "far"
    assert.matches("only part of one", iris.absent()[1].reason)
  end)
end)

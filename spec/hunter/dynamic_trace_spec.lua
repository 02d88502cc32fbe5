-- A simulation's trace and history.
local dynamic = require "iris.hunter.dynamic"
local files = require "spec.support.files"
local report = require "iris.report"
local support = require "spec.hunter.dynamic_support"

local buffer, task = support.buffer, support.task

describe("a simulated trace", function()
  local dir, path

  before_each(function()
    dir = files.temp_dir()
    path = dir .. "/run.json"
  end)

  after_each(function()
    files.remove(dir)
  end)

  local function slices()
    local lines = {}
    for index, slice in ipairs(report.load(path).trace.slices) do
      lines[index] = ("%s %s %g+%g%s"):format(
        slice.device.name,
        slice.name,
        slice.start / 1e6,
        slice.duration / 1e6,
        slice.after and (" after %d"):format(slice.after[1]) or ""
      )
    end
    table.sort(lines)
    return lines
  end

  local function relay()
    local tasks = {
      task(3, { 1, "rw" }, { name = "first", devices = { 1 } }),
      task(1, { 1, "r" }, { name = "second", devices = { 2 } }),
    }
    local links = { { between = { "cuda", "cuda" }, bandwidth = 2 * support.MB } }
    return { buffers = { buffer(2) }, tasks = tasks }, support.gpus(2, {}, { links = links })
  end

  local RELAY =
    { "cuda:0 first 2+3", "cuda:0 h2d 0+2", "cuda:1 d2d 5+1", "cuda:1 second 6+1 after 1" }

  it("is read like a real one, and says that it is simulated", function()
    local workload, platform = relay()
    dynamic.simulate(workload, platform, { trace = path })
    assert.same(RELAY, slices())
    assert.equal("run.json (simulated)", report.load(path).title)
    assert.equal(4 * support.MB, report.load(path).summary.bytes_moved)
  end)

  it("comes with a history", function()
    local workload, platform = relay()
    dynamic.simulate(workload, platform, { history = path })
    local line = "second,KERNEL,6.000000000,7.000000000,1.000000000,2000000,auto,cuda:1\n"
    assert.equal(line, files.read(path):sub(-#line))
  end)

  it("keeps a device's name and model whole, however long", function()
    local name, model, history = ("n\1"):rep(1e5), ("m\1"):rep(1e5), dir .. "/run.csv"
    local workload = { buffers = { buffer(1) }, tasks = { task(1, { 1, "r" }) } }
    local platform = support.gpus(1, { name = name, model = model })
    dynamic.simulate(workload, platform, { trace = path, history = history })
    local device = report.load(path).trace.devices[1]
    assert.is_true(device.name == name and device.model == model)
    assert.is_true(files.read(history):sub(-#name - 1) == name .. "\n")
  end)

  it("has a lane for each thing that a device does at once", function()
    for _, backend in ipairs { "openmp", "cuda" } do
      local platform = support.platform { devices = { { backend = backend, cores = 6 } } }
      dynamic.simulate(support.independent(12, 1), platform, { trace = path })
      local read = report.load(path)
      assert.same({ 6, 2e6 }, { #read.trace.devices[1].lanes, read.summary.span })
    end
  end)

  it("can be written from a static schedule's slots", function()
    local workload, platform = relay()
    local slots = {
      { task = 1, device = 1, start = 2, finish = 5 },
      { task = 2, device = 2, start = 6, finish = 7 },
    }
    dynamic.write_trace(workload, platform, { slots = slots }, path, "heft")
    assert.same(RELAY, slices())
    assert.equal("heft", report.load(path).graph.tasks[1].main.policy)
    assert.is_true(report.load(path).trace.is_simulated)
  end)

  it("leaves an earlier file alone if the policy is unknown", function()
    local workload, platform = relay()
    files.write(path, "earlier")
    assert.is_false(pcall(dynamic.simulate, workload, platform, { trace = path, policy = "?" }))
    assert.equal("earlier", files.read(path))
  end)

  it("names a path that cannot be written", function()
    local workload, platform = relay()
    assert.error_matches(function()
      dynamic.simulate(workload, platform, { trace = dir .. "/none/run.json" })
    end, "none/run.json")
  end)
end)

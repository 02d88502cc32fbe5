-- group = "tune".
local files = require "spec.support.files"
local iris = require "iris"
local shell = require "spec.support.shell"
local suite = require "spec.conformance.suite"

-- Notes the group of each run, and is slow unless that has 64 work-items.
local SOURCE = [[
  kernel void probe(global int *groups, global uint *x, int run) {
    size_t items = get_local_size(0) * get_local_size(1);
    size_t id = get_global_id(1) * get_global_size(0) + get_global_id(0);
    uint noise = id;
    for (int i = 0; id == 0 && items != 64 && i < 300000; i++) noise = noise * noise + 12345;
    if (id == 0) groups[run] = items + (noise == 1);
    x[id] += 1;
  }]]

local function groups_of(device, range, runs)
  local probe = iris.kernel(SOURCE):with { on = device, group = "tune" }
  local groups, x = iris.dmem("int32", runs), iris.dmem("uint32", suite.volume(range))
  for run = 1, runs do
    probe(range, groups, x, run - 1):wait()
  end
  suite.expect(x, function()
    return runs
  end)
  return groups:totable()
end

for _, device in ipairs(suite.backends()) do
  describe("a tuned group " .. device.title, function()
    it("divides a prime range", function()
      assert.same({ 1, 1 }, groups_of(device.name, { 1031 }, 2))
    end)

    it("gives right results while many trials are in flight, with or without local ids", function()
      local x = iris.dmem("int32", { 6, 64 })
      local count = iris.kernel [[
        kernel void count(global int *x) { x[get_global_id(1) * 64 + get_global_id(0)]++; }]]
      for _ = 1, 40 do
        count:with { on = device.name, group = "tune" }({ 64, 6 }, x)
      end
      suite.expect(x, function()
        return 40
      end)
    end)
  end)
end

describe("tuning", function()
  local SCRIPT = [[
    local iris = require "iris"
    local probe = iris.kernel(%q):with { on = "openmp", group = "tune" }
    local groups, x = iris.dmem("int32", 1), iris.dmem("uint32", 1024)
    for _ = 1, %d do
      probe(1024, groups, x, 0)
      io.write(groups[1], " ")
    end]]

  it("tries each size, settles on the fastest, and remembers it in the next process", function()
    local dir = files.temp_dir()
    -- On a busy machine a team's start would outweigh the kernel.
    local env = { IRIS_CACHE_DIR = dir .. "/cache", IRIS_ARCHS = "openmp", IRIS_THREADS = "1" }
    local options = { env = env }
    local first = shell.lua(SCRIPT:format(SOURCE, 21), options)
    local second = shell.lua(SCRIPT:format(SOURCE, 2), options)
    files.remove(dir)
    assert.equal(
      "256 128 512 64 1024 32 64 ",
      (first.stdout:gsub("(%d+ )%1%1", "%1")),
      first.stderr
    )
    assert.equal("64 64 ", second.stdout)
  end)

  it("keeps to a required size, and refuses another word", function()
    local kernel = iris.kernel("__attribute__((reqd_work_group_size(4, 1, 1)))" .. SOURCE)
    local groups = iris.dmem("int32", 1)
    kernel:with { group = "tune" }(64, groups, iris.dmem("uint32", 64), 0)
    assert.equal(4, groups[1])
    assert.matches('a size or "tune"', suite.failure_of(kernel.with, kernel, { group = "auto" }))
  end)
end)

teardown(iris.finalize)

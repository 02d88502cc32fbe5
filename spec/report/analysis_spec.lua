local sample = require "spec.report.sample"

local slice = sample.slice

local function numbers(tasks)
  local result = {}
  for index, task in ipairs(tasks) do
    result[index] = task.number
  end
  return result
end

describe("the task graph", function()
  it("has the chain with the most time as its critical path", function()
    local report = sample.report(sample.diamond())
    assert.same({ 1, 3, 4 }, numbers(report.graph.critical_path))
    assert.same({ 80, 100 }, { report.summary.critical_time, report.summary.work })
  end)

  it("finds as long a path as a search of all paths", function()
    math.randomseed(1)
    for _ = 1, 50 do
      local events, longest = {}, 0
      local function extend(task, time)
        time = time + events[task].dur
        longest = math.max(longest, time)
        for _, earlier in ipairs(events[task].args.after) do
          extend(earlier, time)
        end
      end
      -- Tasks wait for higher numbers, so that the order of the numbers is no help.
      for task = 10, 1, -1 do
        local after = task < 10 and { math.random(task + 1, 10), math.random(task + 1, 10) } or {}
        events[task] = slice { task = task, tid = task, dur = math.random(0, 9), after = after }
        extend(task, 0)
      end
      assert.equal(longest, sample.report(events).summary.critical_time)
    end
  end)

  it("makes one task of several commands, known by its kernel", function()
    local graph = sample.report({
      slice { task = 1 },
      slice { task = 2, cat = "copy", name = "in", ts = 1, dur = 9 },
      slice { task = 2, pid = sample.GPU, name = "scale", ts = 10, dur = 2, after = { 1 } },
    }).graph
    local task = graph.tasks[2]
    assert.same({ 2, "scale", 11 }, { #graph.tasks, task.main.name, task.time })
    assert.same({ 1 }, numbers(task.after))
  end)

  it("drops repeated dependencies, and those on tasks outside the trace", function()
    local events = { slice { task = 1 }, slice { task = 2, ts = 1, after = { 1, 99, 1 } } }
    assert.equal(1, sample.report(events).graph.dependencies)
  end)

  it("follows a chain deeper than Lua's stack of C calls", function()
    local events = sample.chain(20000)
    for task, event in ipairs(events) do
      event.args.after = { task + 1 }
    end
    assert.equal(20000, #sample.report(events).graph.critical_path)
  end)

  it("names the tasks of a cycle", function()
    local function cycle(length, first, last)
      local events = sample.chain(length)
      table.insert(events[first].args.after, last)
      return select(2, pcall(sample.report, events))
    end
    assert.equal("its dependencies form a cycle: task 2 after 4 after 3 after 2", cycle(5, 2, 4))
    assert.matches(": task 3 after 3$", cycle(5, 3, 3))
    assert.matches(": task 1 after 99 .* after 93 after %.%.%. after 1$", cycle(99, 1, 99))
  end)
end)

describe("the summary", function()
  it("adds up time by kernel, and other commands by category", function()
    local events = sample.diamond()
    events[#events + 1] = slice { task = 5, cat = "fill", name = "clear", ts = 140, dur = 5 }
    assert.same({
      { name = "half", count = 2, time = 70, longest = 50 },
      { name = "join", count = 1, time = 20, longest = 20 },
      { name = "split", count = 1, time = 10, longest = 10 },
      { name = "(fill)", count = 1, time = 5, longest = 5 },
    }, sample.report(events).summary.kernels)
  end)

  it("weighs the host's use by the cores that commands took", function()
    local host = sample.report(sample.diamond()).summary.devices[1]
    assert.same({ 3, 50 }, { host.tasks, host.busy })
    assert.near((10 * 2 + 20 * 1 + 20 * 4) / (100 * 4), host.use, 1e-12)
  end)

  it("counts the time in which streams overlap once", function()
    local gpu = sample.report({
      slice { task = 1, pid = sample.GPU, tid = 1, ts = 0, dur = 6 },
      slice { task = 2, pid = sample.GPU, tid = 2, ts = 4, dur = 4 },
      sample.transfer("d2h", { ts = 7, dur = 9, bytes = 1, from = "cuda:0", to = "host" }),
    }).summary.devices[2]
    assert.same({ 8, 9, 0.5 }, { gpu.busy, gpu.copying, gpu.use })
  end)

  it("counts as moved what crossed between memories", function()
    local summary = sample.report({
      sample.transfer("h2d", { ts = 0, bytes = 100, from = "host", to = "cuda:0" }),
      sample.transfer("pack", { ts = 1, bytes = 8, from = "cuda:0", to = "cuda:0" }),
      sample.transfer("init", { ts = 2, bytes = 4, to = "cuda:0" }),
      slice { task = 1, cat = "copy", ts = 0, bytes = 20, from = "host", to = "cuda:0" },
      slice { task = 2, cat = "copy", ts = 1, bytes = 30, from = "cuda:0", to = "host" },
      slice { task = 3, cat = "copy", ts = 2, bytes = 1000 },
      slice { task = 4, cat = "copy", ts = 3, bytes = 1000, from = "host", to = "x", error = "no" },
    }).summary
    assert.equal(150, summary.bytes_moved)
    assert.same({
      { direction = "h2d", name = "host -> cuda:0", count = 2, bytes = 120, time = 2 },
      { direction = "d2h", name = "cuda:0 -> host", count = 1, bytes = 30, time = 1 },
      { direction = "pack", name = "cuda:0", count = 1, bytes = 8, time = 1 },
      { direction = "init", name = "cuda:0", count = 1, bytes = 4, time = 1 },
    }, summary.routes)
    assert.same({ 4 }, numbers(summary.failed))
  end)
end)

local files = require "spec.support.files"
local report = require "iris.report"
local sample = require "spec.report.sample"
local shell = require "spec.support.shell"

local IRIS = shell.output({ "realpath", "bin/iris" }):gsub("\n$", "")

describe("iris report", function()
  local dir

  local function iris_report(...)
    return shell.run({ shell.interpreter, IRIS, "report", ... }, { cwd = dir })
  end

  local function refusal(...)
    local result = iris_report(...)
    assert.equal(1, result.status)
    return result.stderr
  end

  before_each(function()
    dir = files.temp_dir()
    files.write(dir .. "/run.json", sample.text(sample.diamond()))
  end)

  after_each(function()
    files.remove(dir)
  end)

  it("prints the summary, and writes the page beside the trace", function()
    local result = iris_report(dir .. "/run.json")
    assert.same({ 0, "" }, { result.status, result.stderr })
    assert.matches("^run.json: 4 tasks in 100 us\n.*/run.html\n$", result.stdout)
    assert.matches("^<!doctype html>", files.read(dir .. "/run.html"))
  end)

  it("writes the page and the graph where it is told", function()
    assert.equal(0, iris_report("run.json", "--output", "a page", "--dot", "tasks.dot").status)
    assert.same({ "a page", "run.json", "tasks.dot" }, files.list(dir))
    assert.matches("^digraph", files.read(dir .. "/tasks.dot"))
  end)

  it("reads a pipe", function()
    local line = 'cat run.json | "$@" report /dev/stdin -o run.html'
    local printed = shell.output({ "sh", "-c", line, "sh", shell.interpreter, IRIS }, { cwd = dir })
    assert.matches("^stdin: 4 tasks", printed)
  end)

  it("writes over no trace", function()
    assert.matches("that is the name of a trace", refusal("run.json", "-o", "./run.json"))
    assert.matches("that is the name of a trace", refusal("run", "--dot", "run"))
    assert.matches("need a file each", refusal("run.json", "--dot", "run.html"))
  end)

  it("says why it cannot write", function()
    local expected = "iris: cannot write no/page.html: No such file or directory\n"
    assert.equal(expected, refusal("run.json", "-o", "no/page.html"))
    assert.matches("No space left on device\n$", refusal("run.json", "--dot", "/dev/full"))
  end)

  it("refuses a bad trace in one line, and writes nothing", function()
    files.write(dir .. "/run.json", '{"otherData":')
    assert.matches("^iris: cannot read run.json: it is truncated[^\n]*\n$", refusal("run.json"))
    assert.same({ "run.json" }, files.list(dir))
  end)

  it("agrees with the runtime about a real run", function()
    local env = { IRIS_TRACE = dir .. "/relay.json", IRIS_ARCHS = "openmp:cuda" }
    local printed = shell.output({ shell.interpreter, "scripts/relay.lua" }, { env = env })
    local summary, copies = report.load(env.IRIS_TRACE).summary, { h2d = 0, d2h = 0, d2d = 0 }
    for _, route in ipairs(summary.routes) do
      copies[route.direction] = (copies[route.direction] or 0) + route.count
    end
    local counts = "copies: %d to devices, %d back, %d between them"
    assert.matches(counts:format(copies.h2d, copies.d2h, copies.d2d), printed, 1, true)

    local result = iris_report("relay.json")
    assert.same({ 0, "" }, { result.status, result.stderr })
    local legs = select(2, printed:gsub("leg %d+ ran", ""))
    assert.matches((" %d [^\n]* stir\n"):format(3 * legs), result.stdout)
    assert.matches("\n  cuda:0 [^\n]* 3  ", result.stdout)
    assert.matches("host %-> cuda:0\n.*Critical path: .* stir\n", result.stdout)
  end)
end)

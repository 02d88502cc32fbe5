local shell = require "spec.support.shell"

local function iris(env, ...)
  return shell.run({ shell.interpreter, "bin/iris", ... }, { env = env })
end

describe("the iris command", function()
  it("lists every device with its kind, memory and model", function()
    local result = iris({}, "info")
    assert.same({ 0, "" }, { result.status, result.stderr })
    local runtime = require "iris"
    finally(runtime.finalize)
    assert.is_true(#runtime.devices() > 0)
    for _, device in ipairs(runtime.devices()) do
      local kind, model =
        result.stdout:match("\n" .. device.name .. " +(%a+) +[%d.]+ %a+ +([^\n]*)")
      assert.same({ device.kind, device.model }, { kind, model })
    end
  end)

  it("gives the reason for each absent back end", function()
    local result = iris({ IRIS_ARCHS = "openmp:hexagon" }, "info")
    assert.equal(0, result.status)
    assert.matches("\nopenmp:0 ", result.stdout)
    assert.matches("\nABSENT +REASON\nhexagon +%S[^\n]+\n$", result.stdout)
  end)

  it("has no list of absent back ends when all are present", function()
    local result = iris({ IRIS_ARCHS = "openmp" }, "info")
    assert.matches("^DEVICE[^\n]+\nopenmp:0 [^\n]+\n$", result.stdout)
  end)

  it("reports a bad setting without a traceback", function()
    local result = iris({ IRIS_THREADS = "many" }, "info")
    assert.equal(1, result.status)
    assert.matches("^iris: [^\n]*IRIS_THREADS[^\n]*\n$", result.stderr)
  end)

  it("prints its version", function()
    local expected =
      { status = 0, stdout = "iris " .. require("iris").version .. "\n", stderr = "" }
    assert.same(expected, iris({}, "--version"))
  end)

  it("explains itself and each subcommand", function()
    assert.matches("\n +info +List the devices", iris({}, "--help").stdout)
    assert.matches("^Usage: iris report.*%-%-output.*%-%-dot", iris({}, "report", "--help").stdout)
    assert.matches("^Usage: iris info", iris({}, "info", "--help").stdout)
  end)

  it("refuses an unknown subcommand, and none", function()
    local unknown, none = iris({}, "inof"), iris({})
    assert.same({ 1, 1 }, { unknown.status, none.status })
    assert.matches("unknown command 'inof'", unknown.stderr)
    assert.matches("a command is required", none.stderr)
  end)

  it("names the rock that it lacks", function()
    local result = iris({ LUA_PATH = "lua/?.lua;lua/?/init.lua" }, "info")
    assert.equal(1, result.status)
    assert.matches("^iris: the rock argparse is missing", result.stderr)
  end)

  it("needs lua-cjson for reports alone", function()
    local env = { LUA_CPATH = os.getenv("LUA_CPATH"):match("^[^;]*") }
    assert.equal(0, iris(env, "info").status)
    assert.matches("^iris: the rock lua%-cjson is missing", iris(env, "report", "t.json").stderr)
  end)
end)

-- Saving a watched file replaces its policy.
local files = require "spec.support.files"
local iris = require "iris"
local shell = require "spec.support.shell"
local support = require "spec.policy.support"

-- A policy whose state lists its versions, and that chooses the device of that number.
local function version(number)
  return ([[
    return {
      init = function(_, old) old = old or {}; old[#old + 1] = %d; return old end,
      select = function(_, devices) return devices[%d] end,
    }]]):format(number, number)
end

local function await_version(number)
  support.eventually(function()
    local versions = iris.policy.state("p")
    return versions[#versions] == number
  end)
end

local function watch_threads()
  local process = files.read("/proc/self/stat"):match("^%d+")
  local command = "grep -lx iris-watch /proc/" .. process .. "/task/*/comm"
  local threads = {}
  for thread in shell.run({ "sh", "-c", command }).stdout:gmatch("(%S+)/comm") do
    threads[#threads + 1] = thread
  end
  return threads
end

local function await_no_threads()
  support.eventually(function()
    return #watch_threads() == 0
  end)
end

describe("a watched policy", function()
  local dir, path

  local function run(command)
    shell.output({ "sh", "-c", command }, { cwd = dir })
  end

  before_each(function()
    support.restart_on_host()
    dir = files.temp_dir()
    path = files.write(dir .. "/p.lua", version(1))
    for number = 1, 3 do
      files.write(dir .. "/v" .. number, version(number))
    end
  end)

  after_each(function()
    iris.finalize()
    files.remove(dir)
  end)

  -- Each sets p.lua up, and then saves the file v$N as it.
  for way, commands in pairs {
    ["in place"] = { ":", "cat v$N > p.lua" },
    ["by rename"] = { ":", "cp v$N draft && mv draft p.lua" },
    ["after moving it aside"] = { ":", "mv p.lua p.lua~ && cp v$N p.lua" },
    ["after deleting it"] = { ":", "rm p.lua && sleep 0.05 && cp v$N p.lua" },
    ["by truncating, then writing"] = { ":", "{ sleep 0.05; cat v$N; } > p.lua" },
    ["by renaming onto a link's target"] = {
      "mkdir far && mv p.lua far/real && ln -s far/real near && ln -sf $PWD/near p.lua",
      "cp v$N far/draft && mv far/draft far/real",
    },
    ["by pointing a link elsewhere"] = { "ln -sf v1 p.lua", "rm p.lua && ln -s v$N p.lua" },
    ["by replacing its directory"] = {
      "mkdir d && mv p.lua d && ln -s d/p.lua p.lua",
      "rm -r d && mkdir d && cp v$N d/p.lua",
    },
  } do
    it("is replaced when saved " .. way, function()
      run(commands[1])
      iris.policy.load("p", path, { watch = true })
      for number = 2, 3 do
        run("N=" .. number .. "; " .. commands[2])
        await_version(number)
      end
      assert.equal(1, iris.policy.state("p")[1])
      assert.equal(
        "openmp:2",
        support.ran_on(support.submit(support.add_kernel(), { policy = "p" }))
      )
    end)
  end

  it("is replaced while the script is blocked elsewhere", function()
    local announces = "io.open(%q, 'w'):close() " .. version(2)
    files.write(dir .. "/v2", announces:format(dir .. "/loaded"))
    iris.policy.load("p", path, { watch = true })
    run("cp v2 p.lua && timeout 60 sh -c 'until [ -e loaded ]; do sleep 0.01; done'")
    await_version(2)
  end)

  it("stays watched after a load that fails, and not after one that succeeds", function()
    iris.policy.load("p", path, { watch = true })
    assert.is_false(pcall(iris.policy.load, "p", dir .. "/absent.lua", { watch = true }))
    files.write(path, version(2))
    await_version(2)
    iris.policy.load("p", dir .. "/v3")
    await_no_threads()
    assert.same({ 1, 2, 3 }, iris.policy.state("p"))
  end)

  it("has a thread that blocks signals, sleeps, and ends with the runtime", function()
    iris.policy.load("p", path, { watch = true })
    local threads = watch_threads()
    assert.equal(1, #threads)
    support.eventually(function()
      return files.read(threads[1] .. "/status"):find("State:%s+S")
    end)
    local blocked = files.read(threads[1] .. "/status"):match("SigBlk:%s+%x-(%x)\n")
    assert.is_true(tonumber(blocked, 16) % 4 >= 2, "SIGINT is the second bit")
    iris.finalize()
    await_no_threads()
  end)

  local UNCHANGED_PROGRAM = [[
    local add = iris.kernel "__kernel void add(__global int *x) { *x += 1; }"
    local x = iris.dmem("int", 1)
    local function choice()
      local task = add(1, x)
      task:wait()
      return task:device().name
    end
    local function await(condition)
      local deadline = iris.now() + 60
      while not condition() do assert(iris.now() < deadline) end
    end]]

  local function run_program(source)
    local sh = "local function sh(command) os.execute(%q .. command) end"
    local program = table.concat(
      { UNCHANGED_PROGRAM, sh:format("cd " .. shell.quote(dir) .. " && "), source },
      "\n"
    )
    return support.script(program, { IRIS_POLICY = path, IRIS_COPIES = "openmp=3" })
  end

  it("comes from IRIS_POLICY, and survives a bad save", function()
    files.write(dir .. "/bad", ("io.open(%q, 'w'):close()\nerror('typo')"):format(dir .. "/tried"))
    local result = run_program [[
      print(choice())
      sh "cp bad p.lua && timeout 60 sh -c 'until [ -e tried ]; do sleep 0.01; done'"
      print(choice())
      sh "cp v3 p.lua"
      await(function() return choice() == "openmp:2" end)]]
    assert.same({ 0, "openmp:0\nopenmp:0\n" }, { result.status, result.stdout })
    assert.matches("^iris: policy '.*p.lua' stays as it was: .*p.lua:2: typo\n$", result.stderr)
  end)

  it("stops a program whose IRIS_POLICY does not load", function()
    files.write(path, "\n\nreturn return")
    local result = run_program ""
    assert.not_equal(0, result.status)
    assert.matches("IRIS_POLICY: .*p.lua:3: ", result.stderr)
  end)

  for ending, code in pairs { ["the script's end"] = "", ["os.exit"] = "os.exit(0)" } do
    it("may be loading at " .. ending, function()
      local slow = "io.open(%q, 'w'):close() for _ = 1, 3e6 do end " .. version(2)
      files.write(dir .. "/v2", slow:format(dir .. "/begun"))
      local source = 'sh "cp v2 p.lua"; await(function() return io.open(%q) end); %s'
      local result = run_program(source:format(dir .. "/begun", code))
      assert.same({ 0, "" }, { result.status, result.stderr })
    end)
  end
end)

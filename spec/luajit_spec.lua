-- LuaJIT's compiler can end a loop over `pairs` early, so the library keeps it from such loops.
local files = require "spec.support.files"
local shell = require "spec.support.shell"

-- Compiled by Debian 12's LuaJIT, this miscounts the rows in over half of its rounds.
local COUNTER = [[
local function pause(...)
  for _ = 1, 100 do end
end
return function(rows, rounds)
  local wrong = 0
  for _ = 1, rounds do
    pause()
    local count = 0
    for _, row in pairs(rows) do
      for _ in pairs(row) do end
      count = count + 1
    end
    wrong = wrong + (count == 5 and 0 or 1)
  end
  return wrong
end]]

local COUNTING = [[
package.path = %q .. "/?.lua;" .. package.path
require "iris"
local name, row, traces = %q, { 1, 2, 3, 4, 5 }, 0
local count, rows = require(name), { a = row, b = row, c = row, d = row, e = row }
jit.attach(function(event, _, where)
  traces = traces + (event == "start" and where == count and 1 or 0)
end, "trace")
local wrong = count(rows, 100000)
io.write(traces > 0 and "compiled" or "interpreted", " ", wrong)]]

local LOADING = [[
table.insert(package.loaders, 1, function(name)
  io.write(name, " ")
end)
require %q]]

-- As `luarocks.loader` does, which the commands of installed rocks start with.
local ASKING_THE_REST = [[
local function ask_the_rest(name)
  for _, other in ipairs(package.loaders) do
    local chunk = other ~= ask_the_rest and other(name)
    if type(chunk) == "function" then
      return chunk
    end
  end
end
table.insert(package.loaders, 1, ask_the_rest)
require "iris"]]

local RELOADING = [[
require "iris"
local count = #package.loaders
package.loaded["iris.luajit"], package.loaded["iris.sdr"] = nil, nil
require "iris.sdr"
assert(#package.loaders == count)]]

local BROKEN = [[
package.path = %q .. "/?.lua;" .. package.path
require "iris"
print(select(2, pcall(require, "iris.broken")))
print(package.loaders[1] "iris.sdr")]]

describe("under LuaJIT", function()
  it("the test for it reads no global that another Lua lacks", function()
    local strict = "setmetatable(_G, { __index = function(_, name) error(name) end })"
    assert.equal("", shell.lua(strict .. 'require "iris"').stderr)
  end)

  it("no module loops over `next` by name, which would go unnoticed", function()
    local found =
      shell.run { "grep", "-rnE", "--include=*.lua", "\\<in next\\>", "lua", "bindings" }
    assert.same({ "", "" }, { found.stdout, found.stderr })
  end)

  if not rawget(_G, "jit") then
    pending("the rest needs LuaJIT")
    return
  end

  it("the library's loops over `pairs` see every key, and a script's stay compiled", function()
    local dir = files.temp_dir()
    finally(function()
      files.remove(dir)
    end)
    files.make_dir(dir .. "/iris")
    files.write(dir .. "/iris/counter.lua", COUNTER)
    files.write(dir .. "/counter.lua", COUNTER)
    assert.equal("interpreted 0", shell.lua(COUNTING:format(dir, "iris.counter")).stdout)
    assert.matches("^compiled", shell.lua(COUNTING:format(dir, "counter")).stdout)
  end)

  it("every way into the library sees to that before it loads more", function()
    for entry in
      ("iris iris.cli iris.dagger iris.hunter iris.linalg iris.mpi iris.sdr"):gmatch("%S+")
    do
      local order = shell.lua(LOADING:format(entry)).stdout:gsub("iris.need ", "")
      assert.equal(entry .. " iris.luajit", order:match("^%S+ %S+"))
    end
  end)

  it("the library loads beside a searcher that asks the others", function()
    assert.equal("", shell.lua(ASKING_THE_REST).stderr)
  end)

  it("reloading adds no second searcher", function()
    assert.equal("", shell.lua(RELOADING).stderr)
  end)

  it("a module that does not compile is reported, and the next is still found", function()
    local dir = files.temp_dir()
    finally(function()
      files.remove(dir)
    end)
    files.write(files.make_dir(dir .. "/iris") .. "/broken.lua", "end")
    assert.matches("broken.lua:1: .*\nfunction: ", shell.lua(BROKEN:format(dir)).stdout)
  end)

  it("a module that is missing is still reported with the places that were searched", function()
    assert.matches("iris/absent.lua", shell.lua('require "iris" require "iris.absent"').stderr)
  end)
end)

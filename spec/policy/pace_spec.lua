-- Policies that count their own steps, in place of a hook.
local files = require "spec.support.files"

describe("pacing a policy", function()
  if _VERSION < "Lua 5.4" then
    return pending("it needs Lua 5.4 or later, where hooks are slow")
  end

  local steps, is_hooked
  local ring = setmetatable({}, {
    __index = function(self)
      steps = steps + 1
      return self
    end,
  })

  local function pace(source)
    steps, is_hooked = 0, true
    local function count_instructions(on)
      is_hooked = on
    end
    local function new_ring()
      return ring
    end
    return assert(loadfile "lua/iris/policy/pace.lua")(count_instructions, new_ring)(source, "=p")
  end

  for source, expected in pairs {
    ["for _ = 1, 3 do end"] = 3,
    ["for _ in ipairs { 1, 2 } do (type)(1) end"] = 2,
    ["local n = 0 while n < 4 do n = n + 1 end"] = 4,
    ["local n = 0 repeat n = n + 1 until n == 5"] = 5,
    ["local n = 0 ::a:: n = n + 1 if n < 3 then type(n)goto a end"] = 2,
    ["local t = {} function t:f(a, --[[)]] ...) return a end return t:f(t:f(1))"] = 2,
    ["return (function() end)(), select('#', ...) -- the end"] = 1,
    ["local _ = '\\\\' do end _ = \"'\\\"\" do end _ = 1 - -1 do end"] = 3,
    ["--[==[ ]] ' ]==] do end --[ \"\rdo end --\ndo end"] = 3,
    ["local t = { x = {} } local _ = t[ [[x]] ][1] do end"] = 1,
    ["local undo, goto2, do_ = 'do', [=[]] load]=], '\\z\n do' return undo, goto2, do_"] = 0,
  } do
    it("counts the steps and keeps the results of: " .. source, function()
      assert.same({ assert(load(source))() }, { pace(source)() })
      assert.same({ expected, false }, { steps, is_hooked })
    end)
  end

  it("keeps the numbers of lines", function()
    assert.same({ false, "p:3: here" }, { pcall(pace "do\nend\nerror 'here'") })
  end)

  it("needs no hook for the example of locality", function()
    assert.is_function(pace(files.read "scripts/policies/locality.lua"))
  end)

  it("leaves to the hook what can reach other code, or is too large", function()
    for _, source in ipairs { "require 'x'", "return _G", "return package", (" "):rep(70000) } do
      assert.is_nil(pace(source))
      assert.is_true(is_hooked)
    end
  end)

  it("leaves to the hook a function that has no room for another upvalue", function()
    local names = {}
    for i = 1, 255 do
      names[i] = "v" .. i
    end
    local format = "local %s return function() local %s return function() return { %s } end end"
    local source = format:format(
      table.concat(names, ",", 1, 150),
      table.concat(names, ",", 151),
      table.concat(names, ",")
    )
    assert(load(source))
    assert.is_nil(pace(source))
    assert.is_true(is_hooked)
  end)
end)

-- Random task graphs, after IRIS's generator DAGGER. docs/dagger.md describes them.
require "iris.luajit"

local Random = require "iris.dagger.random"
local assemble = require "iris.dagger.assemble"
local levels = require "iris.dagger.levels"
local read_settings = require "iris.dagger.settings"
local work = require "iris.dagger.work"

local dagger = {}

---Commands share their `range`, `group` and argument tables, which must not be changed.
---@param options iris.dagger.Options
---@return iris.graph.Plan
function dagger.generate(options)
  local settings = read_settings(options)
  local random = Random.new(settings.seed)
  local shape = levels.draw(settings, random)
  local drawn = work.draw(settings, random)
  return assemble(settings, drawn, levels.wire(settings, random, shape, drawn.forerunners))
end

return dagger

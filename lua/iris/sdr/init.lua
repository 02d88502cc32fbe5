-- Software radio: flowgraphs of blocks, as docs/sdr.md describes.
require "iris.luajit"

local Flowgraph = require "iris.sdr.flowgraph"

Flowgraph.run = require "iris.sdr.run"

---@class iris.sdr
local sdr = {
  flowgraph = Flowgraph.new,
  taps = require "iris.sdr.taps",
  window = require("iris.sdr.windows").make,
}

for _, constructors in ipairs {
  require "iris.sdr.blocks.arithmetic",
  require "iris.sdr.blocks.conversions",
  require "iris.sdr.blocks.custom",
  require "iris.sdr.blocks.fft",
  require "iris.sdr.blocks.fir",
  require "iris.sdr.blocks.fm",
  require "iris.sdr.blocks.generators",
  require "iris.sdr.blocks.passing",
  require "iris.sdr.blocks.phase",
  require "iris.sdr.blocks.recursive",
  require "iris.sdr.blocks.sinks",
  require "iris.sdr.blocks.sources",
  (require "iris.sdr.blocks.wav"),
} do
  for kind, constructor in pairs(constructors) do
    sdr[kind] = constructor
  end
end

return sdr

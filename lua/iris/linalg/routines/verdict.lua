-- Turns what factorisations found into a task's failure. A kernel on an accelerator cannot fail
-- by itself: its successors are enqueued before it has run.
local iris = require "iris"

local unpack = table.unpack or unpack ---@diagnostic disable-line: deprecated

-- A host task takes a limited number of DMEMs, so this many findings share one.
local PAGE = 256

---@class iris.linalg.Verdict
---@field private pages iris.Dmem[] each element is an index within a tile, or 0 for none
---@field private offsets integer[] of each tile within its matrix
---@field private overlooked? fun(): integer?
local Verdict = {}
Verdict.__index = Verdict

---The place where a routine leaves its finding about the tile that follows `offset` rows.
---@param offset integer
---@return iris.Mark
function Verdict:slot(offset)
  local index = #self.offsets % PAGE + 1
  if index == 1 then
    self.pages[#self.pages + 1] = iris.dmem("int32", PAGE)
  end
  self.offsets[#self.offsets + 1] = offset
  return iris.w(self.pages[#self.pages]:view { index, index })
end

---@return integer? index in the matrix
local function first_finding(pages, offsets)
  for tile, offset in ipairs(offsets) do
    local found = pages[math.ceil(tile / PAGE)][(tile - 1) % PAGE + 1]
    if found ~= 0 then
      return offset + found
    end
  end
end

---Submits a task that fails if a routine found something, and then poisons the views.
---@param message string a format for the first such index in the matrix
---@param ... iris.Dmem|iris.Mark
---@return iris.Task
function Verdict:check(message, ...)
  local pages, offsets, args = self.pages, self.offsets, { ... }
  self.pages, self.offsets = {}, {}
  for _, page in ipairs(pages) do
    args[#args + 1] = iris.r(page)
  end
  return iris.host(function()
    local reported, unreported =
      first_finding(pages, offsets), self.overlooked and self.overlooked()
    local index = math.min(reported or math.huge, unreported or math.huge)
    if index < math.huge then
      error(message:format(index), 0)
    end
  end, unpack(args))
end

---@param overlooked? fun(): integer? finds, in the checked views, an index that a library may miss
---@return iris.linalg.Verdict
return function(overlooked)
  return setmetatable({ pages = {}, offsets = {}, overlooked = overlooked }, Verdict)
end

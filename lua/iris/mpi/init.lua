-- iris.mpi: the same script on many ranks, which docs/mpi.md describes.
require "iris.luajit"

local core = require "iris.core"
local dealing = require "iris.mpi.dealing"
local distributions = require "iris.mpi.distributions"
local iris = require "iris"
local launcher = require "iris.mpi.launcher"
local misuse = require "iris.misuse"
local runtime = require "iris.runtime"
local tiling_states = require "iris.tiling.states"

local unpack = table.unpack or unpack ---@diagnostic disable-line: deprecated

---@return integer rank, integer size
local function join()
  local libraries = launcher.libraries()
  if not core.join then
    misuse.raise("iris.mpi needs the Lua module iris.core, and not libirt-frontend's")
  elseif not libraries then
    return 0, 1
  end
  return core.join(launcher.join_seconds(), unpack(libraries --[[@as string[] ]]))
end

local rank, size = join()

-- From now on a task that fails must end the job.
if size > 1 then
  runtime.prepare = core.attach
  if runtime.is_running() then
    core.attach()
  end
end

---@class iris.mpi
local mpi = { rank = rank, size = size }

local function check_dmem(subject, x)
  if core.kind(x) ~= "iris.dmem" then
    misuse.raise("%s takes a DMEM, not %s", subject, misuse.describe(x))
  end
end

---@param deal iris.mpi.Deal
---@param array iris.Dmem
---@param tiling? iris.tiling.State
---@return iris.mpi.Distribution
local function distribute(deal, array, tiling)
  local extents, counts, owners
  if tiling then
    extents, counts, owners = dealing.of_tiling(deal, tiling)
  else
    extents, counts, owners = dealing.of_shape(deal, array.shape)
  end
  core.check_distributable(array)
  if distributions.find(array) then
    misuse.raise("%s: the DMEM is distributed already", deal.subject)
  end
  return distributions.apply(
    array,
    { extents = extents, counts = counts, owners = owners, rank = rank, size = size }
  )
end

---@generic T: iris.Dmem|iris.Tiling
---@param x T
---@param how iris.mpi.How
---@param options? iris.mpi.Options
---@return T
function mpi.distribute(x, how, options)
  local tiling = tiling_states.find(x)
  if not tiling and core.kind(x) ~= "iris.dmem" then
    misuse.raise("mpi.distribute takes a DMEM or a tiling, not %s", misuse.describe(x))
  end
  distribute(
    dealing.check("mpi.distribute", how, options, size),
    tiling and tiling.array or x,
    tiling
  )
  return x
end

-- Values are copied into a tile about this many at a time, so that it is never in memory twice.
local SLAB_ELEMENTS = 2 ^ 20

---Visits views of some rows each, which together are the tile.
---@param distribution iris.mpi.Distribution
---@return fun(): iris.Dmem?
local function slabs_of(array, distribution, place)
  local spans, shape, row_length = {}, array.shape, 1
  for axis, extent in ipairs(distribution.extents) do
    spans[axis] = { (place[axis] - 1) * extent + 1, math.min(place[axis] * extent, shape[axis]) }
    row_length = axis == 1 and 1 or row_length * (spans[axis][2] - spans[axis][1] + 1)
  end
  local done, last = spans[1][1] - 1, spans[1][2]
  return function()
    spans[1] = { done + 1, math.min(done + math.ceil(SLAB_ELEMENTS / row_length), last) }
    done = spans[1][2]
    return spans[1][1] <= last and array:view(unpack(spans)) or nil
  end
end

---`init`, for indices within the view.
local function from_corner(init, view)
  local _, first = core.whereabouts(view)
  local indices, top, left = {}, first[1] - 1, (first[2] or 1) - 1
  if #first == 2 then
    return function(i, j)
      return init(top + i, left + j)
    end
  end
  return function(...)
    for axis, start in ipairs(first) do
      indices[axis] = start - 1 + select(axis, ...)
    end
    return init(unpack(indices))
  end
end

---Only the owner's copy of what is assigned is read, so the others' stay without memory.
---@param distribution iris.mpi.Distribution
local function fill_tiles(array, distribution, init)
  for number, place in dealing.places(distribution.counts) do
    local is_own = distribution.owners[number] == rank
    for slab in slabs_of(array, distribution, place) do
      local values = iris.dmem(array.type, slab.shape, is_own and from_corner(init, slab) or nil)
      slab:assign(values)
      values:free()
    end
  end
end

---@param element_type string
---@param shape iris.Shape
---@param init? number|number[]|string|fun(...: integer): any
---@param how iris.mpi.How
---@param options? iris.mpi.Options
---@return iris.Dmem
function mpi.dmem(element_type, shape, init, how, options)
  local deal = dealing.check("mpi.dmem", how, options, size)
  local is_piecewise = type(init) == "function" and size > 1
  if is_piecewise then
    local array = iris.dmem(element_type, shape)
    local distribution = distribute(deal, array)
    if #array > 0 then
      fill_tiles(array, distribution, init)
    end
    return array
  end
  local array = iris.dmem(element_type, shape, init)
  distribute(deal, array)
  return array
end

---@param x iris.Dmem
---@return integer?
function mpi.owner(x)
  check_dmem("mpi.owner", x)
  return distributions.owner(x)
end

---@param x iris.Dmem
---@param root? integer
---@return iris.Dmem?
function mpi.gather(x, root)
  check_dmem("mpi.gather", x)
  root = root == nil and 0 or root
  if not misuse.is_whole(root, 0, size - 1) then
    misuse.raise("mpi.gather: root must be from 0 to %d, not %s", size - 1, misuse.describe(root))
  elseif not distributions.find(x) then
    misuse.raise("mpi.gather: the DMEM is not distributed, so every rank has it")
  end
  core.check_may_step "gather"
  local whole = distributions.gather(x, root --[[@as integer]])
  return rank == root and whole or nil
end

function mpi.barrier()
  runtime.need()
  core.synchronize()
  if size > 1 then
    core.barrier()
  end
end

---@param bytes number
function mpi.set_fetch_limit(bytes)
  if not misuse.is_whole(bytes, 0, 2 ^ 53) then
    misuse.raise("mpi.set_fetch_limit takes a number of bytes, not %s", misuse.describe(bytes))
  end
  runtime.need()
  core.check_may_step "set the fetch limit"
  if size > 1 then
    core.set_fetch_limit(bytes)
  end
end

---@return iris.mpi.Stats
function mpi.stats()
  runtime.need()
  return size > 1 and core.traffic()
    or {
      sent = 0,
      sent_bytes = 0,
      received = 0,
      received_bytes = 0,
      fetched_bytes = 0,
      evictions = 0,
    }
end

return mpi

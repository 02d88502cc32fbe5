-- The public interface of lua-iris, which docs/api.md describes. All other modules are private.
require "iris.luajit"

local core = require "iris.core"
local distributions = require "iris.mpi.distributions"
local misuse = require "iris.misuse"
local new_builder = require "iris.builder"
local new_kernel = require "iris.kernels"
local policy = require "iris.policy"
local reduce = require "iris.reduce"
local runtime = require "iris.runtime"
local wrap = require "iris.wrap"

---@class iris
local iris = {
  version = core.version,
  now = core.now,
  sleep = core.sleep,
  graph = require "iris.graph",
  kernel = new_kernel,
  policy = policy,
  tiling = require "iris.tiling",
  r = core.r,
  w = core.w,
  rw = core.rw,
  commute = core.commute,
  reduce = reduce,
  scratch = core.scratch,
}

---Makes a function start the runtime if nothing has yet.
---@generic F: function
---@param action F
---@return F
local function starting(action)
  return function(...)
    runtime.need()
    return action(...)
  end
end

iris.absent = starting(core.absent)
iris.poll = starting(core.poll)
iris.stats = starting(core.stats)
---@type fun(type: iris.Type, shape: iris.Shape, init?: iris.Initial): iris.Dmem
iris.dmem = starting(function(...)
  return core.dmem(...) -- looked up now, since recording replaces it
end)
iris.mem = starting(core.mem)
iris.wrap = starting(wrap)
iris.task = starting(new_builder)
---@type fun(fn: function, ...: any): iris.Task
iris.host = starting(function(...)
  return core.host(...) -- likewise
end)

---@param options? iris.InitOptions
function iris.init(options)
  runtime.start(options)
end

function iris.finalize()
  runtime.stop()
end

function iris.synchronize()
  if runtime.is_running() then
    core.synchronize()
  end
end

---@param on? iris.Selector
---@return iris.Device[]
function iris.devices(on)
  local machine, devices = runtime.need(), {}
  local selected = on ~= nil and machine:select("iris.devices", on)
  for index, device in ipairs(machine.devices) do
    devices[#devices + 1] = (not selected or selected[index]) and device or nil
  end
  return devices
end

---@param path string of a NumPy .npy file
---@return iris.Dmem
function iris.load(path)
  return misuse.relay(require("iris.npy").load, path, iris.dmem)
end

---@param x iris.Dmem
---@param path string
function core.dmem_methods.save(x, path)
  if core.kind(x) ~= "iris.dmem" then
    misuse.raise("save is a method of a DMEM, not of %s", misuse.describe(x))
  end
  distributions.on_first_rank(x, function(whole)
    misuse.relay(require("iris.npy").save, whole, path)
  end)
end

---@param x iris.Dmem
---@param file file*
---@param unit? integer
---@return integer bytes
function core.dmem_methods.read(x, file, unit)
  if io.type(file) ~= "file" then
    misuse.raise("read takes an open file, not %s", io.type(file) or misuse.describe(file))
  elseif unit ~= nil and not misuse.is_whole(unit, 1, 2 ^ 48) then
    misuse.raise("read takes a unit of one or more bytes, not %s", misuse.describe(unit))
  end
  return (core.read(x, file, unit or 1))
end

return iris

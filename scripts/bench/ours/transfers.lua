-- Usage: transfers.lua SIDE [WORK...]    SIDE is that of a tile. Prints every work.
-- LU in 16 x 16 tiles on four CUDA and four OpenCL devices, which cannot copy to each other.
local bench = require "scripts.bench.ours.bench"
local dense = require "scripts.bench.ours.dense"
local iris = require "iris"
local linalg = require "iris.linalg"

local CUTS, COPIES = 16, 4

local side, history = tonumber(arg[1], 10), os.tmpname()
iris.init {
  archs = "openmp:cuda:opencl",
  copies = { cuda = COPIES, opencl = COPIES },
  history = history,
}

local names = {}
for _, backend in ipairs { "cuda", "opencl" } do
  for i = 1, COPIES do
    names[#names + 1] = ("%s:%d"):format(backend, i - 1)
  end
end

local A = dense.matrix(CUTS * side, dense.DEFINITE)
local policy = { "block_cycle", grid = { 2, COPIES } }
linalg.lu(A, { pivot = false, tile = side, on = names, policy = policy }):wait()
dense.check_lu(A)
local stats = iris.stats()
iris.finalize()
bench.sample("transfers", stats.h2d + stats.d2h + stats.d2d)

local kernels, all, most = {}, 0, 0
for line in io.lines(history) do
  local device = line:match(",KERNEL,.*,(%w+:%d+)$")
  if device and device ~= "openmp:0" then
    kernels[device] = (kernels[device] or 0) + 1
    all, most = all + 1, math.max(most, kernels[device])
  end
end
os.remove(history)
bench.sample("balance", most / (all / #names))

-- Every device in turn updates a stretch of one array. The stretches overlap, so each task reads
-- what devices of other back ends wrote. The script copies nothing: the runtime moves the data.
local iris = require "iris"

local ROUNDS, STRIDE, MODULUS = 3, 50000, 65521

local devices = iris.devices()
local n = (#devices + 1) * STRIDE

local expected = {}
for i = 1, n do
  expected[i] = i % MODULUS
end
local track = iris.dmem("int32", n, expected)

local stir = iris.kernel {
  defines = { MODULUS = MODULUS },
  source = [[
    __kernel void stir(__global int *x, int salt) {
      size_t i = get_global_id(0);
      x[i] = (3 * x[i] + salt) % MODULUS;
    }]],
}

local tasks = {}
for round = 1, ROUNDS do
  for leg, device in ipairs(devices) do
    local first, last, salt = (leg - 1) * STRIDE + 1, (leg + 1) * STRIDE, 100 * round + leg
    tasks[leg] = stir:with { on = device }(2 * STRIDE, track:view { first, last }, salt)
    for i = first, last do
      expected[i] = (3 * expected[i] + salt) % MODULUS
    end
  end
end

for i, value in ipairs(track:totable()) do
  if value ~= expected[i] then
    error(("element %d is %d, not %d"):format(i, value, expected[i]))
  end
end

for leg, task in ipairs(tasks) do
  local device = assert(task:device())
  print(("leg %d ran on %s (%s)"):format(leg, device.name, device.model))
end
local stats = iris.stats()
local format = "the relay is correct; copies: %d to devices, %d back, %d between them"
print(format:format(stats.h2d, stats.d2h, stats.d2d))

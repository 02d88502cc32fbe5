-- Whole kernels as people write them for OpenCL 1.2, against PoCL.
local busted = require "busted"
local iris = require "iris"
local support = require "spec.language.support"

local COUNT = 256
local PROGRAMS = {
  transpose = { range = { 16, 16 }, group = { 8, 8 } },
  nbody = { range = 64, group = 16, scratch = 16 * 16 },
  scan = { range = 64, group = 32 },
  fft = { range = 64 },
  histogram = { range = 64, group = 16 },
  bodies = { range = 32, group = 16 },
  walk = { range = 64, offset = 1000 },
}

for name, program in pairs(PROGRAMS) do
  local file = support.fixtures .. "programs.cl"
  program.kernel = iris.kernel { name = name, file = file, defines = { TILE = 8 } }
end

-- The data is in views that start `skipped` elements into arrays which the device holds whole.
local function run(program, device, skipped)
  local input = iris.dmem("float", COUNT + skipped, function(i)
    return ((i - skipped) * 37 % 101 - 50) / 8
  end)
  local held, out = iris.dmem("float", COUNT + skipped), iris.dmem("float", COUNT + skipped)
  local copy = iris.kernel [[
    kernel void copy(global float *to, global float *zero, global const float *from) {
      to[get_global_id(0)] = from[get_global_id(0)], zero[get_global_id(0)] = 0;
    }]]
  copy:with { on = device }(#input, held, out, input)
  local part = { skipped + 1, skipped + COUNT }
  local arguments =
    { out:view(part), held:view(part), program.scratch and iris.scratch(program.scratch) }
  local kernel = program.kernel:with { on = device, group = program.group, offset = program.offset }
  kernel(program.range, (table.unpack or unpack)(arguments))
  return arguments[1]:totable()
end

support.beside_pocl(busted, "a program", function(device, pocl)
  for name, program in pairs(PROGRAMS) do
    it(
      "gives PoCL's result, also on views that its vectors are not aligned in: " .. name,
      function()
        local expected = run(program, pocl, 0)
        assert.is_not.equal(0, expected[2])
        for _, skipped in ipairs { 0, 1 } do
          for i, actual in ipairs(run(program, device, skipped)) do
            local agrees = math.abs(actual - expected[i]) < 1e-4
              or support.agree(actual, expected[i], 1e-4)
            assert(agrees, ("element %d is %g, not %g"):format(i, actual, expected[i]))
          end
        end
      end
    )
  end
end)

teardown(iris.finalize)

-- The one guarantee, on several ranks. PROPERTY_SEED and PROPERTY_COUNT are as in spec/property.
local program = require "spec.mpi.property.program"
local setting = require "spec.support.setting"
local support = require "spec.mpi.support"

local FIRST_SEED = setting("PROPERTY_SEED", 1)
local COUNT = setting("PROPERTY_COUNT", 6)

-- Parts of the large arrays are too long for a letter.
local SMALL, LARGE = 1024, 6144

local CROWDED = {
  IRIS_ARCHS = "openmp:cuda",
  IRIS_COPIES = "cuda=2",
  IRIS_MEMORY_LIMIT = program.memory_limit,
}

local function check(ranks, family, array_bytes, env)
  local script = { "spec/mpi/property/check.lua", FIRST_SEED, COUNT, array_bytes }
  local output =
    support.output(ranks, script, { family = family, env = env, timeout = 120 + COUNT })
  local programs, messages = output:match "^(%d+) programs, (%d+) messages\n$"
  assert.same({ COUNT, ranks > 1 }, { tonumber(programs), tonumber(messages) > 0 })
end

support.describe("a random program runs as if in order", function()
  it("on one rank", function()
    check(1, "mpich", SMALL)
  end)

  it("on two, with large messages", function()
    check(2, "openmpi", LARGE)
  end)

  it("on three, each with several devices and little memory", function()
    check(3, "mpich", SMALL, CROWDED)
  end)

  it("on four", function()
    check(4, "openmpi", SMALL)
  end)
end)

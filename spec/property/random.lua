-- The Lehmer generator of Park and Miller. Its products fit a double, so every Lua draws alike.
local Random = {}
Random.__index = Random

local MODULUS = 2147483647

function Random.new(seed)
  local self = setmetatable({ state = seed % (MODULUS - 1) + 1 }, Random)
  -- Neighbouring seeds start with neighbouring draws.
  for _ = 1, 4 do
    self:between(0, 0)
  end
  return self
end

function Random:between(low, high)
  self.state = self.state * 48271 % MODULUS
  return low + math.floor(self.state / MODULUS * (high - low + 1))
end

function Random:chance(percent)
  return self:between(1, 100) <= percent
end

function Random:pick(list)
  return list[self:between(1, #list)]
end

return Random

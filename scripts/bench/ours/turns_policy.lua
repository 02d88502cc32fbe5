-- The built-in roundrobin, in Lua.
local turn = 0

return function(_, devices)
  turn = turn % #devices + 1
  return devices[turn]
end

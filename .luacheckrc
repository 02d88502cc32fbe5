-- Only what every Lua from 5.1 on has, and the few names that code picks between by version.
std = "min"
read_globals = {
  "jit", "loadstring", "setfenv", "unpack",
  math = { fields = { "maxinteger", "mininteger", "tointeger", "type" } },
  package = { fields = { "searchpath" } },
  string = { fields = { "pack", "unpack" } },
  table = { fields = { "unpack" } },
}
max_line_length = 100

files["spec"] = { std = "+busted" }
files["rocks"] = { std = "rockspec" }

-- Temporary folders and whole files.
local shell = require "spec.support.shell"

local files = {}

-- A new empty folder. Pass it to `remove` when done.
function files.temp_dir()
  return (shell.output({ "mktemp", "-d" }):gsub("\n$", ""))
end

function files.remove(path)
  shell.output { "rm", "-rf", "--", path }
end

function files.make_dir(path)
  shell.output { "mkdir", "-p", "--", path }
  return path
end

-- The names in a folder, sorted.
function files.list(dir)
  local names = {}
  for name in shell.output({ "ls", "-A", "--", dir }):gmatch("[^\n]+") do
    names[#names + 1] = name
  end
  table.sort(names)
  return names
end

function files.read(path)
  local file = assert(io.open(path, "rb"))
  local bytes = file:read("*a")
  file:close()
  return bytes
end

-- Returns `path`.
function files.write(path, bytes)
  local file = assert(io.open(path, "wb"))
  assert(file:write(bytes))
  assert(file:close())
  return path
end

return files

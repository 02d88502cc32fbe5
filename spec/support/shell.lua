-- Runs child processes. Every word is quoted, so paths may hold anything.
local tables = require "iris.kernel.tables"

local shell = {}

function shell.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

-- Adds `words` to `argv`, and returns that.
function shell.extended(argv, words)
  tables.append_all(argv, words)
  return argv
end

local function take(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  os.remove(path)
  return text
end

local function command_line(argv, env)
  local words = { "env" }
  for name, value in pairs(env) do
    if value then
      words[#words + 1] = shell.quote(name .. "=" .. value)
    else
      table.insert(words, 2, "-u " .. shell.quote(name))
    end
  end
  for _, word in ipairs(argv) do
    words[#words + 1] = shell.quote(word)
  end
  return table.concat(words, " ")
end

-- Runs `argv` and returns { status =, stdout =, stderr = }. Options: `cwd`, and `env`, a table of
-- variables to add, in which false removes one.
function shell.run(argv, options)
  options = options or {}
  local stdout, stderr = os.tmpname(), os.tmpname()
  -- Lua 5.1 cannot read an exit status from a pipe, so the shell prints it.
  local pipe = assert(
    io.popen(
      ("(cd %s && %s) </dev/null >%s 2>%s; echo $?"):format(
        shell.quote(options.cwd or "."),
        command_line(argv, options.env or {}),
        shell.quote(stdout),
        shell.quote(stderr)
      )
    )
  )
  local status = tonumber(pipe:read("*a"))
  pipe:close()
  return { status = status, stdout = take(stdout), stderr = take(stderr) }
end

-- The same for a command that must succeed; returns its standard output.
function shell.output(argv, options)
  local result = shell.run(argv, options)
  if result.status ~= 0 then
    local command = table.concat(argv, " ")
    error(
      ("%s exited with %d\n%s%s"):format(command, result.status, result.stdout, result.stderr),
      2
    )
  end
  return result.stdout
end

-- The checkout, with a final slash.
function shell.root()
  return (shell.output({ "pwd" }):gsub("\n$", "/"))
end

-- The path of a program, or nil if it is not installed.
function shell.which(program)
  return shell.run({ "sh", "-c", 'command -v "$1"', "sh", program }).stdout:match("[^\n]+")
end

-- Compiles a C file into the library `path`, which it returns. The compiler needs no sanitizer.
function shell.library(source, path, ...)
  local command = { "cc", "-shared", "-fPIC", "-Isrc/include", source, "-o", path, ... }
  shell.output(command, { env = { LD_PRELOAD = false } })
  return path
end

local first = 0
while arg[first - 1] do
  first = first - 1
end

-- The interpreter that runs the specs.
shell.interpreter = arg[first]

-- Runs Lua source in a new process of that interpreter; options and result are those of `run`.
function shell.lua(source, options)
  return shell.run({ shell.interpreter, "-e", source }, options)
end

return shell

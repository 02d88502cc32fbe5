-- Writing a subcommand's files.
local names = require "iris.report.names"

local output = {}

---@param path string
---@param reason string
function output.refuse(path, reason)
  error(("cannot write %s: %s"):format(names.printable(path), reason), 0)
end

---@param path string
---@param text string
function output.write(path, text)
  local file, problem = io.open(path, "wb")
  if file then
    local _, write_problem = file:write(text)
    local _, close_problem = file:close()
    problem = write_problem or close_problem
  end
  if problem then
    output.refuse(path, problem:match(".*: (.*)") or problem)
  end
end

return output

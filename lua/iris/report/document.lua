-- From a file to the JSON value in it, or to the reason why there is none.
local json = require "iris.report.json"
local units = require "iris.report.units"

local document = {}

-- Decoded, a trace takes several times its size, and a browser must hold the page.
document.MAX_BYTES = 512 * 1024 * 1024

local CHUNK_BYTES = 4 * 1024 * 1024

local function refuse(format, ...)
  error(format:format(...), 0)
end

local function check_size(bytes)
  if bytes > document.MAX_BYTES then
    local limit = units.bytes(document.MAX_BYTES)
    refuse("it is larger than the limit of %s: trace a shorter run", limit)
  end
end

---A file that has a size is refused after one chunk. A pipe has none, and is counted as it comes.
---@return string
local function read_all(file)
  local size = file:seek("end") or 0
  file:seek("set")
  local chunks, total = {}, 0
  while true do
    local chunk, problem = file:read(CHUNK_BYTES)
    if not chunk then
      return problem and error(problem, 0) or table.concat(chunks)
    end
    chunks[#chunks + 1], total = chunk, total + #chunk
    check_size(math.max(size, total))
  end
end

local function line_at(text, position)
  local line, newline = 1, text:find("\n", 1, true)
  while newline and newline < position do
    line, newline = line + 1, text:find("\n", newline + 1, true)
  end
  return line
end

---@param problem string the decoder's words
local function explain(text, problem)
  local reason, character = problem:match("^(.*) at character (%d+)$")
  local position = tonumber(character)
  if not text:find("%S") then
    refuse("it is empty: a trace is complete only once its runtime has shut down")
  elseif text:find("^\255\254") or text:find("^\254\255") or problem:find("UTF-16", 1, true) then
    refuse("it is not UTF-8 text: if it is a trace in UTF-16, save it as UTF-8")
  elseif text:find("^\31\139") then
    refuse("it is compressed: unpack it with gunzip")
  elseif not position or not text:find("^%s*{") then
    refuse("it is not a lua-iris trace: it does not hold a JSON object")
  elseif not reason:find("^Expected the end") and not text:find("}", position, true) then
    refuse("it is truncated: the JSON breaks off at line %d", line_at(text, #text))
  end
  refuse("line %d is not valid JSON: %s", line_at(text, position), reason)
end

---@param text string
---@return any
function document.decode(text)
  if text:sub(1, 3) == "\239\187\191" then
    text = text:sub(4)
  end
  local succeeded, result = pcall(json.decode, text)
  if not succeeded then
    explain(text, tostring(result))
  end
  return result
end

---Its errors do not repeat the path.
---@param path string
---@return any
function document.read(path)
  local file, problem = io.open(path, "rb")
  if not file then
    return refuse("%s", tostring(problem):match(".*: (.*)") or problem)
  end
  local succeeded, text = pcall(read_all, file)
  file:close()
  if not succeeded then
    error(text, 0)
  end
  return document.decode(text)
end

return document

-- The files that `iris build` writes. docs/build.md has the format.
--
-- They hold sources rather than our description of them, so that the front end is free to change.
local problem = require "iris.kernel.problem"

---@class iris.kernel.Prebuilt
---@field backend string
---@field target string
---@field symbol string
---@field code string
---@field checksum? string as it was stored

---@class iris.kernel.ArchivedSource
---@field language string a back end's name, or "portable"
---@field path string
---@field text string which needs no header of the user's
---@field kernels {name: string, prebuilt: iris.kernel.Prebuilt[]}[]

local archive = { EXTENSION = ".irk" }

local HEADING, VERSION = "lua-iris kernels ", 1

-- Adler-32.
local function checksum(bytes)
  local low, high = 1, 0
  for i = 1, #bytes do
    low = (low + bytes:byte(i)) % 65521
    high = (high + low) % 65521
  end
  return ("%04x%04x"):format(high, low)
end

---@param sources iris.kernel.ArchivedSource[]
---@return string
function archive.encode(sources)
  local parts = { HEADING .. VERSION .. "\n" }
  local function record(...)
    for _, field in ipairs { ... } do
      parts[#parts + 1] = #field .. ":" .. field .. "\n"
    end
  end
  for _, source in ipairs(sources) do
    record("source", source.language, source.path, source.text)
    for _, kernel in ipairs(source.kernels) do
      record("kernel", kernel.name)
      for _, built in ipairs(kernel.prebuilt) do
        record("code", built.backend, built.target, built.symbol, built.code, checksum(built.code))
      end
    end
  end
  record("end")
  return table.concat(parts)
end

local function refuse_damaged(path)
  return problem.misuse("%s is damaged or cut short: run iris build again", path)
end

-- Returns a function that gives the next field.
local function fields_of(bytes, path)
  local version, position = bytes:match("^lua%-iris kernels (%d+)%s()")
  if not version then
    problem.misuse("%s was not written by iris build", path)
  elseif tonumber(version) > VERSION then
    problem.misuse("%s has format %s, and this release reads up to %d", path, version, VERSION)
  end
  return function()
    local length, first = bytes:match("^(%d+):()", position)
    local last = length and #length < 12 and first + tonumber(length) - 1
    if not last or bytes:sub(last + 1, last + 1) ~= "\n" then
      refuse_damaged(path)
    end
    position = last + 2
    return bytes:sub(first, last)
  end
end

local function read_prebuilt(field)
  local built = {}
  for _, key in ipairs { "backend", "target", "symbol", "code", "checksum" } do
    built[key] = field()
  end
  return built
end

---@param bytes string
---@param path string for messages
---@return iris.kernel.ArchivedSource[]
function archive.decode(bytes, path)
  local field, sources = fields_of(bytes, path), {}
  local source, kernel
  for kind in field do
    if kind == "source" then
      source, kernel = { language = field(), path = field(), text = field(), kernels = {} }, nil
      table.insert(sources, source)
    elseif kind == "kernel" and source then
      kernel = { name = field(), prebuilt = {} }
      table.insert(source.kernels, kernel)
    elseif kind == "code" and kernel then
      table.insert(kernel.prebuilt, read_prebuilt(field))
    elseif kind == "end" then
      break
    else
      refuse_damaged(path)
    end
  end
  return sources
end

---Apart from decoding, so that a kernel does not pay for the others in its file.
---@param prebuilt iris.kernel.Prebuilt[]
---@param path string
function archive.verify(prebuilt, path)
  for _, built in ipairs(prebuilt) do
    if checksum(built.code) ~= built.checksum then
      refuse_damaged(path)
    end
  end
end

return archive

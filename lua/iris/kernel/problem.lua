-- What the front end raises. A mistake is wrong on every back end, whereas an unsupported feature
-- only rules out the back ends that need a translation.
local problem = {}

---@class iris.kernel.Problem
---@field text string
---@field at? iris.kernel.Position
---@field unsupported? boolean
local Problem = {}

function Problem:__tostring()
  return self.at and ("%s:%d: %s"):format(self.at.file, self.at.line, self.text) or self.text
end

---@param at? iris.kernel.Position
---@param format string
---@return any never
function problem.mistake(at, format, ...)
  error(setmetatable({ at = at, text = format:format(...) }, Problem))
end

---A mistake in what iris.kernel was given, and not at any line of source.
---@param format string
---@return any never
function problem.misuse(format, ...)
  return problem.mistake(nil, format, ...)
end

---@param at? iris.kernel.Position
---@param format string names the feature
---@return any never
function problem.unsupported(at, format, ...)
  local text = format:format(...) .. " is not supported"
  error(setmetatable({ at = at, text = text, unsupported = true }, Problem))
end

---Like pcall, except that only problems are caught.
---@param action function
---@return any result
---@return iris.kernel.Problem?
function problem.catch(action, ...)
  local ok, result = pcall(action, ...)
  if ok then
    return result
  elseif getmetatable(result) ~= Problem then
    error(result, 0)
  end
  return nil, result
end

---Raises if one of the attributes is not known, since it may change what the code means.
---@param attributes iris.kernel.Attributes
function problem.check_attributes(attributes)
  if attributes.unknown then
    problem.unsupported(attributes.unknown, "the attribute %s", attributes.unknown.text)
  end
end

return problem

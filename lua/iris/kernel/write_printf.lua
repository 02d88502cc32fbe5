-- Writes printf. A vector's conversion becomes one for each component, and what CUDA's printf lacks
-- is done without: the length hh, and more than 32 arguments.
local lexer = require "iris.kernel.lexer"
local problem = require "iris.kernel.problem"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

---@class iris.kernel.Writer
local Writer = {}

local MAX_ARGUMENTS = 32
local SIZES = { hh = 1, h = 2, hl = 4, [""] = 4, l = 8, ll = 8, z = 8, t = 8, j = 8 }

-- What a number is passed as, and the length that says so.
local function passing(letter, length, given)
  if letter:find("[aAeEfFgG]") then
    return given.kind == "real" and "(double)", ""
  elseif letter:find("[sp]") then
    return given.target and "", ""
  end
  local size = SIZES[length]
  local type = size and types.integer(size, letter:find("[dic]") ~= nil)
  return given.kind == "integer" and type and "(" .. types.spell(type) .. ")",
    size == 8 and "l" or ""
end

-- Appends the pieces for one conversion, which prints parameter `index`.
local function convert(node, pieces, index, conversion)
  local flags, width, length, letter = conversion:match("^%%([^%a]*)v?(%d*)(%a-)(%a)$")
  local type = node[index + 1] and types.value(node[index + 1].type)
    or problem.mistake(node.at, "printf has no argument for %s", conversion)
  local given = type.component or type
  length = type.width and length == "" and given.size == 8 and "l" or length
  local cast, passed = passing(letter, length, given)
  if not cast or tonumber(width) ~= type.width then
    problem.mistake(node.at, "printf cannot take %s for %s", types.describe(type), conversion)
  end
  for lane = 0, (type.width or 1) - 1 do
    pieces[#pieces + 1] = {
      format = (lane > 0 and ",%" or "%") .. flags .. passed .. letter,
      argument = cast .. (type.width and "x%d.s[%d]" or "x%d"):format(index, lane),
    }
  end
end

-- The format as a list of {format=, argument=}.
local function split(node)
  local text = table.concat(tables.map(node[1].bytes, function(byte)
    return string.char(byte % 256)
  end))
  local pieces, position, count = {}, 1, 0
  text = text:match("^[^%z]*")
  while position <= #text do
    local plain = text:match("^[^%%]+", position) or text:match("^%%%%", position)
    local conversion = not plain
      and text:match("^%%[-+ #%d.]*v?%d*[hlztj]*[diouxXaAeEfFgGcsp]", position)
    if plain then
      pieces[#pieces + 1] = { format = plain }
    elseif conversion then
      count = count + 1
      convert(node, pieces, count, conversion)
    else
      problem.unsupported(node.at, "the conversion %s of printf", text:match("^%S+", position))
    end
    position = position + #(plain or conversion)
  end
  return pieces
end

local function calls(self, pieces)
  local batches = { { format = "" } }
  for _, piece in ipairs(pieces) do
    if piece.argument and #batches[#batches] == MAX_ARGUMENTS then
      batches[#batches + 1] = { format = "" }
    end
    local batch = batches[#batches]
    batch.format, batch[#batch + 1] = batch.format .. piece.format, piece.argument
  end
  return table.concat(tables.map(batches, function(batch)
    table.insert(batch, 1, lexer.quote(batch.format))
    local format = "if (%sprintf(%s) < 0) return -1; "
    return format:format(self.target.library_prefix, table.concat(batch, ", "))
  end))
end

---OpenCL's printf returns 0 on success, and C's a count.
---@param node iris.kernel.Expression
---@return string
function Writer:printf(node)
  local parameters, arguments = {}, {}
  for index = 2, #node do
    parameters[index - 1], arguments[index - 1] =
      types.value(node[index].type), self:expression(node[index])
  end
  return self:call_helper(node, parameters, arguments, calls(self, split(node)) .. "return 0;")
end

return Writer

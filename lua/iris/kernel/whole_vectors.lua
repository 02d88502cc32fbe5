-- The built-in functions that do more with a vector than apply a scalar function to each component.
-- The entries are like catalogue.lua's. V is the vector type, N its width and T its components'
-- type, and EACH counts i through them.
local builtins = require "iris.kernel.builtins"
local types = require "iris.kernel.types"

local whole_vectors = {}

-- Leaves the sum of squares in `sum`. Where that would overflow or lose digits, x is first
-- multiplied by `scale`, a power of two.
local SQUARES = [[
  T sum = 0, scale = 1;
  EACH sum += x.s[i] * x.s[i];
  if (sum > MAX || sum < MIN * (T)0x1p54) {
    if (sum > 1) scale = BITS == 32 ? 0x1p-66 : 0x1p-514;
    else scale = BITS == 32 ? 0x1p96 : 0x1p600;
    sum = 0;
    EACH x.s[i] *= scale, sum += x.s[i] * x.s[i];
  }
]]
local PLAIN_SQUARES = "T sum = 0; EACH sum += x.s[i] * x.s[i];"
local DIFFERENCE = "EACH x.s[i] -= y.s[i];"
local NORMALIZE = "if (sum == 0) return x; T norm = @sqrt(sum); EACH x.s[i] /= norm; return x;"

-- Beside an infinite component, the finite ones count for nothing.
local INFINITIES = [[
  if (sum > MAX) {
    sum = 0;
    EACH x.s[i] = @copysign(@fabs(x.s[i]) > MAX ? (T)1 : (T)0, x.s[i]), sum += x.s[i] * x.s[i];
  }
]]

local GEOMETRIC = {
  dot = {
    "T dot(V x, V y)",
    "T sum = x.s[0] * y.s[0]; EACH if (i) sum += x.s[i] * y.s[i]; return sum;",
  },
  cross = {
    "V cross(V x, V y)",
    [[V r = {{x.s[1] * y.s[2] - x.s[2] * y.s[1], x.s[2] * y.s[0] - x.s[0] * y.s[2],
              x.s[0] * y.s[1] - x.s[1] * y.s[0]}};
      return r;]],
  },
  length = { "T length(V x)", SQUARES .. "return scale == 1 ? @sqrt(sum) : @sqrt(sum) / scale;" },
  normalize = { "V normalize(V x)", SQUARES .. INFINITIES .. NORMALIZE },
  fast_length = { "T length(V x)", PLAIN_SQUARES .. "return @sqrt(sum);" },
  fast_normalize = { "V normalize(V x)", PLAIN_SQUARES .. NORMALIZE },
}
GEOMETRIC.distance = { "T distance(V x, V y)", DIFFERENCE .. GEOMETRIC.length[2] }
GEOMETRIC.fast_distance = { "T distance(V x, V y)", DIFFERENCE .. GEOMETRIC.fast_length[2] }

local TESTS = {
  any = { "int any(V x)", "T bits = 0; EACH bits |= x.s[i]; return (S)bits < 0;" },
  all = { "int all(V x)", "T bits = x.s[0]; EACH bits &= x.s[i]; return (S)bits < 0;" },
}

local SELECT = { "V select(V x, V y, C c)", "EACH if ((S)c.s[i] < 0) x.s[i] = y.s[i]; return x;" }

-- X is the type of the vectors that are picked from.
local PICK = "V r = {}; unsigned n = sizeof x.s / sizeof(T); EACH r.s[i] = %s; return r;"
local SHUFFLES = {
  shuffle = { "V shuffle(X x, C c)", PICK:format("x.s[c.s[i] & (n - 1)]") },
  shuffle2 = {
    "V shuffle2(X x, X y, C c)",
    PICK:format("c.s[i] & n ? y.s[c.s[i] & (n - 1)] : x.s[c.s[i] & (n - 1)]"),
  },
}

-- The last argument's type, if it is a vector of integers as large as the components of `vector`.
local function control(arguments, vector)
  local type = types.value(arguments[#arguments].type)
  local component = type.component or {}
  return component.kind == "integer" and component.size == vector.component.size and type or nil
end

local function shuffle(name, arguments, vector)
  local mask = control(arguments, vector)
  local named = mask and { X = vector, C = mask, V = types.vector(vector.component, mask.width) }
  return named and builtins.instantiate(name, SHUFFLES[name], vector.component, named)
end

---@param name string
---@return boolean
function whole_vectors.has(name)
  return (GEOMETRIC[name] or TESTS[name] or SHUFFLES[name]) ~= nil or name == "select"
end

---@param at iris.kernel.Token the name
---@param arguments iris.kernel.Expression[]
---@param vector iris.kernel.Type what V stands for
---@return iris.kernel.Builtin? builtin nil if it has no such form
function whole_vectors.select(at, arguments, vector)
  local name, component = at.text, vector.component --[[@as iris.kernel.Type]]
  if SHUFFLES[name] then
    return shuffle(name, arguments, vector)
  elseif name == "select" then
    local mask = control(arguments, vector)
    if not mask or mask.width ~= vector.width then
      return nil
    end
    return builtins.instantiate(name, SELECT, component, { V = vector, C = mask })
  elseif name == "cross" and types.room(vector.width) ~= 4 then
    return nil
  end
  local entry = (component.kind == "real" and GEOMETRIC or TESTS)[name]
  return entry and builtins.instantiate(name, entry, component, { V = vector })
end

return whole_vectors

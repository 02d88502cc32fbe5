-- The built-in functions that move data: vload and vstore, their forms for halves, and copies by a
-- whole work-group. The entries are like catalogue.lua's, with whole_vectors.lua's V, N and EACH.
local builtins = require "iris.kernel.builtins"
local catalogue = require "iris.kernel.catalogue"
local tables = require "iris.kernel.tables"
local types = require "iris.kernel.types"

local transfers = {}

local WIDTHS = { ["2"] = 2, ["3"] = 3, ["4"] = 4, ["8"] = 8, ["16"] = 16 }

local LOAD = { "V vload(ulong at, const T *p)", "V r = {}; EACH r.s[i] = p[at * N + i]; return r;" }
local STORE = { "void vstore(V x, ulong at, T *p)", "EACH p[at * N + i] = x.s[i];" }

local FROM_HALF = {
  "float from_half(ushort h)",
  [[unsigned exponent = h >> 10 & 31, fraction = h & 1023;
    union { unsigned bits; float real; } u;
    u.bits = (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
    if (exponent == 0) u.real = fraction * 0x1p-24f;
    u.bits |= (unsigned)(h >> 15) << 31;
    return u.real;]],
}

-- Truncates to `h`, and leaves what was cut off in `rest`. The rounding mode says when to add 1.
local TO_HALF = [[
  union { T real; U bits; } u = {x};
  int digits = BITS == 32 ? 23 : 52, bias = BITS == 32 ? 127 : 1023;
  int negative = u.bits >> (BITS - 1), field = u.bits << 1 >> (digits + 1);
  U fraction = u.bits & (((U)1 << digits) - 1), whole = fraction | (U)(field != 0) << digits;
  if (field > 2 * bias) return negative << 15 | 0x7c00 | (fraction ? 0x200 : 0);
  int exponent = field - bias + 15, shift = digits - 10 + (exponent < 1 ? 1 - exponent : 0);
  if (shift > digits + 2) shift = digits + 2;
  U middle = (U)1 << (shift - 1), rest = whole & (2 * middle - 1);
  int h = (int)(whole >> shift) + (exponent > 1 ? (exponent - 1) << 10 : 0);
  if (h >= 0x7c00) h = 0x7bff, rest = middle + 1;
  return negative << 15 | (h + (%s));
]]
local ROUNDS_UP = {
  _rte = "rest > middle || (rest == middle && (h & 1))",
  _rtz = "0",
  _rtp = "rest && !negative",
  _rtn = "rest && negative",
}
ROUNDS_UP[""] = ROUNDS_UP._rte

local function load_halves(name, form, half)
  local body = form.width and "V r = {}; EACH r.s[i] = $1(p[at * %d + i]); return r;"
    or "$1(p[at * %d])"
  local entry = { "V vload(ulong at, const H *p)", body:format(form.stride) }
  local named = { V = types.vector(types.float, form.width), H = half }
  local builtin = builtins.instantiate(name, entry, types.float, named)
  builtin.needs = { builtins.instantiate("from_half", FROM_HALF, types.float) }
  return builtin
end

local function store_halves(name, form, half, value)
  local real = (value.component or value).name == "double" and types.double or types.float
  local body = form.width and "EACH p[at * %d + i] = $1(x.s[i]);" or "p[at * %d] = $1(x);"
  local entry = { "void vstore(V x, ulong at, H *p)", body:format(form.stride) }
  local builtin =
    builtins.instantiate(name, entry, real, { V = types.vector(real, form.width), H = half })
  local rounding = { "ushort to_half(T x)", TO_HALF:format(ROUNDS_UP[form.rounding]) }
  builtin.needs = { builtins.instantiate("to_half" .. form.rounding, rounding, real) }
  return builtin
end

-- Takes apart a name such as vstorea_half4_rtz. Gives nil for any other sort of name.
local function read_name(name)
  local verb, rest = name:match("^(vload)(.*)$")
  if not verb then
    verb, rest = name:match("^(vstore)(.*)$")
  end
  local aligned, digits, rounding = (rest or ""):match("^(a?)_half(%d*)(.*)$")
  local form = { stores = verb == "vstore", width = WIDTHS[digits or rest], rounding = rounding }
  if not rounding then
    return form.width and form
  end
  form.stride = aligned == "a" and types.room(form.width or 1) or form.width or 1
  local rounds = rounding == "" or form.stores and ROUNDS_UP[rounding]
  return (form.width or digits == "") and rounds and form or nil
end

local function load_or_store(name, arguments)
  local form = assert(read_name(name))
  local pointer = arguments[form.stores and 3 or 2]
  local target = pointer and pointer.type.target or types.void
  if form.rounding and target.name == "half" then
    local half = tables.merge(target, { const = false, volatile = false })
    return (form.stores and store_halves or load_halves)(name, form, half, arguments[1].type)
  end
  local vector = not form.rounding
    and types.is_arithmetic(target)
    and types.vector(target, form.width)
  return vector
    and builtins.instantiate(name, form.stores and STORE or LOAD, vector.component, { V = vector })
end

-- Each work-item copies its share at once, and waiting for the event is a barrier. $1 and $2 are
-- get_local_id and get_local_size.
local SHARES = [[
  unsigned long first = 0, items = 1;
  for (int d = 2; d >= 0; d--)
    first = first * $2(iris_item, d) + $1(iris_item, d), items *= $2(iris_item, d);
  for (unsigned long i = first; i < count; i += items) %s;
  return event;
]]
local COPY = "ulong copy(E *to, const E *from, ulong count, ulong event)"
local STRIDED_COPY = "ulong copy(E *to, const E *from, ulong count, ulong stride, ulong event)"
local COPIES = {
  copy = { COPY, SHARES:format("to[i] = from[i]"), takes_item = true },
  gather = { STRIDED_COPY, SHARES:format("to[i] = from[i * stride]"), takes_item = true },
  scatter = { STRIDED_COPY, SHARES:format("to[i * stride] = from[i]"), takes_item = true },
}

local function group_copy(name, arguments)
  local target = arguments[1] and arguments[1].type.target
  if not (target and (types.is_arithmetic(target) or target.width or target.stored_as)) then
    return nil
  end
  local sort = not name:find("strided") and "copy"
    or target.space == "local" and "gather"
    or "scatter"
  local element = tables.merge(target, { const = false, volatile = false })
  local builtin = builtins.instantiate(sort, COPIES[sort], types.ulong, { E = element })
  builtin.needs = tables.map({ "get_local_id", "get_local_size" }, function(needed)
    return builtins.instantiate(needed, catalogue.fixed[needed], types.uint)
  end)
  return builtin
end

local function fixed(entry)
  return function(name)
    return builtins.instantiate(name, entry, types.ulong)
  end
end

local BY_NAME = {
  async_work_group_copy = group_copy,
  async_work_group_strided_copy = group_copy,
  wait_group_events = fixed { "void wait(int count, ulong *events)", is_barrier = true },
  prefetch = fixed { "void prefetch(const void *p, ulong count)", ";" },
}

---@param name string
---@return boolean
function transfers.has(name)
  return (BY_NAME[name] or read_name(name)) ~= nil
end

---@param at iris.kernel.Token the name
---@param arguments iris.kernel.Expression[]
---@return iris.kernel.Builtin? builtin nil if the arguments do not fit
function transfers.select(at, arguments)
  return (BY_NAME[at.text] or load_or_store)(at.text, arguments) or nil
end

return transfers

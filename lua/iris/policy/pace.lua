-- Runs in a policy's own Lua state, never in the script's. It compiles a policy so that the code
-- itself looks at its limits, since from Lua 5.4 on a count hook slows every instruction.
--
-- Code can run long only by calling functions, looping or jumping. So a step along a ring of tables
-- goes into every function and loop and before every goto, and the ring's last step is the look.

---@alias iris.policy.Pacer fun(text: string, name: string): function?

---@type fun(on: boolean), fun(): table
local count_instructions, new_ring = ...

local RING = "iris_ring"
local STEP = (" %s = %s.next;"):format(RING, RING)

-- The copies of a text count against the policy's memory.
local MOST_BYTES = 64 * 1024

-- Only by these names can a policy reach code that has no steps, or lose its place on the ring.
local NEEDS_HOOK = {}
for name in ("_ENV _G dofile load loadfile loadstring package require " .. RING):gmatch("%S+") do
  NEEDS_HOOK[name] = true
end

---@return integer? last nil if no long bracket opens at `first`
local function end_of_long_bracket(text, first)
  local level = text:match("^%[(=*)%[", first)
  return level and select(2, text:find("]" .. level .. "]", first, true))
end

local function end_of_comment(text, first)
  return end_of_long_bracket(text, first + 2) or text:find("[\r\n]", first) or #text
end

local function end_of_string(text, first, quote)
  local last = text:find("[\\" .. quote .. "]", first + 1)
  while text:sub(last, last) ~= quote do
    last = text:find("[\\" .. quote .. "]", last + 2)
  end
  return last
end

---@param mark string the character at `first`
---@return integer last of the comment, string, word or sign that starts there
local function end_of_token(text, first, mark)
  if mark == "-" then
    return text:find("^%-%-", first) and end_of_comment(text, first) or first
  elseif mark == "[" then
    return end_of_long_bracket(text, first) or first
  elseif mark == '"' or mark == "'" then
    return end_of_string(text, first, mark)
  end
  return select(2, text:find("^[%w_]+", first)) or first
end

---Iterates over valid source, and passes over most signs.
---@return fun(): string?, integer, integer the token, its first position and its last
local function tokens(text)
  local last = 0
  return function()
    local first, _, mark = text:find("([%w_\"'%[%-)])", last + 1)
    last = first and end_of_token(text, first, mark) or #text
    return first and text:sub(first, last), first or last, last
  end
end

---Every line keeps its number.
---@return string? nil if the policy needs the hook
local function with_steps(text)
  local pieces, copied, in_heading = {}, 0, false
  local function step_after(position)
    pieces[#pieces + 1], copied = text:sub(copied + 1, position) .. STEP, position
  end
  for token, first, last in tokens(text) do
    if NEEDS_HOOK[token] then
      return nil
    elseif token == "goto" then
      step_after(first - 1)
    elseif token == "do" or token == "repeat" or token == ")" and in_heading then
      step_after(last)
    end
    in_heading = token == "function" or in_heading and token ~= ")"
  end
  return table.concat(pieces) .. text:sub(copied + 1)
end

---Turns the hook off if it succeeds. The steps may take a function past one of Lua's own limits.
---@param text string source that is known to compile
---@param name string of the chunk
---@return function? chunk
return function(text, name)
  if _VERSION < "Lua 5.4" or #text > MOST_BYTES then
    return nil
  end
  count_instructions(false) -- so that this work is not charged to the policy
  local paced = with_steps(text)
  local bind = paced
    and load(("local %s = ... return function(...) %s\nend"):format(RING, paced), name)
  count_instructions(not bind)
  return bind and bind(new_ring())
end

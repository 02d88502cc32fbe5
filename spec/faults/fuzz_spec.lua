-- A damaged file is read, or refused in our own words.
--
-- FUZZ_SEED is the first seed, and FUZZ_COUNT the number of cases for a reader of weight 1.
-- FUZZ_READER chooses one by its name. After a failure, a crash or a hang, the files at fault are
-- still in their temporary folder.
local Random = require "spec.property.random"
local files = require "spec.support.files"
local mutate = require "spec.faults.fuzz.mutate"
local names = require "iris.text.names"
local readers = require "spec.faults.fuzz.readers"
local setting = require "spec.support.setting"

local FIRST_SEED, COUNT = setting("FUZZ_SEED", 1), setting("FUZZ_COUNT", 60)

-- stylua: ignore
local SIGNS_OF_A_BUG = {
  "iris/[%w_/]+%.lua:%d+:", "imaging/%a+%.lua:%d+:", "attempt to ", "bad argument",
  "stack overflow", "not enough memory", "no integer representation", "assertion failed",
  "index is nil", "invalid value %(", "invalid order function", "malformed pattern", "table: 0x",
  "crashed or hung",
}

local function is_bug(reader, problem)
  local message = tostring(problem)
  local is_users_own = reader.is_lua and message:find(": line %d+: ")
  for index = 1, is_users_own and 1 or #SIGNS_OF_A_BUG do
    if message:find(SIGNS_OF_A_BUG[index]) then
      return true
    end
  end
  return type(problem) ~= "string"
end

-- Returns one line for each kind of failure.
local function fuzz(reader, count, dir)
  local failures, is_known = {}, {}
  for seed = FIRST_SEED, FIRST_SEED + count - 1 do
    local random = Random.new(seed)
    local bytes = mutate(random, random:pick(reader.samples))
    local path = files.write(("%s/%d%s"):format(dir, seed, reader.extension), bytes)
    local succeeded, problem = pcall(reader.read, path)
    local kind = not succeeded and is_bug(reader, problem) and tostring(problem):sub(-40)
    if kind and not is_known[kind] then
      is_known[kind], failures[#failures + 1] =
        true, path .. ": " .. names.brief(tostring(problem), 400)
    else
      os.remove(path)
    end
  end
  return failures
end

describe("mutations are read or clearly refused:", function()
  for _, reader in ipairs(readers) do
    local count = math.floor(COUNT * (reader.weight or 1))
    if count > 0 and (os.getenv("FUZZ_READER") or reader.name) == reader.name then
      it(reader.name, function()
        local dir = files.temp_dir()
        for _, sample in ipairs(reader.samples) do
          reader.read(files.write(dir .. "/sample" .. reader.extension, sample))
        end
        local failures = fuzz(reader, count, dir)
        assert(not failures[1], table.concat(failures, "\n"))
        files.remove(dir)
      end)
    end
  end
end)

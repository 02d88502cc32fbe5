-- Checks the options of a policy, and has the engine put it in force.
local core = require "iris.core"
local misuse = require "iris.misuse"
local plain = require "iris.policy.plain"

---@class iris.PolicyOptions
---@field params? table plain data for init
---@field time_limit? number seconds of CPU time for one call
---@field memory_limit? number bytes

---@class iris.PolicyFileOptions: iris.PolicyOptions
---@field watch? boolean whether saving the file replaces the policy

---What a policy's own Lua state is made from.
---@class iris.policy.Source
---@field path? string
---@field functions? table<string, iris.policy.Function> in place of `path`
---@field package_path string

---@class iris.policy.Recipe
---@field name string
---@field path? string
---@field watch? boolean
---@field is_library? boolean if so, the rest is absent
---@field confine? string
---@field pace? string
---@field assemble? string
---@field source? string
---@field params? string
---@field time_limit? number
---@field memory_limit? number

---Where policies are put in force: the script's machine, or a simulated one.
---@class iris.policy.Venue
---@field engine table has iris.core's find_policy, block_cycle and load_policy
---@field selections table

local install = {}

local TIME_LIMIT, MEMORY_LIMIT, LEAST_MEMORY = 1, 64 * 2 ^ 20, 2 ^ 20

local LIBRARY_KEYS = { watch = true }
local FUNCTION_KEYS = { params = true, time_limit = true, memory_limit = true }
local FILE_KEYS = { params = true, time_limit = true, memory_limit = true, watch = true }

---@type table<iris.policy.Venue, table<string, iris.policy.Recipe>>
local in_force = setmetatable({}, { __mode = "k" })

---A module's code, found as `require` would but not run.
local function compiled(module)
  for _, search in ipairs(rawget(package, "searchers") or rawget(package, "loaders")) do
    local chunk = search(module)
    if type(chunk) == "function" then
      return string.dump(chunk)
    end
  end
  return misuse.raise("the module %s is missing from this installation", module)
end

---@param options iris.PolicyOptions
local function check_limits(subject, options)
  local seconds, bytes = options.time_limit or TIME_LIMIT, options.memory_limit or MEMORY_LIMIT
  if not (type(seconds) == "number" and seconds > 0) then
    local format = "%s: time_limit must be seconds above 0, not %s"
    misuse.raise(format, subject, misuse.describe(seconds))
  elseif not misuse.is_whole(bytes, LEAST_MEMORY, 2 ^ 53) then
    local format = "%s: memory_limit must be a whole number of bytes, 2^20 or more, not %s"
    misuse.raise(format, subject, misuse.describe(bytes))
  end
  return seconds, bytes
end

---@param options iris.PolicyOptions
---@param source { path?: string, functions?: table, package_path?: string }
---@return table
local function lua_recipe(machine, subject, options, source)
  local seconds, bytes = check_limits(subject, options)
  source.package_path = package.path
  return {
    confine = compiled "iris.policy.confine",
    pace = compiled "iris.policy.pace",
    assemble = compiled "iris.policy.assemble",
    source = core.encode(source),
    params = plain.encode_table(machine, subject, "params", options.params or {}),
    time_limit = seconds,
    memory_limit = bytes,
  }
end

---@param recipe iris.policy.Recipe
---@return string? failure
local function put_in_force(machine, name, recipe)
  recipe.name = name
  local failure = machine.engine.load_policy(recipe)
  if not failure then
    in_force[machine] = in_force[machine] or {}
    in_force[machine][name] = recipe
  end
  return failure
end

---@param path string
---@return boolean
local function is_library(path)
  return (path:find("%.so$") or path:find("%.so%.[%d.]+$")) ~= nil
end

---Whether a setting names a file, and not a policy.
---@return boolean
function install.is_path(setting)
  if type(setting) ~= "string" then
    return false
  end
  return is_library(setting) or (setting:find("%.lua$") or setting:find("/")) ~= nil
end

---@param machine iris.policy.Venue
---@param name string
---@return boolean
function install.is_lua(machine, name)
  local recipe = in_force[machine] and in_force[machine][name]
  return recipe ~= nil and not recipe.is_library
end

---Starts a policy afresh in another place, if the script has loaded or defined it.
---@param from iris.Machine
---@param to iris.policy.Venue
---@param name string
---@return string? failure
function install.again(from, to, name)
  local recipe = in_force[from] and in_force[from][name]
  return recipe and put_in_force(to, name, recipe)
end

---@param machine iris.policy.Venue
---@param subject string for messages
---@param name string
---@param path string
---@param options? iris.PolicyFileOptions
---@return string? failure why the file did not load
function install.file(machine, subject, name, path, options)
  local recipe
  if is_library(path) then
    options = misuse.check_options(subject .. ": a shared library", options, LIBRARY_KEYS)
    recipe = { is_library = true }
  else
    options = misuse.check_options(subject, options, FILE_KEYS)
    recipe = lua_recipe(machine, subject, options, { path = path })
  end
  if options.watch ~= nil and type(options.watch) ~= "boolean" then
    misuse.raise("%s: watch must be true or false, not %s", subject, misuse.describe(options.watch))
  end
  recipe.path, recipe.watch = path, options.watch
  return put_in_force(machine, name, recipe)
end

---@param machine iris.policy.Venue
---@param subject string for messages
---@param name string
---@param functions table<string, iris.policy.Function>
---@param options? iris.PolicyOptions
---@return string? failure
function install.functions(machine, subject, name, functions, options)
  options = misuse.check_options(subject, options, FUNCTION_KEYS)
  local recipe = lua_recipe(machine, subject, options, { functions = functions })
  return put_in_force(machine, name, recipe)
end

return install

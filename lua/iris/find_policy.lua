-- From what a script calls a policy to the engine's policy.
local core = require "iris.core"
local misuse = require "iris.misuse"

---@param subject string what named it, for messages
---@param policy any
---@return lightuserdata
return function(subject, policy)
  if type(policy) ~= "string" then
    misuse.raise("%s: policy must be a name, not %s", subject, misuse.describe(policy))
  end
  return core.find_policy(policy) or misuse.raise('%s: there is no policy "%s"', subject, policy)
end

require "iris.luajit" -- Hunter is entered through here

---Loads a module that comes from another rock, and names that rock if it is missing.
---@param module string
---@param rock string
---@param debian_package? string
return function(module, rock, debian_package)
  local found, result = pcall(require, module)
  if found then
    return result
  elseif tostring(result):find("module '" .. module .. "' not found", 1, true) then
    local advice = "the rock %s is missing for %s: `luarocks install %s`%s"
    local alternative = debian_package and (" or `apt install %s`"):format(debian_package) or ""
    result = advice:format(rock, _VERSION, rock, alternative)
  end
  error(result, 0)
end

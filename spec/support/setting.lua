-- A number from the environment, such as a seed or a count.
return function(name, default)
  return assert(tonumber(os.getenv(name) or default), name .. " must be a number")
end

-- Usage: main.lua rows/FILE.lua...    (`make bench` builds the programs and sets the variables)
--
-- A file of rows returns { rounds =, rows = bench.Row[] }. ONLY lists parts of rows' names, and
-- QUICK runs each program once at a tiny size, which checks it but measures nothing of use.
local machine = require "scripts.bench.harness.machine"
local measure = require "scripts.bench.harness.measure"
local report = require "scripts.bench.harness.report"

local QUICK_SCALE = 0.01

local only, quick = os.getenv("ONLY") or "", (os.getenv("QUICK") or "") ~= ""

local function is_wanted(name)
  for part in only:gmatch("[^, ]+") do
    if name:find(part, 1, true) then
      return true
    end
  end
  return only == ""
end

local function load_groups(paths)
  local groups, names = {}, {}
  for _, path in ipairs(paths) do
    local group, wanted = dofile(path), {}
    for _, row in ipairs(group.rows) do
      names[#names + 1] = row.name
      wanted[#wanted + 1] = is_wanted(row.name) and row or nil
    end
    groups[#groups + 1] = #wanted > 0 and { rounds = group.rounds, rows = wanted } or nil
  end
  if #groups == 0 then
    io.stderr:write(("ONLY=%s matches none of: %s\n"):format(only, table.concat(names, " ")))
    os.exit(2)
  end
  return groups
end

---A missed target is a figure like any other; only a program that fails is a failure.
local function run_group(group)
  local ok, results =
    pcall(measure, group.rows, quick and 1 or group.rounds, quick and QUICK_SCALE or 1)
  if not ok then
    print("FAILED: " .. tostring(results))
    return false
  end
  for _, result in ipairs(results) do
    report.result(result)
  end
  return true
end

local groups, all_ran = load_groups(arg), true
io.stdout:setvbuf("line")
if quick then
  print("QUICK: results are checked, but the figures mean nothing.")
end
report.header(machine)
for _, group in ipairs(groups) do
  all_ran = run_group(group) and all_ran
end
os.exit(all_ran and 0 or 1)

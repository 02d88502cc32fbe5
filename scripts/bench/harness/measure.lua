-- Turns rows into figures: picks each side's best programs, then runs them all in turns.
local program = require "scripts.bench.harness.program"

local TRIAL_SCALE = 0.2
local FINALISTS = 2 -- more than one, because a trial is short and noisy

---@class bench.Row
---@field name string what ONLY matches
---@field work string what the programs are asked for
---@field unit string
---@field ours bench.Program[] on each side, the best program counts
---@field baseline bench.Program[]? ours without some feature; the row is then what that adds
---@field peer bench.Program[]? without a peer the target is on our figure itself
---@field at_most number? the target, where less is better
---@field at_least number? the target, where more is better

---@class bench.Figure
---@field program bench.Program
---@field median number
---@field spread number the middle half of the samples, as a share of the median

---@alias bench.Samples table<bench.Program, table<string, number[]>>

---Which works each program runs. The order is fixed, so every round is the same.
local function new_plan()
  return { programs = {}, works = {} }
end

local function add_to_plan(plan, programs, work)
  for _, entry in ipairs(programs) do
    if not plan.works[entry] then
      plan.works[entry] = {}
      table.insert(plan.programs, entry)
    end
    local works = plan.works[entry]
    if not works[work] then
      works[work], works[#works + 1] = true, work
    end
  end
end

---@return bench.Samples
local function run_plan(plan, rounds, scale)
  local samples = {}
  for _ = 1, rounds do
    for _, entry in ipairs(plan.programs) do
      samples[entry] = samples[entry] or {}
      program.run(entry, plan.works[entry], scale, samples[entry])
    end
  end
  return samples
end

local function quantile(sorted, share)
  local place = 1 + share * (#sorted - 1)
  local below, above = sorted[math.floor(place)], sorted[math.ceil(place)]
  return below + (above - below) * (place % 1)
end

---@param row bench.Row
---@param samples bench.Samples
---@return bench.Figure[] best first
local function rank(row, programs, samples)
  local figures = {}
  for i, entry in ipairs(programs) do
    local values = samples[entry][row.work]
    table.sort(values)
    local median = quantile(values, 0.5)
    local spread = median > 0 and (quantile(values, 0.75) - quantile(values, 0.25)) / median or 0
    figures[i] = { program = entry, median = median, spread = spread }
  end
  local sign = row.at_least and -1 or 1
  table.sort(figures, function(a, b)
    return sign * a.median < sign * b.median
  end)
  return figures
end

---One entry for each side of each row, with the programs that can run here.
local function list_sides(rows, results)
  local sides = {}
  for i, row in ipairs(rows) do
    for _, name in ipairs { "ours", "baseline", "peer" } do
      local present = {}
      for _, entry in ipairs(row[name] or {}) do
        results[i].absent = results[i].absent or entry.absent
        present[#present + 1] = not entry.absent and entry or nil
      end
      sides[#sides + 1] = { row = row, name = name, programs = present, result = results[i] }
    end
  end
  return sides
end

local function keep_finalists(sides, scale)
  local plan, crowded = new_plan(), {}
  for _, side in ipairs(sides) do
    if #side.programs > FINALISTS then
      crowded[#crowded + 1] = side
      add_to_plan(plan, side.programs, side.row.work)
    end
  end
  local samples = run_plan(plan, 1, scale * TRIAL_SCALE)
  for _, side in ipairs(crowded) do
    local figures = rank(side.row, side.programs, samples)
    side.programs = {}
    for i = 1, FINALISTS do
      side.programs[i] = figures[i].program
    end
  end
end

---@class bench.Result
---@field row bench.Row
---@field ours bench.Figure?
---@field baseline bench.Figure?
---@field peer bench.Figure?
---@field absent string? why some program did not run

---@param rows bench.Row[]
---@param rounds integer
---@param scale number of the full size
---@return bench.Result[]
return function(rows, rounds, scale)
  local results = {}
  for i, row in ipairs(rows) do
    results[i] = { row = row }
  end
  local sides, plan = list_sides(rows, results), new_plan()
  keep_finalists(sides, scale)
  for _, side in ipairs(sides) do
    add_to_plan(plan, side.programs, side.row.work)
  end
  local samples = run_plan(plan, rounds, scale)
  for _, side in ipairs(sides) do
    side.result[side.name] = rank(side.row, side.programs, samples)[1]
  end
  return results
end

-- Reports on traces, in three stages:
--   reading    document, fields, trace    a file becomes devices, lanes and slices
--   analysis   graph, summary             those become tasks, a critical path and totals
--   rendering  text, html, dot            each turns a Report into a string
local graph = require "iris.report.graph"
local names = require "iris.report.names"
local summary = require "iris.report.summary"
local trace = require "iris.report.trace"

local report = {}

---@class iris.report.Report
---@field title string
---@field trace iris.report.Trace
---@field graph iris.report.Graph
---@field summary iris.report.Summary

---@param run iris.report.Trace
---@param title string
---@return iris.report.Report
function report.analyse(run, title)
  local tasks = graph.build(run)
  return { title = title, trace = run, graph = tasks, summary = summary.build(run, tasks) }
end

---@param path string
---@return iris.report.Report
function report.load(path)
  local succeeded, result = pcall(function()
    return report.analyse(trace.read(path), path:match("[^/]*$"))
  end)
  if not succeeded then
    error(("cannot read %s: %s"):format(names.printable(path), result), 0)
  end
  return result
end

return report

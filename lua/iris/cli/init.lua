-- The `iris` command. Each subcommand is a module beside this one, named in SUBCOMMANDS.
require "iris.luajit"

local epilog = require "iris.cli.epilog"
local need = require "iris.need"
local progress = require "iris.text.progress"

local cli = {}

local SUBCOMMANDS =
  { "info", "build", "acc", "report", "dagger", "run", "calibrate", "simulate", "draw", "sdr" }

---@class iris.cli.Subcommand
---@field summary string
---@field configure fun(command: table) adds arguments and examples to its argparse command
---@field run fun(args: table) raises on failure

---@return iris.cli.Subcommand
local function subcommand(name)
  return (require("iris.cli." .. name))
end

local function print_version()
  print("iris " .. require("iris").version)
  os.exit(0)
end

local function new_parser()
  local argparse = need("argparse", "argparse", "lua-argparse")
  local parser = argparse("iris", "Tools for lua-iris, the heterogeneous task runtime.")
  parser:command_target("subcommand"):help_max_width(80)
  parser:epilog(epilog({ "iris info", "iris report --help" }, "tutorial.md"))
  parser:flag("--version", "Show the version and exit."):action(print_version)
  for _, name in ipairs(SUBCOMMANDS) do
    local module = subcommand(name)
    module.configure(parser:command(name, module.summary))
  end
  return parser
end

local function run(argv)
  local args = new_parser():parse(argv)
  subcommand(args.subcommand).run(args)
  -- os.exit does not close the Lua state, which is what would shut the runtime down.
  require("iris").finalize()
  local is_written, problem = require("iris.core").flush_output()
  if not is_written then
    error("cannot write the standard output: " .. problem, 0)
  end
end

---@param argv string[]
---@return integer status for os.exit
function cli.main(argv)
  local ok, problem = pcall(run, argv)
  progress.stop()
  if not ok then
    io.stderr:write("iris: ", tostring(problem), "\n")
  end
  return ok and 0 or 1
end

return cli

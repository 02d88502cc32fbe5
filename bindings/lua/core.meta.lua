---@meta iris.core
-- The types of the C module. Its functions trust lua/iris to have checked their tables.

---@alias iris.Mode "r"|"w"|"rw"
---@alias iris.Shape integer|integer[]
---@alias iris.Range integer|integer[]|nil
---@alias iris.Element number|number[] a complex one is {re, im}
---@alias iris.Status "pending"|"running"|"done"|"failed"|"cancelled"

---@class iris.Device
---@field index integer
---@field name string
---@field backend string
---@field kind string
---@field model string
---@field memory integer bytes
---@field zero_copy boolean whether it is an accelerator that works in host memory

---@class iris.Absence
---@field backend string
---@field reason string

---@class iris.Task
---@field wait fun(self: iris.Task)
---@field status fun(self: iris.Task): iris.Status, string?
---@field device fun(self: iris.Task): iris.Device?
---@field cancel fun(self: iris.Task): boolean

---@class iris.Dmem
---@field [integer] iris.Element
---@field shape integer[]
---@field type string? nil for iris.mem
---@field get fun(self: iris.Dmem, ...: integer): iris.Element
---@field set fun(self: iris.Dmem, ...: iris.Element)
---@field totable fun(self: iris.Dmem): iris.Element[]
---@field bytes fun(self: iris.Dmem): string
---@field fill fun(self: iris.Dmem, value: iris.Element): iris.Task
---@field assign fun(self: iris.Dmem, source: iris.Dmem|iris.Element[]|string): iris.Task
---@field flush fun(self: iris.Dmem): iris.Task
---@field view fun(self: iris.Dmem, ...: integer[]): iris.Dmem
---@field free fun(self: iris.Dmem)
---@field acquire fun(self: iris.Dmem, mode: iris.Mode): lightuserdata
---@field release fun(self: iris.Dmem)
---@field save fun(self: iris.Dmem, path: string)
---@operator len: integer

---@class iris.Kernel
---@field with fun(self: iris.Kernel, options: iris.KernelOptions): iris.Kernel
---@field versions fun(self: iris.Kernel): table<string, table>
---@field prepare fun(self: iris.Kernel): iris.Kernel
---@overload fun(range: iris.Range, ...: any): iris.Task

---@class iris.Mark
---@class iris.Scratch
---@class iris.core.Program
---@class iris.core.Placement
---@class iris.core.Command

---@class iris.core
---@field version string
---@field dmem_methods table<string, function>
---@field kernel_methods table<string, function>
---
---@field where fun(): string "file:line: " of the script's innermost call
---@field set_library fun(prefix: string?) sources that start so are not the script
---@field describe fun(value: any): string
---@field kind fun(value: any): string? such as "iris.task"
---
---@field start fun(config: iris.Config)
---@field stop fun()
---@field backends fun(): string[] those of this build
---@field devices fun(): iris.Device[], table<string, boolean> and which back ends take OpenCL C
---@field absent fun(): iris.Absence[]
---@field stats fun(): table<string, integer>
---@field now fun(): number
---@field synchronize fun()
---@field poll fun(): integer
---
---@field find_policy fun(name: string): lightuserdata?
---@field block_cycle fun(rows: integer, columns: integer): lightuserdata
---@field set_default_policy fun(policy: lightuserdata)
---@field load_policy fun(recipe: iris.policy.Recipe): string? why it failed
---@field policy_state fun(name: string): any, boolean whether it is a Lua policy
---@field encode fun(plain_data: any): string
---
---@field dmem fun(type: string, shape: iris.Shape, init: any): iris.Dmem
---@field mem fun(bytes: integer): iris.Dmem
---@field wrap fun(at: any, type: string, shape: iris.Shape, keep: any, bytes?: integer): iris.Dmem
---@field r fun(x: iris.Dmem): iris.Mark
---@field w fun(x: iris.Dmem): iris.Mark
---@field rw fun(x: iris.Dmem): iris.Mark
---@field commute fun(x: iris.Dmem): iris.Mark
---@field reduce fun(x: iris.Dmem, combine: iris.core.Program, identity: any): iris.Mark
---@field set_tile fun(view: iris.Dmem, indices: integer[])
---@field overlap fun(a: iris.Dmem, b: iris.Dmem): boolean, boolean whether they start alike
---@field extents fun(x: iris.Dmem): integer, integer rows and columns; a vector is one column
---@field scratch fun(bytes: integer): iris.Scratch
---
---@field program fun(description: iris.kernel.Description, versions: table[]): iris.core.Program
---@field placement fun(options: iris.Placing, policy: any, notes?: string): iris.core.Placement
---@field kernel fun(settings: iris.KernelSettings): iris.Kernel
---@field kernel_settings fun(kernel: iris.Kernel): iris.KernelSettings
---@field launch_command fun(kernel: iris.Kernel, ...: any): iris.core.Command
---@field h2d_command fun(mem: iris.Dmem, host: iris.Dmem): iris.core.Command
---@field d2h_command fun(mem: iris.Dmem, host: iris.Dmem): iris.core.Command
---@field flush_command fun(x: iris.Dmem): iris.core.Command
---@field submit fun(commands: iris.core.Command[], placement: iris.core.Placement): iris.Task
---@field host fun(fn: function, ...: any): iris.Task
local core = {}

---Needs no runtime. Returns the code and its symbol, or nil and why not.
---@param name string
---@param version iris.kernel.Version with its `backend`
---@param target string
---@param compiler? string for the host
---@return string? code
---@return string symbol_or_failure
function core.compile(name, version, target, compiler) end

return core

-- Our translations, through the vendors' real compilers.
local shell = require "spec.support.shell"
local toolchains = require "spec.toolchains.support"

for name, compiler in pairs(toolchains.compilers) do
  describe(name, function()
    local function compiled(set)
      local argv = { shell.interpreter, "spec/toolchains/shipped.lua", compiler.target, set }
      return tonumber(shell.output(argv, { env = compiler.env }))
    end

    it("compiles the kernels of the language's specs for " .. compiler.target, function()
      assert.is_true(compiled "language" >= 24)
    end)

    -- hiprtc is slow, so one version does this.
    if name ~= "hiprtc of ROCm 5" then
      it("compiles every kernel that ships for " .. compiler.target, function()
        assert.is_true(compiled "shipped" >= 50)
      end)
    end
  end)
end

-- The `busted` command is tied to one interpreter; this runs it under any.
require "busted.runner" { standalone = false }

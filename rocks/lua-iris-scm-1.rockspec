rockspec_format = "3.0"
package = "lua-iris"
version = "scm-1"

-- `luarocks make` reads the checkout. `make rocks` writes a copy of this file with a full address.
source = { url = "git+file://." }

description = {
  summary = "A heterogeneous task runtime: one script, run on CPUs and GPUs",
  detailed = [[
    You write a sequential script of kernel calls. The runtime finds the dependencies, picks
    devices, compiles the kernels and moves the data. Vendor libraries are opened at run time, so
    building it needs only a C compiler, GNU make and libffi.
  ]],
  license = "MIT",
}

supported_platforms = { "linux" }
dependencies = { "lua >= 5.1, < 5.6" }
external_dependencies = { FFI = { library = "ffi" } }

build = {
  type = "make",
  build_target = "module",
  install_target = "install-runtime",
  variables = {
    BUILD = "build/rock",
    CFLAGS = "$(CFLAGS)",
    LUA = "$(LUA)",
    LUA_CFLAGS = "-I$(LUA_INCDIR)",
    FFI_CFLAGS = "-I$(FFI_INCDIR)",
    FFI_LIBS = "-L$(FFI_LIBDIR) -lffi",
    INSTALL_LMOD = "$(LUADIR)",
    INSTALL_CMOD = "$(LIBDIR)",
  },
  copy_directories = { "docs" },
}

# Formatters and linters cover tests too; the type checker reads the source alone.

code_folders := src bindings lua scripts spec
c_files := $(call find,$(code_folders),*.[ch])
peer_files := $(call find,scripts/bench,*.cu) $(call find,scripts/bench,*.cpp)
lua_files := $(call find,$(code_folders),*.lua) $(wildcard bin/* mk/*.lua)
web_files := $(foreach suffix,js css html,$(call find,$(code_folders),*.$(suffix)))
shell_files = $(shell grep -rlE '^.!.*[ /](ba)?sh$$' .ci mk scripts spec)

# Kernels that tests feed to the product are its input, and compile only there. HIP's mapping to
# CUDA needs that toolkit.
tidy_files := $(shell printf '%s\n' $(c_files) | grep -v -e /fixtures/ -e ^spec/acc/translate/ -e /acc/programs/ -e /nvidia/mapped.c)
tidy_targets := $(addprefix tidy/,$(filter %.c,$(tidy_files)))

# The analyser's budget of paths for each function. Its default, 225,000, would take CI too long.
analyser_budget = -Xclang -analyzer-config -Xclang max-nodes=$(if $(filter spec/%,$*),10000,35000)

.PHONY: lint lint-c lint-lua lint-web lint-shell typecheck format $(tidy_targets)

# The type checker is slow and takes one core, so it starts first.
lint: typecheck lint-lua lint-c lint-web lint-shell

lint-c: $(tidy_targets)
	@clang-format --dry-run -Werror $(c_files) $(peer_files)

$(tidy_targets): tidy/%:
	@clang-tidy --quiet $* -- $(c_language) $(c_warnings) $(LUA_CFLAGS) -fno-caret-diagnostics \
	  $(analyser_budget) $(tidy_flags)

lint-lua:
	@luacheck --quiet $(lua_files) $(wildcard rocks/*.rockspec)
	@stylua --check $(lua_files)

lint-web:
	@biome check --error-on-warnings $(web_files)

lint-shell:
	@shellcheck -x $(shell_files)

# With a relative metapath it finds no standard library.
typecheck:
	@lua-language-server --check=. --checklevel=Warning \
	  --logpath=$(call quote,$(build_path)/luals/log) --metapath=$(call quote,$(build_path)/luals/meta)

format:
	clang-format -i $(c_files) $(peer_files)
	stylua $(lua_files)
	biome check --write --linter-enabled=false $(web_files)

# The engine as a C library, and as a Lua module that holds its own copy of it.

FFI_CFLAGS ?=
FFI_LIBS ?= -lffi
# A task's path through the engine crosses many files.
LTO ?= -flto=auto

c_language := -std=c11 -D_GNU_SOURCE -Isrc -Isrc/include $(FFI_CFLAGS) $(CPPFLAGS)
c_warnings := -Wall -Wextra
c_code := -pthread -fPIC -fvisibility=hidden -fno-semantic-interposition $(LTO)
compile := $(CC) $(c_language) $(c_warnings) $(c_code) $(CFLAGS)
link := $(CC) $(c_code) $(CFLAGS) $(LDFLAGS)
engine_libs := $(FFI_LIBS) -ldl -lm
# OpenMP's threads outlive lua_close, so the code that they return to must stay mapped.
shared := -shared -Wl,-z,nodelete -Wl,-Bsymbolic-functions

lua_build := $(BUILD)/lua$(LUA_VERSION)
library := $(BUILD)/libirt.so
module := $(lua_build)/iris/core.so
engine_objects := $(patsubst %.c,$(BUILD)/obj/%.o,$(call find,src,*.c))
binding_objects := $(patsubst %.c,$(lua_build)/obj/%.o,$(call find,bindings/lua,*.c))

.PHONY: build module clean FORCE

build: $(library) $(module)
module: $(module)

$(library): $(engine_objects)
	$(link) $(shared) -Wl,-soname,$(@F) -o $@ $^ $(engine_libs)

$(module): $(binding_objects) $(engine_objects)
	@mkdir -p $(@D)
	$(link) $(shared) -o $@ $^ $(engine_libs)

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(compile) -MMD -MP -c -o $@ $<

$(lua_build)/obj/%.o: %.c $(BUILD)/flags $(lua_build)/flags
	@mkdir -p $(@D)
	$(compile) $(LUA_CFLAGS) -MMD -MP -c -o $@ $<

# Writes $1 to the target only when it differs, so that new flags rebuild what they touch.
remember = mkdir -p $(@D) && { echo $(call quote,$1) | cmp -s - $@ || echo $(call quote,$1) >$@; }

$(BUILD)/flags: FORCE
	@$(call remember,$(compile) $(LDFLAGS) $(engine_libs))

$(lua_build)/flags: FORCE
	@$(need_lua)$(call remember,$(LUA_CFLAGS))

clean:
	rm -rf $(BUILD)

-include $(call find,$(BUILD)/obj $(lua_build)/obj,*.d)

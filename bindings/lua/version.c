#include "version.h"

#include "element.h"
#include "object.h"

#include "backend/foreign/step.h"

#include <stdio.h>
#include <string.h>

static irt_form read_form(lua_State *L) {
  const char *form = string_field(L, -1, "form");
  if (strcmp(form, "translated") == 0) return IRT_FORM_TRANSLATED;
  if (strcmp(form, "binary") == 0) return IRT_FORM_BINARY;
  if (strcmp(form, "calls") == 0) return IRT_FORM_CALLS;
  return strcmp(form, "library") == 0 ? IRT_FORM_LIBRARY : IRT_FORM_SOURCE;
}

/* Puts the array beneath the table, to keep it alive. */
static void read_options(lua_State *L, irt_kernel_version *version) {
  lua_getfield(L, -1, "options");
  size_t count = raw_length(L, -1);
  const char **options = push_bare_userdata(L, count * sizeof *options);
  lua_insert(L, -3);
  for (size_t i = 0; i < count; i++) {
    push_item(L, -1, i + 1);
    options[i] = lua_tostring(L, -1);
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
  version->options = options;
  version->option_count = count;
}

static foreign_operation read_operation(lua_State *L) {
#define NAME(operation) #operation,
  static const char *const names[] = {FOREIGN_OPERATIONS(NAME) NULL};
#undef NAME
  lua_getfield(L, -1, "operation");
  foreign_operation operation = luaL_checkoption(L, -1, NULL, names);
  lua_pop(L, 1);
  return operation;
}

static foreign_step read_step(lua_State *L) {
  foreign_step step = {.operation = read_operation(L),
                       .number = number_field(L, -1, "number", 0),
                       .a = (uint16_t)number_field(L, -1, "a", 0),
                       .b = (uint16_t)number_field(L, -1, "b", 0)};
  const char *type = string_field(L, -1, "type"), *symbol = string_field(L, -1, "symbol");
  const struct element_type *element = type ? find_element_type(type) : NULL;
  step.kind = element ? element->kind : IRT_PARAM_BUFFER;
  if (type) step.size = element ? (uint32_t)element->size : sizeof(void *);
  if (symbol) snprintf(step.symbol, sizeof step.symbol, "%s", symbol);
  return step;
}

/* Like read_options. */
static void read_steps(lua_State *L, irt_kernel_version *version) {
  lua_getfield(L, -1, "steps");
  size_t count = raw_length(L, -1);
  foreign_step *steps = push_bare_userdata(L, count * sizeof *steps);
  lua_insert(L, -3);
  for (size_t i = 0; i < count; i++) {
    push_item(L, -1, i + 1);
    steps[i] = read_step(L);
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
  version->code = (const char *)steps;
  version->code_size = count * sizeof *steps;
}

/* Like read_options. */
static void read_prebuilt(lua_State *L, irt_kernel_version *version) {
  lua_getfield(L, -1, "prebuilt");
  size_t count = lua_isnil(L, -1) ? 0 : raw_length(L, -1);
  irt_prebuilt *list = push_bare_userdata(L, count * sizeof *list);
  lua_insert(L, -3);
  for (size_t i = 0; i < count; i++) {
    push_item(L, -1, i + 1);
    list[i].target = string_field(L, -1, "target");
    list[i].symbol = string_field(L, -1, "symbol");
    lua_getfield(L, -1, "code");
    list[i].code = lua_tolstring(L, -1, &list[i].size);
    lua_pop(L, 2);
  }
  lua_pop(L, 1);
  version->prebuilt = list;
  version->prebuilt_count = count;
}

irt_kernel_version read_version(lua_State *L) {
  irt_kernel_version version = {.backend = string_field(L, -1, "backend"),
                                .form = read_form(L),
                                .entry = string_field(L, -1, "entry"),
                                .path = string_field(L, -1, "path"),
                                .takes_range = boolean_field(L, -1, "takes_range")};
  lua_getfield(L, -1, "code");
  version.code = lua_tolstring(L, -1, &version.code_size);
  lua_pop(L, 1);
  read_options(L, &version);
  read_prebuilt(L, &version);
  if (version.form == IRT_FORM_CALLS) read_steps(L, &version);
  return version;
}

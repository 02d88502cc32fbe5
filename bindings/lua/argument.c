#include "argument.h"

#include "mark.h"
#include "raise.h"

static const char *subject(lua_State *L, const struct program *program, const struct param *param) {
  return lua_pushfstring(L, "kernel %s: argument %s", program->name, param->name);
}

void check_buffer(lua_State *L, const struct session *session, const struct program *program,
                  const struct param *param, const struct dmem *dmem) {
  if (is_usable(session, dmem)) return;
  bool was_freed = is_live(session, &dmem->object) || !dmem->object.epoch;
  raise_error(L, "%s %s", subject(L, program, param),
              was_freed ? "was freed" : "was made before iris.finalize");
}

static irt_arg read_buffer(lua_State *L, int index, const struct session *session,
                           const struct program *program, const struct param *param,
                           struct argument *argument) {
  irt_arg arg = {.mode = param->mode};
  const struct dmem *dmem = to_marked_dmem(L, index, &arg);
  if (!dmem)
    raise_error(L, "%s must be a DMEM, not %s", subject(L, program, param),
                describe_value(L, index));
  const struct element_type *type = dmem->layout.type;
  if (type != param->type && type && param->type)
    raise_error(L, "%s must be a DMEM of %s, not of %s", subject(L, program, param),
                param->type->name, type->name);
  check_buffer(L, session, program, param, dmem);
  argument->dmem = dmem;
  return arg;
}

static irt_arg read_scratch(lua_State *L, int index, const struct program *program,
                            const struct param *param) {
  const struct scratch *scratch = to_object(L, index, &scratch_kind);
  if (!scratch)
    raise_error(L, "%s is __local and must be iris.scratch(bytes), not %s",
                subject(L, program, param), describe_value(L, index));
  return (irt_arg){.size = scratch->bytes};
}

static irt_arg read_struct(lua_State *L, int index, const struct program *program,
                           const struct param *param, char *bytes) {
  struct trail kernel = {.name = program->name};
  pack_value(L, index, param->layout, &(struct trail){&kernel, param->name, 0}, bytes);
  return (irt_arg){.value = bytes, .size = param->layout->size};
}

irt_arg read_argument(lua_State *L, int index, const struct session *session,
                      const struct program *program, const struct param *param,
                      struct argument *argument, char *structs) {
  argument->dmem = NULL;
  if (param->kind == IRT_PARAM_BUFFER)
    return read_buffer(L, index, session, program, param, argument);
  if (param->kind == IRT_PARAM_SCRATCH) return read_scratch(L, index, program, param);
  if (param->kind == IRT_PARAM_STRUCT)
    return read_struct(L, index, program, param, structs + param->place);
  if (!to_element(L, index, param->type, &argument->value))
    raise_bad_element(L, index, param->type, subject(L, program, param));
  return (irt_arg){.value = &argument->value, .size = param->type->size};
}

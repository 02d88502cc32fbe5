/* The code of IRT_FORM_CALLS: an array of steps, which lua/iris/kernel/calls.lua compiles from
 * text and has checked. A step gives one value, of its own type, and `a` and `b` count from 0.
 *
 * The steps that open a library come first, and their values last as long as a stream. Then come
 * FOREIGN_CLOSING with the steps that close it, and FOREIGN_RUNNING with those of each launch. */
#ifndef IRT_FOREIGN_STEP_H
#define IRT_FOREIGN_STEP_H

#include <iris/runtime.h>

#define FOREIGN_OPERATIONS(X)                                                                      \
  X(CLOSING)   /* with an `a` of 1, the streams of a device share one opening */                   \
  X(RUNNING)   /* gives nothing */                                                                 \
  X(CONSTANT)  /* `number`. A variable is a constant whose address is taken */                     \
  X(PARAMETER) /* the kernel's argument `a` */                                                     \
  X(ROWS)      /* of that argument */                                                              \
  X(COLUMNS)   /* likewise */                                                                      \
  X(PITCH)     /* likewise, and so it need not be dense */                                         \
  X(STREAM)    /* the driver's own handle */                                                       \
  X(DEVICE)    /* the driver's number for it */                                                    \
  X(RANGE)     /* the address of the offsets, or with an `a` of 1 of the sizes */                  \
  X(CONVERT)   /* the value of step `a`, as are all the operands below */                          \
  X(ADDRESS)   /* of `a` */                                                                        \
  X(LOAD)      /* from `a`, in host memory */                                                      \
  X(STORE)     /* `b` there */                                                                     \
  X(ADD)       /* `a` and `b`; these six are of 64-bit integers */                                 \
  X(SUBTRACT)                                                                                      \
  X(MULTIPLY)                                                                                      \
  X(DIVIDE)                                                                                        \
  X(MIN)                                                                                           \
  X(MAX)                                                                                           \
  X(WORKSPACE) /* number `b` of the stream's, with at least `a` bytes */                           \
  X(FINISH)    /* waits for the device */                                                          \
  X(ARGUMENT)  /* `a`, for the call that follows */                                                \
  X(CALL)      /* of `symbol`, with the `b` steps before it; a size of 0 is void */                \
  X(CHECK)     /* fails unless the call `a` gave 0. `symbol`, if any, puts that into words */

#define FOREIGN_ENUMERATOR(name) FOREIGN_##name,
typedef enum foreign_operation { FOREIGN_OPERATIONS(FOREIGN_ENUMERATOR) } foreign_operation;
#undef FOREIGN_ENUMERATOR

/* lua/iris/kernel/steps.lua keeps to these. */
enum { FOREIGN_MAX_STEPS = 512, FOREIGN_WORKSPACES = 8, FOREIGN_SYMBOL_SIZE = 128 };

/* It has no padding, since steps are compared as bytes. */
typedef struct foreign_step {
  double number;
  foreign_operation operation;
  irt_param_kind kind; /* IRT_PARAM_BUFFER is any pointer */
  uint32_t size;
  uint16_t a, b;
  char symbol[FOREIGN_SYMBOL_SIZE];
} foreign_step;

#endif

/* Turns source into code that the driver loads, with NVRTC or hiprtc and through the cache. */
#ifndef IRT_SIMT_COMPILER_H
#define IRT_SIMT_COMPILER_H

#include "backend/simt/simt.h"
#include "base/file.h"

enum { SIMT_OWN_OPTIONS = 5 };

typedef struct simt_compiler_calls {
  const char *(*error_text)(simt_result error);
  simt_result (*create)(native_source *program, const char *source, const char *name,
                        int header_count, const char *const *headers,
                        const char *const *header_names);
  simt_result (*destroy)(native_source *program);
  simt_result (*add_name)(native_source program, const char *expression);
  simt_result (*compile)(native_source program, int option_count, const char *const *options);
  simt_result (*symbol_of)(native_source program, const char *expression, const char **symbol);
  simt_result (*log_size)(native_source program, size_t *size);
  simt_result (*log)(native_source program, char *log);
  simt_result (*code_size)(native_source program, size_t *size);
  simt_result (*code)(native_source program, char *code);
} simt_compiler_calls;

typedef struct simt_words {
  const char *const *items;
  size_t count;
} simt_words;

struct simt_compiler {
  const char *title;       /* "NVRTC" */
  const char *source_name; /* "kernel.cu" */
  simt_compiler_calls calls;
  file_path path;
  simt_words header_names, header_texts; /* supplied from memory */
  simt_words variables;                  /* of the environment, that change what it makes */
  file_path options[SIMT_OWN_OPTIONS];
  size_t option_count;
  bool can_await; /* the target lets a kernel wait for the one before it */
};

/* What both compilers lack of these headers. They have the functions. */
#define SIMT_MATH_H                                                                                \
  "#pragma once\n"                                                                                 \
  "#define INFINITY __int_as_float(0x7f800000)\n"                                                  \
  "#define NAN __int_as_float(0x7fffffff)\n"                                                       \
  "#define M_E 2.71828182845904523536\n"                                                           \
  "#define M_PI 3.14159265358979323846\n"
#define SIMT_STDINT_H                                                                              \
  "typedef signed char int8_t; typedef unsigned char uint8_t;\n"                                   \
  "typedef short int16_t; typedef unsigned short uint16_t;\n"                                      \
  "typedef int int32_t; typedef unsigned uint32_t;\n"                                              \
  "typedef long long int64_t, intptr_t;\n"                                                         \
  "typedef unsigned long long uint64_t, uintptr_t;\n"

/* For lists of headers, as X(name, text). */
#define SIMT_HEADER_NAME(name, text) (name),
#define SIMT_HEADER_TEXT(name, text) (text),
#define SIMT_WORDS(array) ((simt_words){(array), COUNT_OF(array)})

typedef struct simt_image {
  blob code;          /* a binary or PTX, a NUL, and perhaps the symbol */
  const char *symbol; /* the kernel's */
} simt_image;

/* Fills the empty `image`. The caller frees its code whatever the outcome. */
irt_status simt_compile(const simt_target *target, const irt_kernel_desc *kernel,
                        const irt_kernel_version *version, simt_image *image);

/* Whether the code with this symbol was compiled to wait for the kernel before it. */
bool simt_awaits_predecessor(const irt_kernel_version *version, const char *symbol);

#endif

/* Compiles CUDA or HIP text for the simulated machine, with g++. Any thread may call it. */
#ifndef GPU_COMPILER_H
#define GPU_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Owns its items, and has a NULL after the last once it has any. */
typedef struct gpu_strings {
  char **items;
  size_t count;
} gpu_strings;

void gpu_strings_add(gpu_strings *list, const char *text);
void gpu_strings_clear(gpu_strings *list);

typedef struct gpu_program {
  char *name, *source;
  gpu_strings header_names, header_texts;
  gpu_strings flags;       /* for the preprocessor */
  gpu_strings expressions; /* that name kernels with C++ linkage */

  char *log, *image;
  gpu_strings symbols; /* one for each expression */
} gpu_program;

/* Sets the log, and on success the image and the symbols. */
bool gpu_compile(gpu_program *program);
void gpu_program_clear(gpu_program *program);

/* Turns preprocessed text into plain C++, and adds its extern "C" kernels to `kernels`. */
void gpu_rewrite(const char *text, FILE *output, gpu_strings *kernels);

#endif

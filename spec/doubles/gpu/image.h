/* Compiled code: a shared library, spelled as text so that it can stand for assembly too. */
#ifndef GPU_IMAGE_H
#define GPU_IMAGE_H

#include <stdio.h>

char *gpu_image_encode(FILE *library);

/* A handle for dlsym, with globals of its own. NULL if `image` is anything else. */
void *gpu_image_open(const char *image);

#endif

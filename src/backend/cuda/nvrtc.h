/* Finds the NVRTC that suits a driver and a card. */
#ifndef IRT_CUDA_NVRTC_H
#define IRT_CUDA_NVRTC_H

#include "backend/cuda/functions.h"
#include "backend/cuda/types.h"
#include "base/file.h"
#include "base/library.h"

typedef struct nvrtc_api {
  NVRTC_FUNCTIONS(LIBRARY_MEMBER)
} nvrtc_api;

typedef struct nvrtc {
  nvrtc_api api;
  uint32_t arch; /* the newest that it knows and the card can run */
  file_path path;
  file_path include; /* its toolkit's headers; empty if there are none */
} nvrtc;

/* The library stays loaded, so only the first call in a process is slow. */
irt_status nvrtc_find(int driver_version, uint32_t card_arch, nvrtc *found);

#endif

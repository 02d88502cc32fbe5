/* The parts of hip_runtime_api.h, hiprtc.h and amd_comgr.h that are used, so that the build needs
 * no ROCm. */
#ifndef IRT_HIP_TYPES_H
#define IRT_HIP_TYPES_H

#include "backend/hip/constants.h"
#include "backend/simt/types.h"

#include <stdint.h>

#define HIP_ENUMERATOR(name, value) name = (value),
enum { HIP_CONSTANTS(HIP_ENUMERATOR) };
enum { HIPRTC_CONSTANTS(HIP_ENUMERATOR) COMGR_CONSTANTS(HIP_ENUMERATOR) };
#undef HIP_ENUMERATOR

typedef simt_result hipError_t;
typedef unsigned hipDeviceAttribute_t, hipFunction_attribute, hipMemcpyKind;
typedef int hipDevice_t;
typedef void *hipDeviceptr_t;
typedef native_module hipModule_t;
typedef native_function hipFunction_t;
typedef native_stream hipStream_t;
typedef native_event hipEvent_t;
typedef native_uuid hipUUID;

/* ROCm 6 moved most members, so this is only room for any version's struct. */
typedef struct {
  _Alignas(8) char bytes[HIP_PROPERTIES_ROOM];
} hipDeviceProp_t;

typedef struct {
  size_t x, y, z;
} hipPos;

typedef struct {
  void *ptr;
  size_t pitch, xsize, ysize;
} hipPitchedPtr;

typedef struct {
  size_t width, height, depth;
} hipExtent;

typedef struct {
  void *srcArray;
  hipPos srcPos;
  hipPitchedPtr srcPtr;
  void *dstArray;
  hipPos dstPos;
  hipPitchedPtr dstPtr;
  hipExtent extent;
  hipMemcpyKind kind;
} hipMemcpy3DParms;

typedef simt_result hiprtcResult;
typedef native_source hiprtcProgram;
typedef const char *const *hiprtc_strings; /* older headers lack the second const */

typedef unsigned amd_comgr_status_t;
typedef struct {
  uint64_t handle;
} amd_comgr_metadata_node_t;

#endif

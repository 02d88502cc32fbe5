/* Kernels for the DSP of dsp.c.
 *
 *   cc -shared -fPIC scripts/plugins/dsp_kernels.c -o dsp_kernels.so
 */
#include <stddef.h>

/* void gain(float *samples, float factor) */
void gain(void *const *args, size_t first, size_t count) {
  float *samples = args[0], factor = *(const float *)args[1];
  for (size_t i = first; i < first + count; i++) samples[i] *= factor;
}

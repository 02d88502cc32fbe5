/* The saxpy that the peers run; ours/bandwidth.lua has the same. Every value is a whole number
 * that a float holds exactly, so results are compared for equality. */
#ifndef SAXPY_H
#define SAXPY_H

enum { SAXPY_SAMPLES = 5, SAXPY_CALLS = 10 /* in a sample */ };

#define SAXPY_A 2.0f
#define SAXPY_X(i) ((float)((i) % 1021))
#define SAXPY_Y(i) ((float)((i) % 509 + 1))
#define SAXPY_Z(i) (SAXPY_A * SAXPY_X(i) + SAXPY_Y(i))
#define SAXPY_SAMPLE_BYTES(n) (3 * sizeof(float) * (n)*SAXPY_CALLS)

#endif

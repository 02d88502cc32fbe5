/* What every benchmark program in C or CUDA shares. A program is given names of works, and prints
 * a line "work value" for each sample. A wrong result ends it with a failure. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct bench_work {
  const char *name;
  void (*measure)(void);
} bench_work;

static inline double bench_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* `size`, shrunk by BENCH_SCALE for trial runs. */
static inline size_t bench_scaled(size_t size) {
  const char *scale = getenv("BENCH_SCALE");
  size_t scaled = scale ? (size_t)((double)size * strtod(scale, NULL)) : size;
  return scaled > 0 ? scaled : 1;
}

static inline void bench_require(bool holds, const char *failure) {
  if (holds) return;
  fprintf(stderr, "%s\n", failure);
  exit(EXIT_FAILURE);
}

/* Microseconds a task since `start`. */
static inline void bench_sample_tasks(const char *work, double start, size_t tasks) {
  printf("%s %g\n", work, (bench_now() - start) * 1e6 / (double)tasks);
}

/* Gigabytes a second since `start`. */
static inline void bench_sample_bytes(const char *work, double start, size_t bytes) {
  printf("%s %g\n", work, (double)bytes / (bench_now() - start) / 1e9);
}

/* Both lists end with NULL. */
static inline void bench_run(const bench_work *works, char **names) {
  for (; *names; names++) {
    const bench_work *work = works;
    while (work->name && strcmp(work->name, *names) != 0) work++;
    bench_require(work->name != NULL, "unknown work");
    work->measure();
  }
}

#endif

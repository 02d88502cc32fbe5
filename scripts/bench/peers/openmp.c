/* The task patterns on OpenMP's `depend`. It is built with libgomp and with libomp. */
#include "../patterns.h"

static padded_cell cells[CELLS];

void runtime_run(void (*program)(void)) {
#pragma omp parallel
#pragma omp single
  program();
}

void runtime_set(int cell, uint32_t value) { cells[cell].value = value; }
uint32_t runtime_get(int cell) { return cells[cell].value; }

void runtime_submit_increment(int cell) {
#pragma omp task depend(inout : cells[cell])
  increment(&cells[cell].value);
}

void runtime_submit_blend(int out, int left, int middle, int right) {
#pragma omp task depend(out : cells[out]) depend(in : cells[left], cells[middle], cells[right])
  blend(&cells[out].value, &cells[left].value, &cells[middle].value, &cells[right].value);
}

void runtime_wait_for_all(void) {
#pragma omp taskwait
}

void runtime_increment_and_wait(int cell) {
  runtime_submit_increment(cell);
  runtime_wait_for_all();
}

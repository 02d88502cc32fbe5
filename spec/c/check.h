/* The C tests' harness: RUN each test function, then return check_summary(). The output is TAP. */
#ifndef SPEC_CHECK_H
#define SPEC_CHECK_H

#include <iris/runtime.h>

#include <stdio.h>

static int tests_run, tests_failed;
static _Atomic bool test_failed;

static inline bool check_that(bool holds, const char *what, const char *file, int line) {
  if (holds) return true;
  printf("# %s:%d: %s does not hold (last error: %s)\n", file, line, what, irt_last_error());
  test_failed = true;
  return false;
}

static inline void check_run(void (*test)(void), const char *name) {
  test_failed = false;
  test();
  tests_failed += test_failed;
  printf("%s %d - %s\n", test_failed ? "not ok" : "ok", ++tests_run, name);
  fflush(stdout);
}

static inline int check_summary(void) {
  printf("1..%d\n", tests_run);
  return tests_failed != 0;
}

#define CHECK(condition) check_that((condition), #condition, __FILE__, __LINE__)
#define CHECK_OK(call) check_that((call) == IRT_OK, #call " == IRT_OK", __FILE__, __LINE__)
#define RUN(test) check_run(test, #test)

#endif

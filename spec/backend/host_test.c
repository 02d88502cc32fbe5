/* Drives the OpenMP back end's table. */
#include "backend/backends.h"
#include "support.h"

#include <complex.h>
#include <signal.h>

#define BUFFER                                                                                     \
  { .name = "buffer", .kind = IRT_PARAM_BUFFER }
#define SCALAR(sort, type)                                                                         \
  { .name = "scalar", .kind = IRT_PARAM_##sort, .size = sizeof(type) }
#define VALUE(type, value)                                                                         \
  { &(type){value}, 0, sizeof(type) }

static const irt_backend *const backend = &openmp_backend;
static const irt_range range = {.dims = 2, .size = {5, 6, 1}, .offset = {7, 8, 0}};
static const irt_range no_range = {.size = {1, 1, 1}};
static const irt_param one_buffer[] = {BUFFER};

static file_path root, cache, temporary;
static void *host;
static irt_program_traits traits;

/* Builds, runs once on three threads, and discards. */
static irt_status call(irt_kernel_version version, const irt_param *params, size_t count,
                       const irt_launch_arg *args) {
  irt_kernel_desc kernel = {"k", params, count, &version, 1, false};
  if (!version.entry) version.entry = kernel.name;
  if (version.code) version.code_size = strlen(version.code);
  void *program = NULL;
  TRY(backend->build(host, &kernel, &version, &program, &traits));
  irt_launch launch = {
      .range = version.takes_range ? &range : &no_range, .args = args, .threads = 3};
  irt_status status = backend->run(program, &launch);
  backend->discard(host, program);
  return status;
}

static irt_status call_with(irt_kernel_version version, int *result) {
  return call(version, one_buffer, 1, &(irt_launch_arg){.data = result});
}

static irt_kernel_version source(const char *code) { return (irt_kernel_version){.code = code}; }

static irt_kernel_version function(void (*address)(void)) {
  return (irt_kernel_version){.form = IRT_FORM_FUNCTION, .function = address, .takes_range = true};
}

/* ---- Calls ---- */

static void narrow(int8_t a, float b, uint8_t c, int16_t d, double e, uint16_t f, int32_t g,
                   uint64_t h, int *right, const int *none, const size_t *offset,
                   const size_t *size) {
  *right = a == -1 && b == 2.5F && c == 200 && d == -300 && e == 1e300 && f == 60000 && g == -7 &&
           h == UINT64_MAX && !none && offset[1] == 8 && size[1] == 6;
}

static void integers_and_reals_arrive(void) {
  static const irt_param params[] = {SCALAR(SIGNED, int8_t),
                                     SCALAR(REAL, float),
                                     SCALAR(UNSIGNED, uint8_t),
                                     SCALAR(SIGNED, int16_t),
                                     SCALAR(REAL, double),
                                     SCALAR(UNSIGNED, uint16_t),
                                     SCALAR(SIGNED, int32_t),
                                     SCALAR(UNSIGNED, uint64_t),
                                     BUFFER,
                                     BUFFER};
  int right[2] = {0};
  const irt_launch_arg args[] = {VALUE(int8_t, -1),       VALUE(float, 2.5F),
                                 VALUE(uint8_t, 200),     VALUE(int16_t, -300),
                                 VALUE(double, 1e300),    VALUE(uint16_t, 60000),
                                 VALUE(int32_t, -7),      VALUE(uint64_t, UINT64_MAX),
                                 {right, sizeof(int), 0}, {0}};
  CHECK_OK(call(function((void (*)(void))narrow), params, COUNT_OF(params), args));
  CHECK(!right[0] && right[1]);
}

static void wide(float complex a, int *right, double complex b, const size_t *offset,
                 const size_t *size) {
  *right = a == 1 + 2 * I && b == 3 - 4 * I && offset[0] == 7 && size[0] == 5;
}

static void complex_numbers_arrive(void) {
  static const irt_param params[] = {SCALAR(COMPLEX, float complex), BUFFER,
                                     SCALAR(COMPLEX, double complex)};
  int right = 0;
  const irt_launch_arg args[] = {
      VALUE(float complex, 1 + 2 * I), {.data = &right}, VALUE(double complex, 3 - 4 * I)};
  CHECK_OK(call(function((void (*)(void))wide), params, COUNT_OF(params), args));
  CHECK(right);
}

static void nine_reals(int *right, float a, float b, float c, float d, float e, float f, float g,
                       float h, float i, const size_t *offset, const size_t *size) {
  *right = a + b + c + d + e + f + g + h == 8 && i == 9 && offset[0] == 7 && size[0] == 5;
}

static void more_reals_than_registers_arrive(void) {
  int right = 0;
  float one = 1;
  irt_param params[10] = {BUFFER};
  irt_launch_arg args[10] = {{.data = &right}, [9] = VALUE(float, 9)};
  for (int i = 1; i < 10; i++) params[i] = (irt_param)SCALAR(REAL, float);
  for (int i = 1; i < 9; i++) args[i].data = &one;
  CHECK_OK(call(function((void (*)(void))nine_reals), params, COUNT_OF(params), args));
  CHECK(right);
}

static void a_library_function_is_found_or_named(void) {
  irt_kernel_version version = {.form = IRT_FORM_LIBRARY, .path = "libm.so.6", .entry = "frexp"};
  int exponent = 0;
  CHECK_OK(call(version, (irt_param[]){SCALAR(REAL, double), BUFFER}, 2,
                (irt_launch_arg[]){VALUE(double, 1024), {.data = &exponent}}));
  CHECK(exponent == 11);
  version.entry = "absent";
  CHECK_FAILS(call_with(version, NULL), IRT_BUILD_FAILED, "libm.so.6 exports no function 'absent'");
  version.path = "libabsent.so";
  CHECK_FAILS(call_with(version, NULL), IRT_BUILD_FAILED, "libabsent.so");
}

/* ---- Source ---- */

static void a_kernel_may_share_a_name_with_the_c_library(void) {
  int result = 0;
  CHECK_OK(call_with(source("\xEF\xBB\xBFvoid sync(int *x) { *x = 4; }\r\n"
                            "void (*const iris_entry)(void) = (void (*)(void))sync;"),
                     &result));
  CHECK(result == 4 && !traits.threaded);
  irt_kernel_version hidden =
      source("int puts(const char *); void *f = puts; static void sync() {}");
  hidden.entry = "sync";
  CHECK_FAILS(call_with(hidden, &result), IRT_BUILD_FAILED, "exports no function 'sync'");
}

/* The team is only asked for, since TSan cannot follow libgomp's threads. */
static void the_team_is_the_lease_and_only_during_the_call(void) {
  irt_kernel_version version =
      source("int omp_get_max_threads(void); void omp_set_num_threads(int);\n"
             "int (*get)(void) = omp_get_max_threads;\n"
             "void k(void **x) { *(int *)x[0] = get(); x[1] = get; x[2] = omp_set_num_threads; }");
  struct {
    int *team;
    int (*get)(void);
    void (*set)(int);
  } found = {.team = &(int){0}};
  CHECK_OK(call(version, one_buffer, 1, &(irt_launch_arg){.data = &found}));
  CHECK(traits.threaded);
  if (!found.set) return;
  found.set(11); /* the runtime outlived the kernel */
  CHECK_OK(call(version, one_buffer, 1, &(irt_launch_arg){.data = &found}));
  CHECK(*found.team == 3 && found.get() == 11);
}

static void a_translated_kernel_gets_addresses_and_may_fail(void) {
  irt_kernel_version version =
      source("int k(void **a, void *range, unsigned threads) {\n"
             "  *(int *)a[0] = *(int *)a[1] + *(unsigned long *)a[2] + threads; return 12; }");
  version.form = IRT_FORM_TRANSLATED;
  const irt_param params[] = {
      BUFFER, SCALAR(SIGNED, int), {.name = "tile", .kind = IRT_PARAM_SCRATCH}};
  int sum = 0;
  const irt_launch_arg args[] = {{.data = &sum}, VALUE(int, 100), {.size = 20}};
  CHECK_FAILS(call(version, params, 3, args), IRT_SYSTEM_FAILED, strerror(12));
  CHECK(sum == 123);
  version.form = IRT_FORM_SOURCE;
  CHECK_FAILS(call(version, params, 3, args), IRT_INVALID, "scratch 'tile'");
}

static void errors_name_the_users_file_and_line(void) {
  irt_kernel_version version = source("\nvoid k(int *x) { *x = unknown; }");
  version.path = "my \"own\" é.c";
  CHECK_FAILS(call_with(version, NULL), IRT_BUILD_FAILED, "my \"own\" é.c:2:");
  CHECK_FAILS(call_with(source("void absent(void); void k(int *x) { absent(); }"), NULL),
              IRT_BUILD_FAILED, "absent");
}

static void the_application_may_ignore_sigchld(void) {
  signal(SIGCHLD, SIG_IGN);
  int result = 0;
  CHECK_OK(call_with(source("void k(int *x) { *x = 17; }"), &result));
  CHECK(result == 17);
  CHECK_FAILS(call_with(source("void k(int *x) { *x = unknown; }"), NULL), IRT_BUILD_FAILED,
              "unknown");
  signal(SIGCHLD, SIG_DFL);
}

static void options_and_search_paths_are_in_the_key(void) {
  static const char *const options[] = {"-DN=1 + 1", "-DN=3", "-DN=1 + 1"};
  irt_kernel_version version = source("void k(int *x) { *x = N; }");
  version.option_count = 1;
  int before = folder_count(cache, NULL), results[3] = {0};
  for (int i = 0; i < 3; i++) {
    version.options = &options[i];
    CHECK_OK(call_with(version, &results[i]));
  }
  CHECK(results[0] == 2 && results[1] == 3 && results[2] == 2);
  CHECK(folder_count(cache, NULL) == before + 2);
  setenv("CPATH", root, true);
  CHECK_OK(call_with(version, results));
  CHECK(folder_count(cache, NULL) == before + 3);
}

static void no_temporary_file_is_left(void) { CHECK(folder_count(temporary, NULL) == 0); }

static void a_missing_compiler_is_named(void) {
  setenv("PATH", root, true);
  CHECK_FAILS(call_with(source("void k(int *x) {}"), NULL), IRT_BUILD_FAILED, "no program 'cc'");
}

int main(void) {
  if (temporary_directory_create(root) != IRT_OK) return EXIT_FAILURE;
  path_format(cache, "%s/cache", root);
  path_format(temporary, "%s/it's $temporary", root);
  directory_create(temporary);
  setenv("TMPDIR", temporary, true);
  void *driver = NULL;
  unsigned count = 0;
  if (backend->load(&(irt_backend_config){cache, "cc"}, &driver, &count) != IRT_OK ||
      backend->open(driver, 0, &host) != IRT_OK)
    return EXIT_FAILURE;
  RUN(integers_and_reals_arrive);
  RUN(complex_numbers_arrive);
  RUN(more_reals_than_registers_arrive);
  RUN(a_library_function_is_found_or_named);
  RUN(a_kernel_may_share_a_name_with_the_c_library);
  RUN(the_team_is_the_lease_and_only_during_the_call);
  RUN(a_translated_kernel_gets_addresses_and_may_fail);
  RUN(errors_name_the_users_file_and_line);
  RUN(the_application_may_ignore_sigchld);
  RUN(options_and_search_paths_are_in_the_key);
  RUN(no_temporary_file_is_left);
  RUN(a_missing_compiler_is_named);
  backend->close(host);
  backend->unload(driver);
  temporary_directory_remove(root);
  return check_summary();
}

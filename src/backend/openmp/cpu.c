#include "backend/openmp/cpu.h"

#include "base/cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The fields of x86 and of Arm. Others, such as the clock rate, change from moment to moment. */
static bool identifies(const char *field) {
  static const char *const fields[] = {"vendor_id",       "cpu family", "model",
                                       "model name",      "flags",      "cache size",
                                       "CPU implementer", "CPU part",   "Features"};
  for (size_t i = 0; i < COUNT_OF(fields); i++)
    if (strcmp(field, fields[i]) == 0) return true;
  return false;
}

/* A line is "field<tabs>: value". */
static void read_field(char *line, irt_hardware *hardware, blob *identity) {
  char *value = strstr(line, ": ");
  if (!value) return;
  value += strlen(": ");
  value[strcspn(value, "\n")] = '\0';
  line[strcspn(line, "\t:")] = '\0';
  if (identifies(line)) key_add_text(identity, value);
  if (strcmp(line, "model name") == 0)
    snprintf(hardware->model, sizeof hardware->model, "%s", value);
}

static void read_first_processor(irt_hardware *hardware, blob *identity) {
  FILE *file = fopen("/proc/cpuinfo", "re");
  if (!file) return;
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, file) > 1) read_field(line, hardware, identity);
  free(line);
  fclose(file);
}

void cpu_describe(irt_hardware *hardware, blob *identity) {
  *hardware = (irt_hardware){
      .kind = "cpu",
      .memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
      .takes_offsets = true,
  };
  struct utsname system;
  uname(&system);
  snprintf(hardware->model, sizeof hardware->model, "%s processor", system.machine);
  const unsigned long features[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
  key_add_text(identity, system.machine);
  key_add(identity, features, sizeof features);
  read_first_processor(hardware, identity);
}

#include "image.h"
#include "support.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

/* Between these, each byte is two letters from 'a' to 'p'. */
static const char header[] = "// gpu double image 1\n";
static const char trailer[] = "\n// end\n";

char *gpu_image_encode(FILE *library) {
  char *image;
  size_t size;
  FILE *text = gpu_must(open_memstream(&image, &size));
  fputs(header, text);
  for (int byte; (byte = getc(library)) != EOF;) {
    putc('a' + byte / 16, text);
    putc('a' + byte % 16, text);
  }
  fputs(trailer, text);
  fclose(text);
  return image;
}

static bool is_digit(char letter) { return letter >= 'a' && letter <= 'p'; }

static bool decode(const char *digits, FILE *library) {
  for (; is_digit(digits[0]) && is_digit(digits[1]); digits += 2)
    putc((digits[0] - 'a') * 16 + digits[1] - 'a', library);
  return strncmp(digits, trailer, strlen(trailer)) == 0;
}

void *gpu_image_open(const char *image) {
  if (strncmp(image, header, strlen(header)) != 0) return NULL;
  char *path = gpu_temporary_name();
  FILE *file = gpu_must(fdopen(mkstemp(path), "wb"));
  bool whole = decode(image + strlen(header), file);
  gpu_require(fclose(file) == 0, path);
  void *library = whole ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
  unlink(path);
  free(path);
  return library;
}

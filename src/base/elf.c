#include "base/elf.h"

#include <elf.h>
#include <string.h>

bool elf_is_image(const blob *bytes) {
  return bytes->size >= SELFMAG && memcmp(bytes->data, ELFMAG, SELFMAG) == 0;
}

bool elf_is_whole(const blob *image) {
  Elf64_Ehdr header;
  if (image->size < sizeof header) return false;
  memcpy(&header, image->data, sizeof header);
  return blob_holds(image, header.e_shoff, (size_t)header.e_shnum * header.e_shentsize) &&
         blob_holds(image, header.e_phoff, (size_t)header.e_phnum * header.e_phentsize);
}

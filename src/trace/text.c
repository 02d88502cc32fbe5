#include "trace/text.h"

#include <stdio.h>

/* ---- Numbers ---- */

static const char PAIRS[] = "00010203040506070809101112131415161718192021222324"
                            "25262728293031323334353637383940414243444546474849"
                            "50515253545556575859606162636465666768697071727374"
                            "75767778798081828384858687888990919293949596979899";

/* The last `count` digits of `number`. */
static char *put_digits(char *at, uint64_t number, unsigned count) {
  char *place = at + count;
  for (; place - at >= 2; number /= 100) memcpy(place -= 2, &PAIRS[number % 100 * 2], 2);
  if (place > at) *at = (char)('0' + number % 10);
  return at + count;
}

char *put_number(char *at, uint64_t number) {
  unsigned count = 1;
  for (uint64_t next = 10; count < 20 && number >= next; next *= 10) count++;
  return put_digits(at, number, count);
}

char *put_fixed(char *at, uint64_t units, unsigned decimals) {
  uint64_t one = 1;
  for (unsigned i = 0; i < decimals; i++) one *= 10;
  at = put(put_number(at, units / one), ".");
  return put_digits(at, units % one, decimals);
}

/* ---- Strings ---- */

/* The bytes of the well-formed UTF-8 sequence of two or more at `text`, or 0. */
static size_t sequence_length(const unsigned char *text) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  size_t length = 8 - bit_length((unsigned char)~*text);
  if (length < 2 || length > 4) return 0;
  uint32_t code = *text & (0x7FU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((text[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3F);
  }
  bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

static bool is_plain(unsigned char byte) {
  return byte >= ' ' && byte < 0x7F && byte != '"' && byte != '\\';
}

/* A byte that is no part of UTF-8 stands for the character of its number. */
char *put_json_string(char *at, const char *text) {
  *at++ = '"';
  for (const unsigned char *next = (const unsigned char *)text; *next;) {
    size_t length;
    if (is_plain(*next)) {
      *at++ = (char)*next++;
    } else if ((length = sequence_length(next))) {
      at = mempcpy(at, next, length);
      next += length;
    } else {
      at += sprintf(at, "\\u%04x", *next++);
    }
  }
  return put(at, "\"");
}

/* A spreadsheet would take text that starts like a formula for one, unless a ' comes first. */
char *put_csv_cell(char *at, const char *text) {
  const char *quote = strpbrk(text, "\",;\t\r\n") ? "\"" : "";
  at = put(at, quote);
  if (*text && strchr("=+-@\t\r", *text)) *at++ = '\'';
  for (; *text; text++) {
    if (*text == '"') *at++ = '"';
    *at++ = *text;
  }
  return put(at, quote);
}

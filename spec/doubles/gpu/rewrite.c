/* The two keywords that no macro can stand for.
 *
 *   __global__ void k(...)          is exported, and listed if it is extern "C"
 *   __shared__ T a[4];              becomes static, since one block runs at a time
 *   extern __shared__ T a[];        becomes a pointer to the launch's shared memory */
#include "compiler.h"
#include "support.h"

#include <ctype.h>
#include <string.h>

typedef struct token {
  const char *start, *end; /* equal at the end of the text */
} token;

typedef struct rewriter {
  FILE *output;
  const char *copied; /* how far the output has got */
  gpu_strings *kernels;
  int depth;          /* of braces */
  int c_block_depth;  /* inside `extern "C" {`, or 0 */
  bool c_declaration; /* after `extern "C"` */
} rewriter;

static bool is_word_part(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

static const char *skip_literal(const char *at) {
  char quote = *at++;
  for (; *at && *at != quote && *at != '\n'; at++)
    if (at[0] == '\\' && at[1]) at++;
  return *at ? at + 1 : at;
}

static token next(token previous) {
  const char *start = previous.end;
  while (isspace((unsigned char)*start) || *start == '#')
    start += *start == '#' ? strcspn(start, "\n") : 1;
  if (*start == '"' || *start == '\'') return (token){start, skip_literal(start)};
  const char *end = start;
  while (is_word_part(*end) || (*end == '\'' && isdigit((unsigned char)*start))) end++;
  return (token){start, end == start && *end ? end + 1 : end};
}

static int length(token word) { return (int)(word.end - word.start); }

static bool is(token word, const char *text) {
  return (size_t)length(word) == strlen(text) && memcmp(word.start, text, strlen(text)) == 0;
}

static void copy_until(rewriter *self, const char *end) {
  fwrite(self->copied, 1, (size_t)(end - self->copied), self->output);
  self->copied = end;
}

static void replace(rewriter *self, token word, const char *text) {
  copy_until(self, word.start);
  fputs(text, self->output);
  self->copied = word.end;
}

/* The token before the first `mark` that is not part of an attribute. */
static token find_before(token at, const char *mark) {
  for (int depth = 0; length(at) > 0; at = next(at)) {
    depth += is(at, "(") - is(at, ")");
    if (depth == 0 && !is(at, "__attribute__") && is(next(at), mark)) break;
  }
  return at;
}

static void rewrite_kernel(rewriter *self, token keyword) {
  replace(self, keyword, "__attribute__((visibility(\"default\")))");
  if (!self->c_declaration && self->c_block_depth == 0) return;
  token name = find_before(next(keyword), "(");
  char *text = gpu_must(strndup(name.start, (size_t)length(name)));
  gpu_strings_add(self->kernels, text);
  free(text);
}

/* Returns the declaration's last token. */
static token rewrite_dynamic_shared(rewriter *self, token first) {
  token name = find_before(first, "[");
  for (token at = first; at.start < name.start; at = next(at))
    if (is(at, "extern") || is(at, "__shared__")) replace(self, at, "");
  replace(self, (token){name.start, next(next(name)).end}, "");
  fprintf(self->output, "(*const %.*s)", length(name), name.start);
  token semicolon = next(find_before(name, ";"));
  replace(self, semicolon, " = gpu_double::DynamicShared();");
  return semicolon;
}

static bool declaration_has(token at, const char *word) {
  for (; length(at) > 0 && !is(at, ";") && !is(at, "{"); at = next(at))
    if (is(at, word)) return true;
  return false;
}

static void track_linkage(rewriter *self, token previous, token at) {
  if (is(previous, "extern") && is(at, "\"C\"")) self->c_declaration = true;
  if (is(at, "{") || is(at, ";")) self->c_declaration = false;
  if (is(at, "{")) self->depth++;
  if (is(at, "{") && is(previous, "\"C\"")) self->c_block_depth = self->depth;
  if (is(at, "}") && self->depth-- == self->c_block_depth) self->c_block_depth = 0;
}

void gpu_rewrite(const char *text, FILE *output, gpu_strings *kernels) {
  rewriter self = {.output = output, .copied = text, .kernels = kernels};
  token previous = {text, text};
  for (token at = next(previous); length(at) > 0; previous = at, at = next(at)) {
    track_linkage(&self, previous, at);
    if (is(at, "__global__"))
      rewrite_kernel(&self, at);
    else if (is(at, "extern") && declaration_has(at, "__shared__"))
      at = rewrite_dynamic_shared(&self, at);
    else if (is(at, "__shared__"))
      replace(&self, at, is(previous, "static") || is(next(at), "static") ? "" : "static");
  }
  fputs(self.copied, output);
}

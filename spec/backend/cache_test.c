#include "base/cache.h"
#include "support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STRANGER = 54321 };

static file_path root, directory, entry;

static blob borrowed(const char *text) {
  return (blob){.data = (char *)text, .size = strlen(text)};
}

static irt_status get(const char *key_text, blob *value) {
  blob key = borrowed(key_text);
  return cache_get(directory, &key, value);
}

/* "" stands for a miss. */
static bool holds(const char *key, const char *expected) {
  blob value = {0};
  bool same = get(key, &value) == IRT_OK && strcmp(blob_text(&value), expected) == 0;
  blob_free(&value);
  return same;
}

static void put(const char *key_text, const char *value_text) {
  blob key = borrowed(key_text), value = borrowed(value_text);
  cache_put(directory, &key, &value);
}

/* A new cache, whose only entry is the file `entry`. */
static void start(void) {
  static int serial;
  path_format(directory, "%s/%d/it's caché", root, ++serial);
  CHECK(holds("key", ""));
  put("key", "value");
  CHECK(folder_count(directory, entry) == 1);
}

static unsigned permissions(const char *path) {
  struct stat info;
  return stat(path, &info) == 0 ? info.st_mode & ACCESSPERMS : 0;
}

static bool child_succeeded(void) {
  int status = -1;
  return wait(&status) > 0 && status == 0;
}

static void a_value_comes_back_under_its_key_alone(void) {
  start();
  CHECK(holds("key", "value"));
  CHECK(holds("key2", ""));
  put("key", "newer");
  CHECK(holds("key", "newer"));
}

static void it_is_private_whatever_the_umask(void) {
  mode_t before = umask(0);
  start();
  umask(before);
  CHECK(permissions(entry) == 0600);
  CHECK(permissions(directory) == 0700);
  *strrchr(directory, '/') = '\0';
  CHECK(permissions(directory) == 0700);
}

static bool differ(blob *a, blob *b) {
  bool different = a->size != b->size || memcmp(a->data, b->data, a->size) != 0;
  blob_free(a);
  blob_free(b);
  return different;
}

static void keys_keep_their_fields_apart(void) {
  blob a = {0}, b = {0};
  key_add_words(&a, (const char *[]){"ab", "c"}, 2);
  key_add_words(&b, (const char *[]){"a", "bc"}, 2);
  CHECK(differ(&a, &b));
  key_add_text(&a, NULL);
  key_add_text(&b, "");
  CHECK(differ(&a, &b));
}

static void keys_follow_a_link_to_a_file_that_changed(void) {
  start();
  file_path link;
  path_format(link, "%s/link", directory);
  CHECK(symlink(entry, link) == 0);
  blob a = {0}, b = {0};
  key_add_file(&a, link);
  key_add_file(&b, entry);
  CHECK(!differ(&a, &b));
  key_add_file(&a, link);
  CHECK(utimensat(AT_FDCWD, entry, (struct timespec[]){{1, 0}, {1, 0}}, 0) == 0);
  key_add_file(&b, link);
  CHECK(differ(&a, &b));
}

static void any_damage_is_a_miss_and_is_repaired(void) {
  start();
  blob good = {0};
  CHECK(file_read(entry, &good));
  for (size_t i = 0; i < good.size; i++) {
    good.data[i] ^= 1;
    CHECK(file_replace(entry, &good) && holds("key", ""));
    good.data[i] ^= 1;
    CHECK(file_replace(entry, &(blob){.data = good.data, .size = i}) && holds("key", ""));
  }
  blob_append_text(&good, "more");
  CHECK(file_replace(entry, &good) && holds("key", ""));
  blob_free(&good);
  put("key", "value");
  CHECK(holds("key", "value"));
}

static void a_colliding_key_is_a_miss(void) {
  start();
  file_path aside, other;
  path_format(aside, "%s/aside", root);
  CHECK(rename(entry, aside) == 0);
  put("yek", "other");
  CHECK(folder_count(directory, other) == 1 && rename(aside, other) == 0);
  CHECK(holds("yek", ""));
}

static void a_directory_that_others_can_write_is_refused(void) {
  start();
  blob value = {0};
  CHECK(chmod(directory, 01777) == 0);
  CHECK_FAILS(get("key", &value), IRT_INVALID, "can be written by other users");
  CHECK(strstr(irt_last_error(), directory) && value.size == 0);
  CHECK(chmod(directory, 0755) == 0 && holds("key", "value"));
  CHECK(chmod(entry, 0666) == 0 && holds("key", ""));
}

static void what_others_own_is_refused(void) {
  start();
  blob value = {0};
  CHECK(chown(entry, STRANGER, STRANGER) == 0 && holds("key", ""));
  CHECK(chown(directory, 0, STRANGER) == 0 && chmod(directory, 0770) == 0);
  CHECK_FAILS(get("key", &value), IRT_INVALID, "can be written by other users");
  CHECK(chown(directory, STRANGER, 0) == 0 && chmod(directory, 0755) == 0);
  CHECK_FAILS(get("key", &value), IRT_INVALID, "belongs to another user");
}

static void a_directory_that_cannot_be_made_is_a_miss(void) {
  start();
  path_format(directory, "%s/below a file", entry);
  CHECK(holds("key", ""));
  put("key", "value");
  CHECK(holds("key", ""));
}

static void a_full_disk_keeps_the_old_entry_and_no_draft(void) {
  start();
  if (fork() == 0) {
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, 10});
    put("key", "newer");
    _exit(0);
  }
  CHECK(child_succeeded());
  CHECK(holds("key", "value") && folder_count(directory, NULL) == 1);
}

static bool write_and_read_whole_values(char letter) {
  static char text[100000];
  memset(text, letter, sizeof text - 1);
  bool whole = true;
  for (int round = 0; round < 100 && whole; round++) {
    put("key", text);
    blob value = {0};
    whole = get("key", &value) == IRT_OK && value.size == sizeof text - 1 &&
            memcmp(value.data, value.data + 1, value.size - 1) == 0;
    blob_free(&value);
  }
  return whole;
}

static void processes_never_see_a_partial_entry(void) {
  enum { PROCESSES = 4 };
  start();
  for (int i = 0; i < PROCESSES; i++)
    if (fork() == 0) _exit(!write_and_read_whole_values((char)('a' + i)));
  for (int i = 0; i < PROCESSES; i++) CHECK(child_succeeded());
  CHECK(folder_count(directory, NULL) == 1);
}

int main(void) {
  if (temporary_directory_create(root) != IRT_OK) return EXIT_FAILURE;
  RUN(a_value_comes_back_under_its_key_alone);
  RUN(it_is_private_whatever_the_umask);
  RUN(keys_keep_their_fields_apart);
  RUN(keys_follow_a_link_to_a_file_that_changed);
  RUN(any_damage_is_a_miss_and_is_repaired);
  RUN(a_colliding_key_is_a_miss);
  RUN(a_directory_that_others_can_write_is_refused);
  if (geteuid() == 0)
    RUN(what_others_own_is_refused);
  else
    skip("what_others_own_is_refused", "only root can give a file away");
  RUN(a_directory_that_cannot_be_made_is_a_miss);
  RUN(a_full_disk_keeps_the_old_entry_and_no_draft);
  RUN(processes_never_see_a_partial_entry);
  temporary_directory_remove(root);
  return check_summary();
}

// Usage: check-disk DEVICE LABEL. Writes numbered blocks to a ring on the device and reads earlier ones back, past
// every cache of the guest. It goes on from what an earlier boot wrote. SIGTERM ends it with a block that says so.
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// RING_OFFSET and RING_BLOCKS come from the build, which keeps the boot files clear of the ring.
#define MAGIC 0x6b636f6c6262616cULL
#define WRITES_PER_SECOND 4
#define SECONDS_BETWEEN_CHECKS 5

struct block {
  uint64_t magic, number, is_last, filling[508], checksum;
} __attribute__((aligned(4096)));

static const char *label;
static int disk;
// The last block written, and the last of those that a check of the whole ring has covered.
static unsigned long count, checked, errors;
static volatile sig_atomic_t stopping;

static uint64_t mix(uint64_t state, uint64_t word) {
  state = (state ^ word) * 0x9e3779b97f4a7c15ULL;
  return state ^ state >> 32;
}

static uint64_t checksum(const struct block *block) {
  uint64_t sum = mix(mix(block->magic, block->number), block->is_last);
  for (size_t i = 0; i < sizeof block->filling / 8; i++) sum = mix(sum, block->filling[i]);
  return sum;
}

static bool is_whole(const struct block *block) {
  return block->magic == MAGIC && block->checksum == checksum(block);
}

static off_t place_of(unsigned long number) {
  return RING_OFFSET + number % RING_BLOCKS * sizeof(struct block);
}

static void complain(const char *fault, unsigned long number) {
  errors++;
  printf("guest %s event=ERROR fault=%s block=%lu\n", label, fault, number);
}

// I/O also fails on a volume that is being detached, which is no fault.
static bool succeeded(ssize_t moved, size_t wanted, const char *fault, unsigned long number) {
  if (moved == (ssize_t)wanted) return true;
  sleep(1);
  struct stat status;
  if (fstat(disk, &status) == 0 && status.st_nlink == 0) {
    printf("guest %s event=unplugged\n", label);
    exit(0);
  }
  complain(fault, number);
  return false;
}

static void compare(const struct block *block, unsigned long number) {
  if (!is_whole(block) || block->number != number) complain("mismatch", number);
}

static void read_back(unsigned long number) {
  static struct block block;
  ssize_t moved = pread(disk, &block, sizeof block, place_of(number));
  if (succeeded(moved, sizeof block, "read", number)) compare(&block, number);
}

static bool write_next(bool is_last) {
  static struct block block;
  if (count > 0) read_back(count);
  block = (struct block){.magic = MAGIC, .number = count + 1, .is_last = is_last};
  for (size_t i = 0; i < sizeof block.filling / 8; i++) block.filling[i] = mix(block.number << 16, i);
  block.checksum = checksum(&block);
  ssize_t moved = pwrite(disk, &block, sizeof block, place_of(block.number));
  if (!succeeded(moved, sizeof block, "write", block.number)) return false;
  count++;
  return true;
}

// Checks the whole ring, and says how it ended. At the start it also learns the count.
static const char *read_ring(bool starting) {
  static struct block ring[RING_BLOCKS];
  if (!succeeded(pread(disk, ring, sizeof ring, RING_OFFSET), sizeof ring, "read", 0)) return "unreadable";
  for (size_t i = 0; starting && i < RING_BLOCKS; i++) {
    if (is_whole(&ring[i]) && ring[i].number > count) count = ring[i].number;
  }
  for (unsigned long number = count; number > 0 && count - number < RING_BLOCKS; number--) {
    compare(&ring[number % RING_BLOCKS], number);
  }
  const struct block *next = &ring[(count + 1) % RING_BLOCKS];
  if (next->magic == MAGIC && !is_whole(next)) complain("mismatch", count + 1);
  checked = count;
  return count == 0 ? "none" : ring[count % RING_BLOCKS].is_last ? "clean" : "unclean";
}

static void stop(int signal) {
  stopping = signal;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  label = argv[2];
  setlinebuf(stdout);
  signal(SIGTERM, stop);
  disk = open(argv[1], O_RDWR | O_DIRECT | O_DSYNC);
  if (disk < 0) {
    complain("open", 0);
    return 1;
  }
  const char *ending = read_ring(true);
  const unsigned long found = count;
  for (unsigned long tick = 0; !stopping; tick++) {
    write_next(false);
    if ((tick + 1) % (SECONDS_BETWEEN_CHECKS * WRITES_PER_SECOND) == 0) read_ring(false);
    if (tick % WRITES_PER_SECOND == 0) {
      // Every line says all, since a migration or a long run leaves a console's log without its start.
      printf("guest %s event=status bytes=%ld found=%lu ending=%s count=%lu checked=%lu errors=%lu\n", label,
             lseek(disk, 0, SEEK_END), found, ending, count, checked, errors);
    }
    usleep(1000000 / WRITES_PER_SECOND);
  }
  return write_next(true) ? 0 : 1;
}

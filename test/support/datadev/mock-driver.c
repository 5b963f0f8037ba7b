// Stands in for the datadev driver at the libc boundary, under LD_PRELOAD. This half does what the driver does with
// user memory: structs, pointers, return values and errno. What all processes share (claims, queues, the card) is in
// driver-state.ts, one blocking call away.
//
// $DATADEV_MOCK_DIRECTORY names a folder that takes the place of /dev for cards. There, `datadev_N` is the device file,
// `datadev_N.buffers` holds the DMA buffers,
// and `datadev_N.sock` reaches the other half. A program's descriptor is a socket, connected to
// `datadev_N.poll`, so that poll and epoll work on it unaided: it holds one byte while a receive buffer waits, and its
// send queue is full while no transmit buffer is free. `max_map_count` there replaces the sysctl.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

typedef struct { uint64_t data; uint32_t dest, flags, index, size, is32, pad; } WriteStruct;
typedef struct { uint64_t data; uint32_t dest, flags, index, error, size, is32; int32_t ret; } ReadStruct;
typedef struct { uint64_t address; uint32_t data; } RegisterStruct;
typedef struct { uint32_t dest, flags, index, error, size; } Filled;

// Calls to the other half. Any other number is an ioctl.
enum { OPEN = 0x10000, RELEASE, READ, WRITE, MAIN_THREAD_CALL };
enum { SLOW_OPEN, SLOW_RELEASE, SLOW_MMAP, SLOW_MUNMAP, SLOW_COUNT };
enum { GIVE_BACK = 0x1005, CLAIM = 0x1008, WRITE_REGISTER = 0x100a, READ_REGISTER = 0x100b, FREE_COUNT = 0x1015 };
enum { MOST_FDS = 4096, MAX_RUNS = 1024, MIN_SEND_QUEUE_BYTES = 2048, CLAIM_BYTES = 512, TOO_SMALL = 4 };

typedef struct {
  int calls, memory, users;
  uint32_t bufferBytes, bufferCount, maxMapCount;
  pthread_mutex_t lock;
  uint32_t reportedCalls;
} File;

static File *files[MOST_FDS];
// Adjacent mapped buffers. Linux merges these mappings of a file, but not the driver's, so they are counted here.
typedef struct { char *start, *end; File *file; } Run;
static Run runs[MAX_RUNS];
static uint32_t runCount, mappingCount;
static pthread_mutex_t mappingLock = PTHREAD_MUTEX_INITIALIZER;

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static File *fileOf(int fd) { return fd >= 0 && fd < MOST_FDS ? files[fd] : NULL; }

static long fail(int code) {
  errno = code;
  return -1;
}

static int transfer(int socket, void *bytes, size_t count, int sending) {
  for (char *at = bytes; count > 0;) {
    ssize_t done = sending ? send(socket, at, count, MSG_NOSIGNAL) : recv(socket, at, count, 0);
    if (done > 0) at += done, count -= done;
    else if (done < 0 && errno == EAGAIN) poll(&(struct pollfd){socket, POLLIN, 0}, 1, -1);
    else if (done == 0 || errno != EINTR) return 0;
  }
  return 1;
}

// Sends the operation, two numbers and `in`. The answer is a result, negative for an errno, and bytes for `out`.
static long ask(int socket, uint32_t operation, uint32_t a, uint32_t b, const void *in, uint32_t inBytes, void *out) {
  uint32_t request[4] = {operation, a, b, inBytes};
  int32_t answer[2];
  if (!transfer(socket, request, sizeof request, 1) || !transfer(socket, (void *)in, inBytes, 1) ||
      !transfer(socket, answer, sizeof answer, 0) || !transfer(socket, out, answer[1], 0)) return fail(EIO);
  return answer[0] < 0 ? fail(-answer[0]) : answer[0];
}

static long call(File *file, uint32_t operation, uint32_t a, uint32_t b, const void *in, uint32_t inBytes, void *out) {
  pthread_mutex_lock(&file->lock);
  long result = ask(file->calls, operation, a, b, in, inBytes, out);
  pthread_mutex_unlock(&file->lock);
  return result;
}

// Reports, once for each file and kind, a call on the main thread whose cost grows with the buffer count.
static void reportMainThreadCall(File *file, int kind) {
  static __thread int isMainThread = -1;
  if (isMainThread < 0) isMainThread = gettid() == getpid();
  if (!isMainThread || file->reportedCalls & 1 << kind) return;
  file->reportedCalls |= 1 << kind;
  call(file, MAIN_THREAD_CALL, kind, 0, NULL, 0, NULL);
}

// The driver zeroes tables of all buffers at open, and iterates over all at release and to count. 30 ns each is an estimate.
static void visitAllBuffers(File *file, int kind) {
  reportMainThreadCall(file, kind);
  usleep(file->bufferCount * 3 / 100);
}

// As in Linux, the driver sees the close only when the descriptor and every mapping are gone.
static void dropUsers(File *file, int count) {
  if (__atomic_sub_fetch(&file->users, count, __ATOMIC_SEQ_CST) > 0) return;
  visitAllBuffers(file, SLOW_RELEASE);
  call(file, RELEASE, 0, 0, NULL, 0, NULL);
  syscall(SYS_close, file->calls);
  syscall(SYS_close, file->memory);
  free(file);
}

static int connectTo(const char *device, const char *suffix, int closeOnExec) {
  struct sockaddr_un address = {AF_UNIX};
  if (snprintf(address.sun_path, sizeof address.sun_path, "%s.%s", device, suffix) >= (int)sizeof address.sun_path) abort();
  int fd = socket(AF_UNIX, SOCK_STREAM | (closeOnExec ? SOCK_CLOEXEC : 0), 0);
  if (connect(fd, (struct sockaddr *)&address, sizeof address) < 0) abort();
  return fd;
}

static int openCard(const char *device, int flags) {
  if (access(device, F_OK) < 0) return -1;
  char buffers[4200];
  snprintf(buffers, sizeof buffers, "%s.buffers", device);
  int memory = syscall(SYS_openat, AT_FDCWD, buffers, (flags & O_ACCMODE) | O_CLOEXEC);
  if (memory < 0) return -1;
  int calls = connectTo(device, "sock", flags & O_CLOEXEC), fd = connectTo(device, "poll", flags & O_CLOEXEC);
  setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){MIN_SEND_QUEUE_BYTES}, sizeof(int));
  uint32_t id, limits[3];
  transfer(fd, &id, sizeof id, 0);
  if (ask(calls, OPEN, id, 0, NULL, 0, limits) < 0) {
    int code = errno;
    syscall(SYS_close, fd);
    syscall(SYS_close, calls);
    syscall(SYS_close, memory);
    return fail(code);
  }
  files[fd] = malloc(sizeof(File));
  *files[fd] = (File){calls, memory, 1, limits[0], limits[1], limits[2], PTHREAD_MUTEX_INITIALIZER};
  visitAllBuffers(files[fd], SLOW_OPEN);
  return fd;
}

int open(const char *path, int flags, ...) {
  const char *folder = getenv("DATADEV_MOCK_DIRECTORY"), *name = strrchr(path, '/');
  if (folder && name && strncmp(name, "/datadev_", 9) == 0) {
    char device[4096];
    snprintf(device, sizeof device, "%s%s", folder, name);
    return openCard(device, flags);
  }
  va_list rest;
  va_start(rest, flags);
  int mode = va_arg(rest, int);
  va_end(rest);
  return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int open64(const char *path, int flags, ...) {
  const char *directory = getenv("DATADEV_MOCK_DIRECTORY");
  char replacement[4096];
  if (directory && strcmp(path, "/proc/sys/vm/max_map_count") == 0) {
    snprintf(replacement, sizeof replacement, "%s/max_map_count", directory);
    path = replacement;
  }
  va_list rest;
  va_start(rest, flags);
  int mode = va_arg(rest, int);
  va_end(rest);
  return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int scandir64(const char *path, struct dirent64 ***names, int (*keep)(const struct dirent64 *),
              int (*order)(const struct dirent64 **, const struct dirent64 **)) {
  const char *folder = getenv("DATADEV_MOCK_DIRECTORY");
  return NEXT(scandir64)(folder && strcmp(path, "/dev") == 0 ? folder : path, names, keep, order);
}

int close(int fd) {
  File *file = fileOf(fd);
  if (file) {
    files[fd] = NULL;
    dropUsers(file, 1);
  }
  return syscall(SYS_close, fd);
}

int ioctl(int fd, unsigned long request, ...) {
  va_list rest;
  va_start(rest, request);
  void *argument = va_arg(rest, void *);
  va_end(rest);
  File *file = fileOf(fd);
  // Linux answers FIONBIO itself, before any driver.
  if (!file || request == FIONBIO) return syscall(SYS_ioctl, fd, request, argument);
  uint32_t command = request & 0xffff, count = (request >> 16) & 0xffff;
  if (command == GIVE_BACK) {
    return count > file->bufferCount ? fail(EINVAL) : call(file, command, 0, 0, argument, 4 * count, NULL);
  }
  if (command == FREE_COUNT) visitAllBuffers(file, SLOW_COUNT);
  if (command != CLAIM && command != READ_REGISTER && command != WRITE_REGISTER) {
    return call(file, command, 0, 0, NULL, 0, NULL);
  }
  if (!argument) return fail(EPERM);
  if (command == CLAIM) return call(file, command, 0, 0, argument, CLAIM_BYTES, NULL);
  RegisterStruct *reg = argument;
  return reg->address >> 32 ? fail(EPERM) : call(file, command, reg->address, reg->data, NULL, 0, &reg->data);
}

static void *pointerIn(uint64_t data, uint32_t is32) { return (void *)(is32 ? (uint32_t)data : data); }

// Gives the number of structs filled, and never waits.
ssize_t read(int fd, void *bytes, size_t size) {
  File *file = fileOf(fd);
  if (!file) return syscall(SYS_read, fd, bytes, size);
  if (size % sizeof(ReadStruct)) return fail(EPERM);
  size_t wanted = size / sizeof(ReadStruct);
  if (wanted > file->bufferCount) return fail(EINVAL);
  struct { uint32_t emptied; Filled filled[]; } *answer = malloc(4 + wanted * sizeof(Filled));
  uint32_t *copied = malloc(4 + 4 * wanted), copiedCount = 0;
  long count = call(file, READ, wanted, 0, NULL, 0, answer);
  if (count > 0 && answer->emptied) transfer(fd, &(char){0}, 1, 0);
  for (long at = 0; at < count; at++) {
    ReadStruct *out = (ReadStruct *)bytes + at;
    Filled *in = &answer->filled[at];
    out->dest = in->dest, out->flags = in->flags, out->index = in->index, out->error = in->error, out->ret = in->size;
    void *target = pointerIn(out->data, out->is32);
    if (!target) continue;
    if (out->size < in->size) out->error |= TOO_SMALL, out->ret = -1;
    else if (pread(file->memory, target, in->size, (off_t)in->index * file->bufferBytes) != in->size) out->ret = -1;
    copied[copiedCount++] = in->index;
  }
  if (copiedCount > 0) call(file, GIVE_BACK, 0, 0, copied, 4 * copiedCount, NULL);
  free(copied);
  free(answer);
  return count;
}

// Gives the size of the frame, or 0 where no buffer is free.
ssize_t write(int fd, const void *bytes, size_t size) {
  File *file = fileOf(fd);
  if (!file) return syscall(SYS_write, fd, bytes, size);
  const WriteStruct *in = bytes;
  if (size != sizeof(WriteStruct) || in->size > file->bufferBytes) return fail(EPERM);
  void *frame = pointerIn(in->data, in->is32);
  // Sending by index is left out, as is mapping BAR0 below: scamp does neither.
  if (!frame) return fail(ENOSYS);
  // Clears POLLOUT. The other half drains the socket when a transmit buffer is free.
  static const char filler[MIN_SEND_QUEUE_BYTES];
  send(fd, filler, sizeof filler, MSG_DONTWAIT | MSG_NOSIGNAL);
  return call(file, WRITE, in->dest, in->flags, frame, in->size, NULL);
}

static Run *addRun(void) {
  if (runCount == MAX_RUNS) abort();
  return &runs[runCount++];
}

// One buffer a call.
void *mmap(void *wish, size_t size, int protection, int flags, int fd, off_t offset) {
  File *file = flags & MAP_ANONYMOUS ? NULL : fileOf(fd);
  if (!file) return (void *)syscall(SYS_mmap, wish, size, protection, flags, fd, offset);
  if (offset / file->bufferBytes >= file->bufferCount || size > file->bufferBytes) return (void *)fail(ENOSYS);
  if (offset % file->bufferBytes || size < file->bufferBytes) return (void *)fail(EPERM);
  reportMainThreadCall(file, SLOW_MMAP);
  if (__atomic_load_n(&mappingCount, __ATOMIC_SEQ_CST) >= file->maxMapCount) return (void *)fail(ENOMEM);
  char *start = (char *)syscall(SYS_mmap, wish, size, protection, flags, file->memory, offset);
  if (start == MAP_FAILED) return start;
  __atomic_add_fetch(&file->users, 1, __ATOMIC_SEQ_CST);
  pthread_mutex_lock(&mappingLock);
  Run *run = runs;
  while (run < runs + runCount && (run->file != file || run->end != start)) run++;
  if (run == runs + runCount) *addRun() = (Run){start, start, file};
  run->end += size;
  mappingCount++;
  pthread_mutex_unlock(&mappingLock);
  return start;
}

int munmap(void *address, size_t size) {
  char *start = address, *end = start + size;
  for (;;) {
    pthread_mutex_lock(&mappingLock);
    Run *run = runs;
    while (run < runs + runCount && (run->end <= start || run->start >= end)) run++;
    if (run == runs + runCount) break;
    Run old = *run;
    *run = runs[--runCount];
    if (old.start < start) *addRun() = (Run){old.start, start, old.file};
    if (old.end > end) *addRun() = (Run){end, old.end, old.file};
    int count = ((old.end < end ? old.end : end) - (old.start > start ? old.start : start)) / old.file->bufferBytes;
    mappingCount -= count;
    pthread_mutex_unlock(&mappingLock);
    reportMainThreadCall(old.file, SLOW_MUNMAP);
    dropUsers(old.file, count);
  }
  pthread_mutex_unlock(&mappingLock);
  return syscall(SYS_munmap, address, size);
}

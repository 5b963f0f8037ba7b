// The usb package makes its system calls itself, where umockdev cannot see them. Preloaded, this sends them through libc.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static long call(long number, long a, long b, long c, long d, long e, long f) {
  if (number == SYS_open) return open((char *)a, b, c);
  if (number == SYS_openat) return openat(a, (char *)b, c, d);
  if (number == SYS_ioctl) return ioctl(a, b, c);
  if (number == SYS_close) return close(a);
  long result = syscall(number, a, b, c, d, e, f);
  // umockdev's device is a plain file, which epoll refuses. An eventfd is always ready, as such a file would be.
  if (number == SYS_epoll_ctl && result < 0 && errno == EPERM)
    return b == EPOLL_CTL_ADD ? epoll_ctl(a, b, eventfd(0, 0), (void *)d) : 0;
  return result;
}

static void on_trap(int signal, siginfo_t *info, void *context) {
  greg_t *r = ((ucontext_t *)context)->uc_mcontext.gregs;
  long result = call(info->si_syscall, r[REG_RDI], r[REG_RSI], r[REG_RDX], r[REG_R10], r[REG_R8], r[REG_R9]);
  r[REG_RAX] = result < 0 ? -errno : result;
}

static int trap_calls_from(struct dl_phdr_info *library, size_t size, void *path) {
  if (strcmp(library->dlpi_name, path)) return 0;
  for (const ElfW(Phdr) *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum; part++) {
    if (part->p_type != PT_LOAD || !(part->p_flags & PF_X)) continue;
    unsigned long start = library->dlpi_addr + part->p_vaddr;
    struct sock_filter rule[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, instruction_pointer) + 4),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, start >> 32, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, instruction_pointer)),
        BPF_STMT(BPF_ALU | BPF_SUB | BPF_K, (unsigned)start),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, part->p_memsz, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &(struct sock_fprog){7, rule});
  }
  return 1;
}

void *dlopen(const char *path, int flags) {
  void *handle = ((void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen"))(path, flags);
  if (handle && path && strstr(path, "/@node-usb/")) dl_iterate_phdr(trap_calls_from, (void *)path);
  return handle;
}

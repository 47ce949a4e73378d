#include "os/system_call_filter.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <vector>

#include "os/descriptor.hpp"

namespace clrepro {
namespace {

// Not through libseccomp, for a process that hosts drivers must bring no further shared library.

#if defined __x86_64__
constexpr std::uint32_t kOwnArchitecture = AUDIT_ARCH_X86_64;
#elif defined __aarch64__
constexpr std::uint32_t kOwnArchitecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t kOwnArchitecture = 0;
#endif
/// Calls from here on are newer than the lists below, or are x32's. They read as missing, and callers fall back.
constexpr std::uint32_t kFirstUnknownCall = 451;

// clang-format off
const std::initializer_list<std::uint32_t> kRefusedCalls{
#if defined __x86_64__ || defined __aarch64__
    SYS_connect, SYS_accept, SYS_accept4, __NR_io_uring_setup, SYS_truncate, SYS_ptrace, SYS_process_vm_readv,
    SYS_process_vm_writev, __NR_pidfd_getfd, SYS_keyctl, SYS_add_key, SYS_request_key, SYS_bpf, SYS_perf_event_open,
    SYS_userfaultfd, SYS_unshare, SYS_setns, SYS_shmat, SYS_shmctl, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_semctl,
    SYS_mq_open, SYS_mq_unlink, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr,
    SYS_fremovexattr, SYS_inotify_add_watch, SYS_fanotify_init,
    SYS_setsid, SYS_setpgid  // all that it starts ends with its process group
#endif
};
/// Linkers and caches make these on their own files, and some give up on an error. They succeed and do nothing.
const std::initializer_list<std::uint32_t> kIgnoredCalls{
#if defined __x86_64__
    SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat,
#endif
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat};
// clang-format on

class FilterProgram {
 public:
  void load(std::size_t offset) { add(BPF_LD | BPF_W | BPF_ABS, static_cast<std::uint32_t>(offset)); }
  void mask(std::uint32_t bits) { add(BPF_ALU | BPF_AND | BPF_K, bits); }
  void answer(std::uint32_t action) { add(BPF_RET | BPF_K, action); }
  void answer_if(std::uint32_t test, std::uint32_t value, std::uint32_t action, bool holds = true) {
    add(BPF_JMP | test | BPF_K, value, holds ? 0 : 1, holds ? 1 : 0);
    answer(action);
  }

  void install() {
    const sock_fprog program{static_cast<unsigned short>(instructions_.size()), instructions_.data()};
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) fail_with_errno("apply a seccomp filter");
  }

 private:
  void add(std::uint32_t code, std::uint32_t value, std::uint8_t if_true = 0, std::uint8_t if_false = 0) {
    instructions_.push_back({static_cast<std::uint16_t>(code), if_true, if_false, value});
  }

  std::vector<sock_filter> instructions_;
};

}  // namespace

bool has_system_call_filter() {
  // A kernel that has filters gets as far as the missing one.
  return kOwnArchitecture != 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, nullptr) != 0 && errno == EFAULT;
}

void filter_system_calls(bool allows_local_sockets) {
  constexpr std::uint32_t kRefuse = SECCOMP_RET_ERRNO | EPERM;
  FilterProgram filter;
  filter.load(offsetof(seccomp_data, arch));
  filter.answer_if(BPF_JEQ, kOwnArchitecture, kRefuse, false);
  filter.load(offsetof(seccomp_data, nr));
  filter.answer_if(BPF_JGE, kFirstUnknownCall, SECCOMP_RET_ERRNO | ENOSYS);
  for (const std::uint32_t call : {std::uint32_t{SYS_connect}, std::uint32_t{SYS_accept4}}) {
    if (allows_local_sockets) filter.answer_if(BPF_JEQ, call, SECCOMP_RET_ALLOW);
  }
  for (const std::uint32_t call : kRefusedCalls) filter.answer_if(BPF_JEQ, call, kRefuse);
  for (const std::uint32_t call : kIgnoredCalls) filter.answer_if(BPF_JEQ, call, SECCOMP_RET_ERRNO);
  filter.answer(SECCOMP_RET_ALLOW);
  filter.install();

  // NVIDIA's driver makes a local socket. Without connect and accept, only one for datagrams could reach anything.
  for (const int call : {SYS_socket, SYS_socketpair}) {
    FilterProgram sockets;
    sockets.load(offsetof(seccomp_data, nr));
    sockets.answer_if(BPF_JEQ, static_cast<std::uint32_t>(call), SECCOMP_RET_ALLOW, false);
    sockets.load(offsetof(seccomp_data, args));
    sockets.answer_if(BPF_JEQ, AF_UNIX, kRefuse, false);
    sockets.load(offsetof(seccomp_data, args) + sizeof(std::uint64_t));
    sockets.mask(~std::uint32_t{SOCK_CLOEXEC | SOCK_NONBLOCK});
    sockets.answer_if(BPF_JEQ, SOCK_STREAM, SECCOMP_RET_ALLOW);
    sockets.answer_if(BPF_JEQ, SOCK_SEQPACKET, SECCOMP_RET_ALLOW);
    sockets.answer(kRefuse);
    sockets.install();
  }
}

}  // namespace clrepro

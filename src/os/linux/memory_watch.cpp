#include "os/memory_watch.hpp"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "os/shared_file.hpp"
#include "util/text.hpp"

namespace clrepro {

struct MemoryWatch::PageGuard {
  std::atomic<char*> start = nullptr;  ///< null while the guard is free
  std::atomic<std::size_t> size = 0;
  std::atomic<const void*> toucher = nullptr;
};

namespace {

std::array<MemoryWatch::PageGuard, 32> page_guards;
std::size_t guards_in_use = 0;
struct sigaction handler_before {};

std::size_t page_bytes() {
  return static_cast<std::size_t>(getpagesize());
}

const void* faulting_instruction(const ucontext_t& context) {
#ifdef __x86_64__
  return reinterpret_cast<const void*>(context.uc_mcontext.gregs[REG_RIP]);
#elif defined(__aarch64__)
  return reinterpret_cast<const void*>(context.uc_mcontext.pc);
#else
  return &context;
#endif
}

void on_page_fault(int number, siginfo_t* fault, void* context) {
  for (MemoryWatch::PageGuard& guard : page_guards) {
    char* start = guard.start;
    if (start == nullptr || fault->si_addr < start || fault->si_addr >= start + guard.size) continue;
    guard.toucher = faulting_instruction(*static_cast<ucontext_t*>(context));
    if (mprotect(start, guard.size, PROT_READ | PROT_WRITE) == 0) return;
  }
  if ((handler_before.sa_flags & SA_SIGINFO) != 0) return handler_before.sa_sigaction(number, fault, context);
  sigaction(SIGSEGV, &handler_before, nullptr);  // the instruction runs again, and faults there
}

MemoryWatch::PageGuard* guard_pages(std::string_view bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(bytes.data());
  const std::uintptr_t start = (address + page_bytes() - 1) / page_bytes() * page_bytes();
  const std::uintptr_t end = (address + bytes.size()) / page_bytes() * page_bytes();
  auto* guard = std::ranges::find_if(page_guards, [](const auto& each) { return each.start == nullptr; });
  if (end <= start || guard == page_guards.end()) return nullptr;
  if (guards_in_use++ == 0) {
    struct sigaction ours {};
    ours.sa_sigaction = on_page_fault;
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &ours, &handler_before);
  }
  guard->toucher = nullptr;
  guard->size = end - start;
  guard->start = reinterpret_cast<char*>(start);
  mprotect(guard->start, guard->size, PROT_NONE);
  return guard;
}

void lift(MemoryWatch::PageGuard& guard) {
  if (guard.toucher == nullptr) mprotect(guard.start, guard.size, PROT_READ | PROT_WRITE);
  guard.start = nullptr;
  struct sigaction now {};
  sigaction(SIGSEGV, nullptr, &now);
  if (--guards_in_use == 0 && now.sa_sigaction == on_page_fault) sigaction(SIGSEGV, &handler_before, nullptr);
}

}  // namespace

MemoryWatch::MemoryWatch(std::string_view bytes) : guard_(guard_pages(bytes)) {
  for (const std::size_t offset : {std::size_t{0}, bytes.size() - 1, bytes.size() / 2, bytes.size() / 4}) {
    if (offset == 0 || offset >= sizeof(std::uint64_t)) watch_word(bytes, offset);
  }
}

MemoryWatch::~MemoryWatch() {
  if (guard_ != nullptr) lift(*guard_);
}

void MemoryWatch::watch_word(std::string_view bytes, std::size_t offset) {
  const auto start = reinterpret_cast<std::uintptr_t>(bytes.data());
  std::uintptr_t width = sizeof(std::uint64_t);
  const auto word = [&] { return (start + offset) / width * width; };
  while (word() < start || word() + width > start + bytes.size()) width /= 2;

  perf_event_attr wanted{.type = PERF_TYPE_BREAKPOINT, .size = sizeof wanted};
  wanted.bp_type = HW_BREAKPOINT_RW;
  wanted.bp_addr = word();
  wanted.bp_len = width;
  wanted.sample_period = 1;
  wanted.sample_type = PERF_SAMPLE_IP;
  wanted.exclude_kernel = wanted.exclude_hv = 1;
  Descriptor event(static_cast<int>(syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
  if (!event.is_open()) return;
  void* samples = mmap(nullptr, 2 * page_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, event.number(), 0);
  if (samples == MAP_FAILED) return;
  constexpr std::size_t kLongestReadAhead = 128;
  watchpoints_.push_back({std::move(event),
                          {samples, [](void* mapped) { munmap(mapped, 2 * page_bytes()); }},
                          offset < kLongestReadAhead && bytes.size() > kLongestReadAhead});
}

const void* MemoryWatch::toucher() const {
  if (earlier_toucher_ != nullptr) return earlier_toucher_;
  if (guard_ != nullptr && guard_->toucher != nullptr) return guard_->toucher;
  for (const Watchpoint& point : watchpoints_) {
    const auto* ring = static_cast<const volatile perf_event_mmap_page*>(point.samples.get());
    if (ring->data_head == 0) continue;
    const char* after = nullptr;
    std::memcpy(&after, static_cast<const char*>(point.samples.get()) + page_bytes() + sizeof(perf_event_header),
                sizeof after);
    // The C library's string functions read past the end of a neighbour. Its copies reach the other words too.
    if (!point.is_near_start || !contains(library_holding(after), "/libc.so")) return after - 1;
  }
  return nullptr;
}

void MemoryWatch::narrow() {
  earlier_toucher_ = toucher();
  if (watchpoints_.size() > 1) watchpoints_.resize(1);
}

std::optional<std::uint64_t> hash_if_mapped(std::string_view bytes) {
  constexpr std::size_t kPieceBytes = 1 << 16;
  std::string piece;
  std::uint64_t hash = 0;
  for (; !bytes.empty(); bytes.remove_prefix(piece.size())) {
    piece.resize(std::min(bytes.size(), kPieceBytes));
    const iovec to{piece.data(), piece.size()};
    const iovec from{const_cast<char*>(bytes.data()), piece.size()};
    const ssize_t count = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
    if (count < 0 && errno != EFAULT) {
      bytes.copy(piece.data(), piece.size());  // the call is denied here
    } else if (count != static_cast<ssize_t>(piece.size())) {
      return std::nullopt;
    }
    hash = hash * 31 + std::hash<std::string>{}(piece);
  }
  return hash;
}

}  // namespace clrepro

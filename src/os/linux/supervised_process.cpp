#include "os/linux/supervised_process.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fcntl.h>
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <future>
#include <mutex>
#include <set>

#include "os/descriptor.hpp"
#include "os/self_stacks.hpp"
#include "os/unwinder.hpp"
#include "util/lookup.hpp"

namespace clrepro {

using namespace std::chrono_literals;

/// What the owner and the supervising thread both see.
struct SupervisedProcess::Shared {
  int pid = 0;
  bool takes_stacks = false;
  bool traced = false;
  Descriptor ended_event{eventfd(0, EFD_CLOEXEC)};
  std::atomic<bool> stacks_wanted = false;
  std::atomic<bool> exit_expected = false;

  std::mutex mutex;
  std::condition_variable changed;
  std::optional<ExitStatus> status;
  Stacks stacks;
  int fault_signal = 0;
  std::set<int> threads_at_fault;

  void signal_if_running(int target, int number) {
    const std::lock_guard lock(mutex);
    if (!status) kill(target, number);
  }
  bool wait_for_end(std::chrono::seconds limit) {
    std::unique_lock lock(mutex);
    return changed.wait_for(lock, limit, [&] { return status.has_value(); });
  }
  /// The first fault of a thread is the cause, and later ones are its handlers at work. The exception is SIGFPE, which
  /// drivers catch by the thousand to define integer division by zero.
  bool wants_fault(int thread, int number, bool has_handler) {
    const std::lock_guard lock(mutex);
    if (has_handler && number == SIGFPE) return false;
    return threads_at_fault.insert(thread).second && (fault_signal == 0 || !has_handler);
  }
  bool has_stacks() {
    const std::lock_guard lock(mutex);
    return !stacks.empty();
  }
  void keep(Stacks taken, int number) {
    std::stable_partition(taken.begin(), taken.end(), [](const ThreadStack& stack) { return stack.faulted; });
    const std::lock_guard lock(mutex);
    stacks = std::move(taken);
    fault_signal = number;
  }
  void end(int wait_status) {
    const std::lock_guard lock(mutex);
    kill(-pid, SIGKILL);
    status = ExitStatus::from_wait_status(wait_status);
    eventfd_write(ended_event.number(), 1);
    changed.notify_all();
  }
};

namespace {

using Shared = SupervisedProcess::Shared;

std::string thread_file(int process, int thread, const std::string& name) {
  return read_text_if_any(fs::path("/proc") / std::to_string(process) / "task" / std::to_string(thread) / name);
}

std::set<int> threads_of(int process) {
  std::set<int> threads;
  for (const fs::path& entry : list_folder(fs::path("/proc") / std::to_string(process) / "task")) {
    threads.insert(std::stoi(entry.filename().string()));
  }
  return threads;
}

std::string thread_name(int process, int thread) {
  return thread == process ? "main" : std::string(trim(thread_file(process, thread, "comm")));
}

/// Serves the ptrace stops of every thread until the process ends.
class Tracer {
 public:
  explicit Tracer(Shared& shared) : shared_(shared) {}

  void run() {
    for (;;) {
      Stop stop;
      if (pending_.empty()) {
        stop.thread = waitpid(-1, &stop.status, __WALL | __WNOTHREAD);
        if (stop.thread < 0 && errno == EINTR) continue;
      } else {
        stop = pending_.front();
        pending_.pop_front();
      }
      if (WIFSTOPPED(stop.status)) {
        ptrace(PTRACE_CONT, stop.thread, nullptr, static_cast<long>(signal_to_deliver(stop)));
      } else if (stop.thread == shared_.pid || stop.thread < 0) {
        shared_.end(stop.status);
        return;
      }
    }
  }

 private:
  struct Stop {
    int thread = 0;
    int status = 0;
  };

  int signal_to_deliver(const Stop& stop) {
    const int event = stop.status >> 16;
    const int number = WSTOPSIG(stop.status);
    if (event == PTRACE_EVENT_EXIT && !shared_.exit_expected && ends_process(stop.thread) && !shared_.has_stacks()) {
      shared_.keep(take_stacks(stop.thread, true), 0);
    }
    if (event != 0) return 0;
    if (number == SIGSTOP && shared_.stacks_wanted.exchange(false)) {
      shared_.keep(take_stacks(stop.thread, false), 0);
      kill(-shared_.pid, SIGKILL);
      return 0;
    }
    if (is_fault_signal(number) && shared_.wants_fault(stop.thread, number, has_handler(number))) {
      shared_.keep(take_stacks(stop.thread, true), number);
    }
    return number;
  }

  bool ends_process(int thread) const {
    return thread_file(shared_.pid, thread, "syscall").starts_with(std::to_string(SYS_exit_group) + " ");
  }

  bool has_handler(int number) const {
    const std::string status = thread_file(shared_.pid, shared_.pid, "status");
    const auto field = status.find("SigCgt:\t");
    if (field == std::string::npos) return false;
    return (parse_unsigned(status.substr(field + 8, 16), 16).value_or(0) >> (number - 1) & 1U) != 0;
  }

  Stacks take_stacks(int stopped_thread, bool is_at_fault) {
    const std::set<int> threads = threads_of(shared_.pid);
    std::set<int> running = threads;
    running.erase(stopped_thread);
    for (const Stop& stop : pending_) running.erase(stop.thread);
    for (const int thread : running) ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
    // A thread that is stuck inside the kernel never stops; it is listed without frames.
    for (const Deadline limit = deadline_in(2); !running.empty() && Clock::now() < limit;) {
      Stop stop;
      stop.thread = waitpid(-1, &stop.status, __WALL | __WNOTHREAD | WNOHANG);
      if (stop.thread > 0) pending_.push_back(stop);
      if (running.erase(stop.thread) == 0) std::this_thread::sleep_for(200us);
    }
    Unwinder unwinder(shared_.pid);
    Stacks stacks;
    for (const int thread : threads) {
      stacks.push_back({thread_name(shared_.pid, thread), is_at_fault && thread == stopped_thread,
                        running.contains(thread) ? std::vector<Frame>{} : unwinder.unwind(thread)});
    }
    return stacks;
  }

  Shared& shared_;
  std::deque<Stop> pending_;
};

/// Collects the stacks that an untraced process sends of itself, until it ends.
class Listener {
 public:
  Listener(Shared& shared, int socket) : shared_(shared), socket_(socket) {}

  void run() {
    int status = 0;
    while (waitpid(shared_.pid, &status, WNOHANG) == 0) {
      const auto report = next_report(10ms);
      if (report && report->reason != StackReport::Reason::asked) on_fault(*report);
      if (shared_.stacks_wanted.exchange(false)) {
        shared_.keep(take_stacks({}), 0);
        kill(-shared_.pid, SIGKILL);
      }
    }
    shared_.end(status);
  }

 private:
  std::optional<StackReport> next_report(std::chrono::milliseconds limit) const {
    pollfd polled{socket_, POLLIN, 0};
    if (poll(&polled, 1, static_cast<int>(limit.count())) <= 0) return std::nullopt;
    StackReport report;
    if (recv(socket_, &report, sizeof report, 0) == sizeof report && report.count <= report.addresses.size()) {
      return report;
    }
    std::this_thread::sleep_for(1ms);  // the socket is closed, and the process about to end
    return std::nullopt;
  }

  void on_fault(const StackReport& report) {
    ++waiting_threads_;
    if (shared_.wants_fault(report.thread, report.signal, false)) {
      shared_.keep(take_stacks({{report.thread, report}}), report.signal);
    }
    for (; waiting_threads_ > 0; --waiting_threads_) send_some(socket_, "!");
  }

  Stacks take_stacks(std::map<int, StackReport> reports) {
    const int faulted = reports.empty() ? 0 : reports.begin()->first;
    const std::set<int> threads = threads_of(shared_.pid);
    for (const int thread : threads) {
      if (thread != faulted) syscall(SYS_tgkill, shared_.pid, thread, stack_request_signal());
    }
    // A thread that blocks the signal never answers; it is listed without frames.
    for (const Deadline limit = deadline_in(1); reports.size() < threads.size() && Clock::now() < limit;) {
      const auto report = next_report(50ms);
      if (!report) continue;
      reports.emplace(report->thread, *report);
      if (report->reason != StackReport::Reason::asked) ++waiting_threads_;
    }
    const Unwinder unwinder(shared_.pid);
    Stacks stacks;
    for (const int thread : threads) {
      const StackReport& report = reports[thread];
      stacks.push_back({thread_name(shared_.pid, thread), thread == faulted,
                        unwinder.symbolise({report.addresses.data(), report.count})});
    }
    return stacks;
  }

  Shared& shared_;
  int socket_;
  int waiting_threads_ = 0;
};

/// A pipe that we hold at both ends. When we die, one end closes first, and the kernel then sends SIGKILL in place of
/// SIGIO to the owner of the other: the child's whole process group.
Link tie_to_our_life(int group) {
  Link pipe = make_output_pipe();
  for (const int end : {pipe.ours.number(), pipe.theirs.number()}) {
    fcntl(end, F_SETSIG, SIGKILL);
    fcntl(end, F_SETOWN, -group);
    fcntl(end, F_SETFL, O_ASYNC);
  }
  return pipe;
}

/// One thread starts, traces and reaps the child, because the kernel ties all three to a thread.
void supervise(const std::shared_ptr<Shared>& shared, const Command& command, Descriptors descriptors,
               std::promise<void> started) {
  Link stack_link;
  Link lifeline;
  try {
    if (shared->takes_stacks) {
      stack_link = make_socket_link();
      descriptors[kStackSocket] = stack_link.theirs.number();
    }
    shared->pid = spawn(command, descriptors, Placement::own_group);
    lifeline = tie_to_our_life(shared->pid);
  } catch (...) {
    started.set_exception(std::current_exception());
    return;
  }
  stack_link.theirs = Descriptor();
  const long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXIT | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
  shared->traced = shared->takes_stacks && ptrace(PTRACE_SEIZE, shared->pid, nullptr, options) == 0;
  started.set_value();
  // With nothing traced, a tracer just waits for the end.
  if (shared->traced || !shared->takes_stacks) {
    Tracer(*shared).run();
  } else {
    Listener(*shared, stack_link.ours.number()).run();
  }
}

}  // namespace

SupervisedProcess::SupervisedProcess(Command command, Descriptors descriptors, bool takes_stacks)
    : shared_(std::make_shared<Shared>()) {
  shared_->takes_stacks = takes_stacks;
  std::promise<void> started;
  std::future<void> outcome = started.get_future();
  supervisor_ = std::thread(supervise, shared_, std::move(command), std::move(descriptors), std::move(started));
  try {
    outcome.get();
  } catch (...) {
    supervisor_.join();
    throw;
  }
}

SupervisedProcess::~SupervisedProcess() {
  kill_and_wait();
}

bool SupervisedProcess::is_traced() const {
  return shared_->traced;
}

bool SupervisedProcess::has_ended() const {
  return shared_->wait_for_end(0s);
}

int SupervisedProcess::ended_descriptor() const {
  return shared_->ended_event.number();
}

void SupervisedProcess::forget_faults() {
  const std::lock_guard lock(shared_->mutex);
  shared_->stacks.clear();
  shared_->fault_signal = 0;
  shared_->threads_at_fault.clear();
}

void SupervisedProcess::expect_exit() {
  shared_->exit_expected = true;
}

Ending SupervisedProcess::finish() {
  shared_->stacks_wanted = true;
  if (shared_->traced) shared_->signal_if_running(shared_->pid, SIGSTOP);
  if (shared_->takes_stacks) shared_->wait_for_end(15s);
  kill_and_wait();
  const std::lock_guard lock(shared_->mutex);
  Ending ending{shared_->status.value_or(ExitStatus{SIGKILL, 0}), shared_->stacks};
  const bool clean_exit = shared_->exit_expected && ending.status.succeeded();
  if (shared_->fault_signal != 0 && !clean_exit) ending.status = {shared_->fault_signal, 0};
  return ending;
}

void SupervisedProcess::kill_and_wait() {
  if (!supervisor_.joinable()) return;
  shared_->exit_expected = true;
  shared_->signal_if_running(-shared_->pid, SIGKILL);
  shared_->signal_if_running(shared_->pid, SIGKILL);  // it may have left its group
  // A process stuck in a kernel driver cannot be killed, and must not hold us with it.
  if (shared_->wait_for_end(10s)) {
    supervisor_.join();
  } else {
    supervisor_.detach();
  }
}

}  // namespace clrepro

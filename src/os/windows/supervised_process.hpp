#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "os/child.hpp"
#include "os/windows/win32.hpp"

namespace clrepro {

struct InheritedHandles {
  HANDLE output = nullptr;
  HANDLE errors = nullptr;
  std::vector<HANDLE> all;  ///< each once
};

/// A process in a job of its own, which ends with this object or with us. With `takes_stacks` we are its debugger, and
/// so see a fault before any handler of its own does.
class SupervisedProcess {
 public:
  /// `on_end` is called from another thread.
  SupervisedProcess(const Command& command, InheritedHandles handles, bool takes_stacks, std::function<void()> on_end);
  SupervisedProcess(const SupervisedProcess&) = delete;
  SupervisedProcess& operator=(const SupervisedProcess&) = delete;
  ~SupervisedProcess();

  bool has_ended() const { return has_ended_; }
  void forget_faults();
  void expect_exit() { expects_exit_ = true; }
  Ending finish();

 private:
  void start(const Command& command, InheritedHandles& handles, bool takes_stacks);
  void follow_debug_events();
  /// How the process is to go on.
  DWORD note_exception(const DEBUG_EVENT& event);
  /// The thread `faulting` comes first, if there is one.
  Stacks take_stacks(DWORD faulting);

  Handle job_;
  Handle process_;
  std::atomic<bool> has_ended_ = false;
  std::atomic<bool> expects_exit_ = false;
  std::mutex mutex_;
  std::map<DWORD, HANDLE> threads_;  ///< the system owns these handles
  std::optional<Ending> fault_;
  bool was_killed_ = false;
  std::thread watcher_;
};

}  // namespace clrepro

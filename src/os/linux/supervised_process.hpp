#pragma once

#include <memory>
#include <thread>

#include "os/child.hpp"
#include "os/linux/spawn.hpp"
#include "os/process.hpp"
#include "util/stack.hpp"

namespace clrepro {

/// A child process whose crash, sudden exit or hang leaves stacks. They are taken from outside through ptrace, because
/// the child's libraries may replace any signal handler. Where ptrace is denied, the child must call
/// `install_stack_reporters`. The child should do nothing risky until it is told to.
class SupervisedProcess {
 public:
  SupervisedProcess(Command command, Descriptors descriptors, bool takes_stacks);
  SupervisedProcess(const SupervisedProcess&) = delete;
  SupervisedProcess& operator=(const SupervisedProcess&) = delete;
  /// Kills the child and all that it started.
  ~SupervisedProcess();

  bool is_traced() const;
  bool has_ended() const;
  /// Readable once the child has ended.
  int ended_descriptor() const;
  /// The child has outlived any fault so far, so a handler dealt with it.
  void forget_faults();
  /// The coming exit is intended, and needs no stacks.
  void expect_exit();
  /// How the child ended. One that still runs has its stacks taken and is killed.
  Ending finish();

  struct Shared;

 private:
  void kill_and_wait();

  std::shared_ptr<Shared> shared_;
  std::thread supervisor_;
};

}  // namespace clrepro

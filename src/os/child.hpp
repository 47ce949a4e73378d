#pragma once

#include <functional>
#include <memory>
#include <span>

#include "os/process.hpp"
#include "util/blob.hpp"
#include "util/stack.hpp"

namespace clrepro {

struct Ending {
  ExitStatus status;  ///< the signal is the fault's, even when a handler turned it into an exit
  Stacks stacks;      ///< of all threads, the faulting one first; empty when none could be taken
};

/// One pipe from a child. Of more than `limit` bytes, the start and the end are kept.
struct OutputPipe {
  std::vector<int> descriptors;  ///< the child's, such as 1 and 2
  std::size_t limit = 1 << 20;
};

struct ChildSettings {
  Command command;
  std::vector<OutputPipe> outputs;
  bool has_channel = false;  ///< a line in both directions, which the child finds at kChildChannel
  /// A crash, sudden exit or hang leaves stacks. The child should then do nothing risky until it is told to.
  bool takes_stacks = false;
};

/// A process of ours, with its pipes. Destroying this ends it and all that it started.
class Child {
 public:
  explicit Child(ChildSettings settings);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// The bytes go out on the channel during `wait`.
  void send(std::vector<Blob> chunks);
  /// Sends and collects until the child ends, or `receive` returns true; false at the deadline. `receive` is called
  /// when there may be something to `read`. Throws Interrupted on Ctrl-C.
  bool wait(Deadline deadline, const std::function<bool()>& receive = nullptr);
  /// From the channel; 0 when nothing is there.
  std::size_t read(std::span<char> buffer);
  /// What came through one of the settings' outputs since the last call.
  std::string take_output(std::size_t pipe);

  /// Any thread may ask this.
  bool has_ended() const;
  /// False where ptrace is denied. A child whose stacks are wanted must then call `install_stack_reporters`.
  bool is_traced() const;
  /// The child has outlived any fault so far, so a handler dealt with it.
  void forget_faults();
  /// The coming exit is intended, and needs no stacks.
  void expect_exit();
  /// How the child ended. One that still runs has its stacks taken and is killed.
  Ending finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clrepro

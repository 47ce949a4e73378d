#include "os/child.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>

#include "os/child_setup.hpp"
#include "os/interrupt.hpp"
#include "os/windows/supervised_process.hpp"
#include "util/bounded_log.hpp"

namespace clrepro {
namespace {

constexpr DWORD kPipeSize = 1 << 20;

struct PipeEnds {
  Handle ours;
  Handle theirs;
};

PipeEnds make_pipe(bool child_writes) {
  HANDLE reading = nullptr;
  HANDLE writing = nullptr;
  if (CreatePipe(&reading, &writing, nullptr, kPipeSize) == 0) fail_with_last_error("make a pipe");
  PipeEnds ends{Handle(child_writes ? reading : writing), Handle(child_writes ? writing : reading)};
  SetHandleInformation(ends.theirs.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  return ends;
}

/// It never waits.
std::size_t read_present(const Handle& pipe, std::span<char> buffer) {
  DWORD count = 0;
  if (!pipe || PeekNamedPipe(pipe.get(), nullptr, 0, nullptr, &count, nullptr) == 0 || count == 0) return 0;
  count = static_cast<DWORD>(std::min<std::size_t>(count, buffer.size()));
  return ReadFile(pipe.get(), buffer.data(), count, &count, nullptr) != 0 ? count : 0;
}

struct CollectedPipe {
  Handle end;
  BoundedLog log;

  /// The bound is for a thread that never stops writing.
  bool collect() {
    constexpr int kMostReads = 128;
    std::array<char, 16384> buffer{};
    int reads = 0;
    for (std::size_t count = 0; reads < kMostReads && (count = read_present(end, buffer)) > 0; ++reads)
      log.append({buffer.data(), count});
    return reads > 0;
  }
};

}  // namespace

/// Windows cannot wait for several anonymous pipes. So threads serve the channel, and the outputs are polled.
struct Child::State {
  std::mutex mutex;
  std::condition_variable changed;
  std::string received;
  std::deque<Blob> unsent;
  bool is_channel_open = false;
  bool is_closing = false;
  Handle to_child;
  Handle from_child;
  std::vector<CollectedPipe> pipes;
  std::optional<SupervisedProcess> process;
  std::vector<std::thread> threads;

  template <typename Change>
  void announce(Change change) {
    const std::lock_guard lock(mutex);
    change();
    changed.notify_all();
  }

  void keep_receiving() {
    std::string buffer(kPipeSize, '\0');
    for (DWORD count = 0; ReadFile(from_child.get(), buffer.data(), kPipeSize, &count, nullptr) != 0;) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return received.size() < kPipeSize || is_closing; });
      received.append(buffer, 0, count);
      changed.notify_all();
    }
    announce([&] { is_channel_open = false; });
  }

  void keep_sending() {
    for (std::unique_lock lock(mutex);; lock.lock()) {
      changed.wait(lock, [&] { return !unsent.empty() || is_closing; });
      if (is_closing) return;
      const Blob chunk = std::move(unsent.front());
      unsent.pop_front();
      lock.unlock();
      DWORD count = 0;
      for (std::string_view rest = chunk.view(); !rest.empty(); rest.remove_prefix(count)) {
        const auto size = static_cast<DWORD>(std::min<std::size_t>(rest.size(), kPipeSize));
        if (WriteFile(to_child.get(), rest.data(), size, &count, nullptr) == 0) return;
      }
    }
  }
};

Child::Child(ChildSettings settings) : state_(std::make_unique<State>()) {
  State& state = *state_;
  InheritedHandles inherited;
  std::vector<Handle> childs_ends;
  const auto connect = [&](const std::vector<int>& descriptors, bool child_writes) {
    PipeEnds ends = make_pipe(child_writes);
    HANDLE theirs = inherited.all.emplace_back(childs_ends.emplace_back(std::move(ends.theirs)).get());
    for (const int descriptor : descriptors) {
      if (descriptor == 1) inherited.output = theirs;
      if (descriptor == 2) inherited.errors = theirs;
      settings.command.variables[handle_variable(descriptor, child_writes)] = std::to_string(HandleToULong(theirs));
    }
    return std::move(ends.ours);
  };
  for (const OutputPipe& output : settings.outputs)
    state.pipes.push_back({connect(output.descriptors, true), BoundedLog(output.limit)});
  if (settings.has_channel) {
    state.to_child = connect({kChildChannel}, false);
    state.from_child = connect({kChildChannel}, true);
  }
  state.process.emplace(settings.command, std::move(inherited), settings.takes_stacks,
                        [&state] { state.announce([] {}); });
  state.is_channel_open = settings.has_channel;
  if (!settings.has_channel) return;
  state.threads.emplace_back(&State::keep_receiving, &state);
  state.threads.emplace_back(&State::keep_sending, &state);
}

Child::~Child() {
  state_->process.reset();
  state_->announce([&] { state_->is_closing = true; });
  for (std::thread& thread : state_->threads) thread.join();
}

void Child::send(std::vector<Blob> chunks) {
  state_->announce([&] { state_->unsent.assign(chunks.begin(), chunks.end()); });
}

bool Child::wait(Deadline deadline, const std::function<bool()>& receive) {
  constexpr auto kPollingTime = std::chrono::milliseconds(10);
  State& state = *state_;
  while (Clock::now() < deadline) {
    throw_if_interrupted();
    bool is_printing = false;
    for (CollectedPipe& pipe : state.pipes) is_printing |= pipe.collect();
    std::unique_lock lock(state.mutex);
    const auto has_message = [&] { return receive && !state.received.empty(); };
    // The last message may still be on its way when the process has ended.
    const auto is_over = [&] { return has_ended() && !(receive && state.is_channel_open); };
    if (!is_printing) state.changed.wait_for(lock, kPollingTime, [&] { return has_message() || is_over(); });
    const bool was_over = is_over();
    const bool had_message = has_message();
    lock.unlock();
    if ((had_message && receive()) || was_over) return true;
  }
  return false;
}

std::size_t Child::read(std::span<char> buffer) {
  std::size_t count = 0;
  state_->announce([&] {
    count = state_->received.copy(buffer.data(), buffer.size());
    state_->received.erase(0, count);
  });
  return count;
}

std::string Child::take_output(std::size_t pipe) {
  state_->pipes.at(pipe).collect();
  return state_->pipes[pipe].log.take();
}

bool Child::has_ended() const {
  return state_->process->has_ended();
}

bool Child::is_traced() const {
  return true;
}

void Child::forget_faults() {
  state_->process->forget_faults();
}

void Child::expect_exit() {
  state_->process->expect_exit();
}

Ending Child::finish() {
  return state_->process->finish();
}

Clock::time_point Clock::now() {
  return std::chrono::steady_clock::now();
}

}  // namespace clrepro

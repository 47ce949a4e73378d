#include "os/child.hpp"

#include <deque>
#include <optional>

#include "os/child_setup.hpp"
#include "os/descriptor.hpp"
#include "os/linux/supervised_process.hpp"
#include "util/bounded_log.hpp"

namespace clrepro {
namespace {

std::size_t read_while_open(Descriptor& stream, std::span<char> buffer) {
  if (!stream.is_open()) return 0;
  const auto count = read_some(stream.number(), buffer);
  if (!count) stream = Descriptor();
  return count.value_or(0);
}

struct CollectedPipe {
  Descriptor end;
  BoundedLog log;

  bool collect() {
    std::array<char, 16384> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const std::size_t count = read_while_open(end, buffer);
    log.append({buffer.data(), count});
    return count > 0;
  }
};

}  // namespace

struct Child::State {
  Descriptor channel;
  std::deque<Blob> unsent;
  std::vector<CollectedPipe> pipes;
  std::optional<SupervisedProcess> process;
};

Child::Child(ChildSettings settings) : state_(std::make_unique<State>()) {
  Descriptors descriptors;
  std::vector<Descriptor> childs_ends;
  const auto hand_over = [&](Link link, const std::vector<int>& numbers) {
    for (const int number : numbers) descriptors[number] = link.theirs.number();
    childs_ends.push_back(std::move(link.theirs));
    return std::move(link.ours);
  };
  for (const OutputPipe& output : settings.outputs)
    state_->pipes.push_back({hand_over(make_output_pipe(), output.descriptors), BoundedLog(output.limit)});
  if (settings.has_channel) state_->channel = hand_over(make_socket_link(), {kChildChannel});
  state_->process.emplace(std::move(settings.command), descriptors, settings.takes_stacks);
}

Child::~Child() = default;

void Child::send(std::vector<Blob> chunks) {
  state_->unsent.assign(std::make_move_iterator(chunks.begin()), std::make_move_iterator(chunks.end()));
}

bool Child::wait(Deadline deadline, const std::function<bool()>& receive) {
  enum : std::size_t { incoming, outgoing, ended, first_pipe };
  std::deque<Blob>& unsent = state_->unsent;
  for (;;) {
    const int channel = state_->channel.number();
    std::vector<Awaited> awaited{
        {receive ? channel : -1}, {unsent.empty() ? -1 : channel, true}, {state_->process->ended_descriptor()}};
    for (const CollectedPipe& pipe : state_->pipes) awaited.push_back({pipe.end.number()});
    if (!await_any(awaited, deadline)) return false;

    for (std::size_t pipe = 0; pipe < state_->pipes.size(); ++pipe) {
      if (awaited[first_pipe + pipe].ready) state_->pipes[pipe].collect();
    }
    if (awaited[outgoing].ready) {
      Blob& chunk = unsent.front();
      chunk = chunk.slice(send_some(channel, chunk.view()).value_or(chunk.size()));
      if (chunk.empty()) unsent.pop_front();
    }
    const bool may_have_message = receive && (awaited[incoming].ready || awaited[ended].ready);
    if ((may_have_message && receive()) || awaited[ended].ready) return true;
  }
}

std::size_t Child::read(std::span<char> buffer) {
  return read_while_open(state_->channel, buffer);
}

std::string Child::take_output(std::size_t pipe) {
  // All that was written so far is in the pipe by now. The bound is for a thread that never stops writing.
  constexpr int kMostReads = 64;
  CollectedPipe& collected = state_->pipes.at(pipe);
  int reads = 0;
  while (reads < kMostReads && collected.collect()) ++reads;
  return collected.log.take();
}

bool Child::has_ended() const {
  return state_->process->has_ended();
}

bool Child::is_traced() const {
  return state_->process->is_traced();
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

}  // namespace clrepro

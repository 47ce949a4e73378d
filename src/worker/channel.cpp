#include "worker/channel.hpp"

#include <cstdlib>

#include "os/child_setup.hpp"
#include "os/descriptor.hpp"
#include "os/self_stacks.hpp"

namespace clrepro {

std::optional<Parts> Channel::receive() {
  while (const auto count = read_some(kChildChannel, reader_.space())) {
    if (auto parts = reader_.advance(*count)) return parts;
  }
  return std::nullopt;
}

void Channel::send(const Reply& reply, Parts bulk) {
  bulk.insert(bulk.begin(), encode(reply));
  for (const Blob& chunk : frame_parts(bulk)) {
    for (std::string_view rest = chunk.view(); !rest.empty();) {
      const auto count = send_some(kChildChannel, rest);
      if (!count) std::_Exit(EXIT_FAILURE);
      rest.remove_prefix(*count);
    }
  }
}

void Channel::enter(Stage stage, std::optional<std::size_t> step) {
  site_ = {stage, "", step};
}

void Channel::announce(const char* call) {
  if (site_.call == call) return;
  site_.call = call;
  if (reports_own_stacks_) install_stack_reporters();
  send(site_);
}

}  // namespace clrepro

#include "os/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <tuple>

#include "os/interrupt.hpp"

namespace clrepro {
namespace {

thread_local Clock::duration time_suspended{};

Link make_link(std::array<int, 2> ends) {
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::optional<std::size_t> transferred(ssize_t result) {
  if (result > 0) return static_cast<std::size_t>(result);
  if (result < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
  return std::nullopt;
}

}  // namespace

Clock::time_point Clock::now() {
  return std::chrono::steady_clock::now() - time_suspended;
}

void fail_with_errno(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), "cannot " + action);
}

Descriptor::~Descriptor() {
  if (is_open()) close(number_);
}

void fill_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) std::ignore = open("/dev/null", O_RDWR);
  }
}

Link make_output_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_with_errno("make a pipe");
  return make_link(ends);
}

Link make_socket_link() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_with_errno("make a socket pair");
  return make_link(ends);
}

std::optional<std::size_t> read_some(int descriptor, std::span<char> buffer) {
  return transferred(read(descriptor, buffer.data(), buffer.size()));
}

std::optional<std::size_t> send_some(int socket, std::string_view bytes) {
  return transferred(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

bool await_any(std::span<Awaited> awaited, Deadline deadline) {
  std::vector<pollfd> polled;
  for (const Awaited& one : awaited) {
    polled.push_back({one.descriptor, static_cast<short>(one.for_writing ? POLLOUT : POLLIN), 0});
  }
  polled.push_back({interrupt_descriptor(), POLLIN, 0});
  for (;;) {
    const Deadline start = Clock::now();
    const auto slice =
        std::min(std::chrono::ceil<std::chrono::milliseconds>(deadline - start), std::chrono::milliseconds(250));
    if (slice.count() <= 0) return false;
    const int ready = poll(polled.data(), polled.size(), static_cast<int>(slice.count()));
    if (const auto taken = Clock::now() - start; taken > slice + std::chrono::seconds(1)) time_suspended += taken;
    throw_if_interrupted();
    if (ready < 0 && errno != EINTR) fail_with_errno("wait for a child process");
    if (ready <= 0) continue;
    for (std::size_t index = 0; index < awaited.size(); ++index) awaited[index].ready = polled[index].revents != 0;
    return true;
  }
}

}  // namespace clrepro

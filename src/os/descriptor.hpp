#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "os/clock.hpp"

namespace clrepro {

/// Throws a std::system_error that reads "cannot ACTION: CAUSE", from errno.
[[noreturn]] void fail_with_errno(const std::string& action);

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// Opens /dev/null for each of stdin, stdout and stderr that is closed, or the next file or pipe would take its number.
void fill_standard_streams();

/// A connection to a child process: our end never blocks, the child's does.
struct Link {
  Descriptor ours;
  Descriptor theirs;
};
Link make_output_pipe();
Link make_socket_link();

/// The bytes read: 0 when nothing is there yet, nothing at the end of the stream.
std::optional<std::size_t> read_some(int descriptor, std::span<char> buffer);
/// The bytes sent: 0 when the socket is full, nothing when its other end is gone.
std::optional<std::size_t> send_some(int socket, std::string_view bytes);

struct Awaited {
  int descriptor = -1;  ///< a negative one is passed over
  bool for_writing = false;
  bool ready = false;
};
/// Waits until one is ready; false at the deadline. Throws Interrupted on Ctrl-C.
bool await_any(std::span<Awaited> awaited, Deadline deadline);

}  // namespace clrepro

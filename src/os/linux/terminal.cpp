#include "os/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "os/process.hpp"

namespace clrepro {

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && variable("TERM") != "dumb";
}

bool wants_colour(std::FILE* stream) {
  return is_terminal(stream) && variable("NO_COLOR").empty();
}

unsigned terminal_width(std::FILE* stream) {
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace clrepro

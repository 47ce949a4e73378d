#include "os/clock.hpp"

#include <algorithm>

namespace clrepro {

Deadline deadline_in(double seconds) {
  constexpr double kLongestWait = 1e9;
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(std::min(seconds, kLongestWait)));
}

}  // namespace clrepro

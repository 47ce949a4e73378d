#include "os/child_group.hpp"

#include <sys/wait.h>

#include <csignal>

namespace clrepro {

ChildGroup::~ChildGroup() {
  if (leader_ != 0) finish();
}

bool ChildGroup::has_ended() const {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(leader_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

ExitStatus ChildGroup::finish() {
  kill(-leader_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(leader_, 0), &status, 0);
  return ExitStatus::from_wait_status(status);
}

}  // namespace clrepro

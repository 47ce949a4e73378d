#pragma once

#include "os/process.hpp"

namespace clrepro {

/// Ends and reaps a process group on every way out.
class ChildGroup {
 public:
  explicit ChildGroup(int leader) : leader_(leader) {}
  ChildGroup(const ChildGroup&) = delete;
  ChildGroup& operator=(const ChildGroup&) = delete;
  ~ChildGroup();

  bool has_ended() const;
  ExitStatus finish();

 private:
  int leader_;
};

}  // namespace clrepro

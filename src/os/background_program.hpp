#pragma once

#include "os/child_group.hpp"

namespace clrepro {

/// A program that runs while we do other work. Destroying this ends it and all that it started.
class BackgroundProgram {
 public:
  explicit BackgroundProgram(Command command);

  bool has_ended() const { return group_.has_ended(); }
  /// Both of its streams are in `output`.
  ProgramResult finish();

 private:
  int start(Command command) const;

  ScratchDirectory scratch_;
  ChildGroup group_;
};

}  // namespace clrepro

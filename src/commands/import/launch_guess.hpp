#pragma once

#include <string>
#include <vector>

#include "source/kernel_signature.hpp"
#include "util/json.hpp"

namespace clrepro {

/// A value of host.json, and the comment beside it.
struct CommentedValue {
  std::string key;
  Json value;
  std::string comment;
};

struct GuessedLaunch {
  std::string kernel;
  Sizes global;
  Sizes local;
  std::vector<CommentedValue> arguments;
};

/// The host's side of some kernels, made up from their signatures and from how they use their parameters.
struct HostGuess {
  std::vector<CommentedValue> memory;
  std::vector<GuessedLaunch> launches;
  Strings extensions;
  bool has_images = false;
  Strings guesses;
  Strings missing;
};

/// Adds a launch with memory of its own. Sizes that are empty are chosen.
void guess_launch(const KernelSignature& kernel, const Sizes& global, const Sizes& local, HostGuess& host);

}  // namespace clrepro

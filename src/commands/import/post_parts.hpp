#pragma once

#include <string>
#include <vector>

#include "util/blob.hpp"
#include "util/text.hpp"

namespace clrepro {

struct PostParts {
  std::string kernel;  ///< OpenCL C; empty when the post holds none
  bool is_cut_off = false;
  std::string prose;  ///< with a pointer wherever something long was taken out
  FileTree attachments;
};

/// Sorts a post's lines into the first kernel with what it needs, prose, and listings such as logs, IL and ISA.
PostParts split_post(const Strings& lines);

}  // namespace clrepro

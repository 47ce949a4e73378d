#pragma once

#include <future>
#include <string>
#include <vector>

#include "util/blob.hpp"

namespace clrepro {

/// SHA-256 of files, those of large ones worked out on other threads while the caller does something else.
class FileHashes {
 public:
  void start(const FileTree& files);
  std::string of(const Blob& content) const;

 private:
  struct Started {
    Blob content;  ///< held, so that its address stays its own
    std::shared_future<std::string> hash;
  };
  const Started* find(const Blob& content) const;

  std::vector<Started> started_;
};

}  // namespace clrepro

#include "bundle/file_hashes.hpp"

#include "util/sha256.hpp"

namespace clrepro {

void FileHashes::start(const FileTree& files) {
  constexpr std::size_t kSmallestHashedAside = 32 << 20;
  for (const auto& [name, content] : files) {
    if (content.size() >= kSmallestHashedAside && find(content) == nullptr)
      started_.push_back({content, std::async(std::launch::async, sha256, content.view())});
  }
}

std::string FileHashes::of(const Blob& content) const {
  const Started* started = find(content);
  return started != nullptr ? started->hash.get() : sha256(content.view());
}

const FileHashes::Started* FileHashes::find(const Blob& content) const {
  for (const Started& started : started_) {
    if (started.content.data() == content.data() && started.content.size() == content.size()) return &started;
  }
  return nullptr;
}

}  // namespace clrepro

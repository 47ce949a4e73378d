#include "bundle/bundle_start.hpp"

#include <ctime>

#include "os/interrupt.hpp"
#include "os/process.hpp"
#include "util/error.hpp"
#include "util/sha256.hpp"

namespace clrepro {
namespace {

std::int64_t creation_time() {
  const std::string fixed = variable("SOURCE_DATE_EPOCH");
  if (fixed.empty()) return std::time(nullptr);
  const auto seconds = parse_unsigned(fixed);
  if (!seconds || *seconds > 1ULL << 36U)
    fail("SOURCE_DATE_EPOCH is \"{}\"; it must be a number of seconds since 1970", fixed);
  return static_cast<std::int64_t>(*seconds);
}

std::string top_folder_of(const Case& subject) {
  return slug(subject.name, 60);
}

FileTree large_files_of(const Case& subject) {
  constexpr std::size_t kSmallest = 32 << 20;
  FileTree large;
  for (const auto& [name, content] : subject.files) {
    if (content.size() >= kSmallest) large["case/" + name] = content;
  }
  return large;
}

}  // namespace

BundleStart::BundleStart(const fs::path& path, const Case& subject)
    : top_folder_(top_folder_of(subject)),
      created_(creation_time()),
      large_files_(large_files_of(subject)),
      zip_(path, created_),
      hashes_(std::async(large_files_.empty() ? std::launch::deferred : std::launch::async,
                         [this] { return write_large_files(); })) {}

bool BundleStart::gains_time(const Case& subject) {
  return !large_files_of(subject).empty();
}

bool BundleStart::fits(const Case& subject) const {
  const auto is_same = [](const auto& left, const auto& right) {
    return left.first == right.first && left.second.data() == right.second.data() &&
           left.second.size() == right.second.size();
  };
  return top_folder_of(subject) == top_folder_ && std::ranges::equal(large_files_of(subject), large_files_, is_same);
}

void BundleStart::finish(const FileTree& rest) {
  zip_.add(below_top_folder(rest));
  zip_.finish();
}

FileTree BundleStart::below_top_folder(const FileTree& files) const {
  FileTree entries;
  for (const auto& [name, content] : files) entries[fmt::format("{}/{}", top_folder_, name)] = content;
  return entries;
}

std::map<std::string, std::string> BundleStart::write_large_files() {
  zip_.add(below_top_folder(large_files_));
  std::map<std::string, std::string> hashes;
  for (const auto& [name, content] : large_files_) {
    PassingReader reader(content);
    hashes[name] = sha256_of_pieces([&] {
      if (zip_.is_cancelled()) throw Interrupted();
      return reader.next();
    });
  }
  return hashes;
}

}  // namespace clrepro

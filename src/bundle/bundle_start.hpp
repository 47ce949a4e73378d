#pragma once

#include <future>
#include <map>
#include <string>

#include "bundle/zip_writer.hpp"
#include "model/case.hpp"

namespace clrepro {

/// A bundle's zip with the case's large files, which another thread hashes and writes, so that the case can run
/// meanwhile. Destroying it leaves nothing.
class BundleStart {
 public:
  BundleStart(const fs::path& path, const Case& subject);
  BundleStart(const BundleStart&) = delete;
  BundleStart& operator=(const BundleStart&) = delete;
  ~BundleStart() { zip_.cancel(); }

  static bool gains_time(const Case& subject);
  /// Whether the case has kept its name and these files.
  bool fits(const Case& subject) const;
  const std::string& top_folder() const { return top_folder_; }
  std::int64_t created() const { return created_; }
  /// Waits for the thread, and gives the SHA-256 of each file that it wrote, by its path in the bundle. Only once.
  std::map<std::string, std::string> await_hashes() { return hashes_.get(); }
  /// Adds these files, by their paths in the bundle, and puts the zip in its place.
  void finish(const FileTree& rest);

 private:
  FileTree below_top_folder(const FileTree& files) const;
  std::map<std::string, std::string> write_large_files();

  std::string top_folder_;
  std::int64_t created_;
  FileTree large_files_;
  ZipWriter zip_;
  std::future<std::map<std::string, std::string>> hashes_;  ///< last, so that the thread ends before the rest goes
};

}  // namespace clrepro

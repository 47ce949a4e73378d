#include "os/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <thread>

#include "os/descriptor.hpp"
#include "os/interrupt.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kSmallestMappedFile = 1 << 20;

struct Unmapper {
  std::size_t size;
  void operator()(void* start) const { munmap(start, size); }
};

std::optional<std::string> read_to_end(const Descriptor& file) {
  std::string bytes;
  std::array<char, 16384> buffer{};
  for (;;) {
    const ssize_t count = read(file.number(), buffer.data(), buffer.size());
    if (count == 0) return bytes;
    if (count < 0) return std::nullopt;
    bytes.append(buffer.data(), static_cast<std::size_t>(count));
  }
}

Descriptor create_with(const fs::path& path, std::string_view bytes, const fs::path& name_in_errors) {
  std::error_code ignored;  // the open below reports the cause
  fs::create_directories(path.parent_path(), ignored);
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file.is_open()) fail_with_errno("write " + name_in_errors.string());
  while (!bytes.empty()) {
    throw_if_interrupted();
    const ssize_t count = write(file.number(), bytes.data(), std::min<std::size_t>(bytes.size(), 1 << 26));
    if (count < 0) fail_with_errno("write " + name_in_errors.string());
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return file;
}

}  // namespace

Blob read_file(const fs::path& path) {
  // Non-blocking, or opening a FIFO would wait for a writer.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!file.is_open() || fstat(file.number(), &status) != 0) {
    fail("cannot read {}: {}", path.string(), std::strerror(errno));
  }
  if (!S_ISREG(status.st_mode)) fail("cannot read {}: it is not a regular file", path.string());
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size >= kSmallestMappedFile) {
    void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
    if (start != MAP_FAILED) {
      return {std::shared_ptr<void>(start, Unmapper{size}), {static_cast<const char*>(start), size}};
    }
  }
  auto bytes = read_to_end(file);
  if (!bytes) fail("cannot read {}: {}", path.string(), std::strerror(errno));
  return Blob(std::move(*bytes));
}

std::string_view PassingReader::next() {
  constexpr std::size_t kPieceSize = 8 << 20;
  if (piece_.is_freed_by<Unmapper>()) {
    const auto into_page = reinterpret_cast<std::uintptr_t>(piece_.data()) % static_cast<std::size_t>(getpagesize());
    madvise(const_cast<char*>(piece_.data()) - into_page, into_page + piece_.size(), MADV_DONTNEED);
  }
  piece_ = rest_.slice(0, kPieceSize);
  rest_ = rest_.slice(piece_.size());
  return piece_.view();
}

std::string read_text_if_any(const fs::path& path) {
  return read_to_end(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))).value_or("");
}

void write_file(const fs::path& path, std::string_view bytes) {
  const fs::path aside = fmt::format("{}.{}.part", path.string(), gettid());
  try {
    const Descriptor file = create_with(aside, bytes, path);
    if (fsync(file.number()) != 0 || rename(aside.c_str(), path.c_str()) != 0) {
      fail_with_errno("write " + path.string());
    }
  } catch (...) {
    unlink(aside.c_str());
    throw;
  }
}

void write_tree(const fs::path& directory, const FileTree& files) {
  fs::create_directories(directory);
  for (const auto& [name, content] : files) create_with(directory / name, content.view(), directory / name);
}

void write_folder(const fs::path& directory, const FileTree& files) {
  const fs::path target = (real_path(directory) / "").parent_path();
  const fs::path aside = fmt::format("{}.{}.part", target.string(), gettid());
  try {
    write_tree(aside, files);
    if (rename(aside.c_str(), target.c_str()) != 0) fail_with_errno("write " + directory.string());
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(aside, ignored);
    throw;
  }
}

void check_writable(const fs::path& path) {
  std::error_code ignored;
  if (fs::exists(path, ignored) && !is_file(path)) {
    fail("cannot write {}: it is {}; name a file", path.string(), is_folder(path) ? "a folder" : "not a regular file");
  }
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (!is_folder(folder)) fail("cannot write {}: there is no folder {}", path.string(), folder.string());
  if (access(folder.c_str(), W_OK) != 0) fail("cannot write {}: {}", path.string(), std::strerror(errno));
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::vector<fs::path> list_folder(const fs::path& directory) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end; !error && entry != end; entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

Strings list_files_below(const fs::path& directory) {
  Strings names;
  for (const fs::path& entry : list_folder(directory)) {
    const std::string name = entry.filename().string();
    std::error_code ignored;
    if (name.starts_with('.')) continue;
    if (is_file(entry)) {
      names.push_back(name);
    } else if (!fs::is_symlink(entry, ignored)) {
      for (const std::string& below : list_files_below(entry)) names.push_back(fmt::format("{}/{}", name, below));
    }
  }
  return names;
}

fs::path real_path(const fs::path& path) {
  std::error_code error;
  fs::path resolved = fs::canonical(path, error);
  return error ? fs::absolute(path, error).lexically_normal() : resolved;
}

bool stays_inside(std::string_view relative_path) {
  const bool odd = std::any_of(relative_path.begin(), relative_path.end(),
                               [](char letter) { return letter == '\\' || static_cast<unsigned char>(letter) < ' '; });
  const bool drive = relative_path.size() > 1 && relative_path[1] == ':';
  return !relative_path.empty() && !odd && !drive && relative_path[0] != '/' && !has(split(relative_path, "/"), "..");
}

ScratchDirectory::ScratchDirectory() {
  const char* chosen = std::getenv("TMPDIR");
  const fs::path parent = real_path(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
  std::string pattern = (parent / "clrepro-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) fail_with_errno("make a scratch folder in " + parent.string());
  path_ = pattern;
}

ScratchDirectory::~ScratchDirectory() {
  // A child that was just killed may finish creating one more file.
  for (int attempt = 0; attempt < 5; ++attempt) {
    std::error_code error;
    fs::remove_all(path_, error);
    if (!error) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace clrepro

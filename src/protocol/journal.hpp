#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/step.hpp"

namespace clrepro {

// What the layer writes for `capture`. A journal is a row of frames: a JournalFrame, then a record or plain data.
// One build writes and reads it, and it lasts for one command.

constexpr const char* kJournalEnding = ".journal";

struct JournalFrame {
  std::uint64_t size = 0;
  std::uint64_t is_data = 0;
};

/// Data in the journal that holds the record.
struct DataPlace {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  bool operator==(const DataPlace&) const = default;
};

struct SeenDevice {
  std::string platform;
  std::string name;
  std::string driver_version;
  std::string library;

  auto operator<=>(const SeenDevice&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct SeenHeader {
  std::string path;  ///< absolute; for a header that was passed to clCompileProgram, its name
  std::string text;
};

/// How a build came to look in a folder.
enum class FolderUse { option, macro, working_folder, absolute_include };

struct SeenFolder {
  FolderUse use = FolderUse::option;
  std::string written;  ///< as the options or the source name it
  std::string path;
  std::vector<SeenHeader> headers;
};

enum class CodeKind { source, il, binary, linked, built_in };

/// A build, compile or link, written before the driver sees it.
struct BuildRecord {
  std::uint64_t id = 0;
  CodeKind kind = CodeKind::source;
  std::string code;
  std::string options;
  SeenDevice device;
  std::vector<SeenFolder> folders;
  std::vector<SeenHeader> passed_headers;
  std::vector<std::uint64_t> linked;
  bool specialised = false;
  std::string application;  ///< the process's name, which a script that starts it would hide
};

/// The application fetched a build's binary, and may make a program of it later.
struct BinaryRecord {
  std::uint64_t build = 0;
  std::uint64_t hash = 0;
};

/// Written at a process's first launch of a kernel of a build on a device.
struct KernelRecord {
  std::uint64_t counter = 0;  ///< its place in the shared state
  std::uint64_t build = 0;
  std::string name;
  SeenDevice device;
  std::uint64_t first_launch = 0;
};

/// A buffer, a part of one, an image, or an SVM or USM allocation.
struct SeenMemory {
  std::uint64_t id = 0;
  std::uint64_t root = 0;    ///< the id of a sub-buffer's parent; else its own
  std::uint64_t origin = 0;  ///< in the root
  std::uint64_t size = 0;
  std::uint64_t flags = 0;
  std::uint64_t root_flags = 0;
  std::optional<Image> image;
  Storage storage = Storage::object;
};

struct UnsetArgument {};

struct MemoryUse {
  std::size_t memory = 0;    ///< in the launch's list
  std::uint64_t offset = 0;  ///< of a pointer in its allocation
};

/// A LocalArgument is any that was given a size and no value.
using SeenArgument =
    std::variant<UnsetArgument, MemoryUse, NullArgument, LocalArgument, ValueArgument, SamplerArgument>;

/// Written once its inputs are saved, and before the driver sees it.
struct LaunchRecord {
  std::uint64_t number = 0;  ///< 0 for a kernel whose argument was refused, which is saved without data
  KernelRecord kernel;
  Sizes global;
  Sizes local;
  Sizes offset;
  std::vector<SeenArgument> arguments;
  std::vector<SeenMemory> memory;
  std::vector<DataPlace> inputs;  ///< one for each memory
  std::string obstacle;           ///< why it cannot be captured
};

struct LaunchEndRecord {
  std::uint64_t number = 0;
  std::int32_t error = 0;
  std::vector<DataPlace> outputs;  ///< one for each memory, or none
  std::string obstacle;            ///< why there are no outputs
};

struct ErrorRecord {
  std::string call;
  std::int32_t error = 0;
  std::uint64_t build = 0;          ///< the one that failed
  std::uint64_t first_suspect = 0;  ///< the oldest launch that may be the cause
  std::string log;
};

/// Something that the user should know was not captured.
struct NoteRecord {
  std::string text;
};

using JournalRecord =
    std::variant<BuildRecord, BinaryRecord, KernelRecord, LaunchRecord, LaunchEndRecord, ErrorRecord, NoteRecord>;

Blob encode_record(JournalRecord record);
/// The records in order. A frame that a kill cut short ends them.
std::vector<JournalRecord> decode_journal(const Blob& journal);
std::uint64_t hash_of_bytes(std::string_view bytes);

}  // namespace clrepro

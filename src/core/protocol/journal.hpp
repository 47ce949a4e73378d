#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/hazards/memory_hazards.hpp"
#include "core/model/environment.hpp"
#include "core/model/step.hpp"
#include "os/call_stack.hpp"

namespace clrepro {

// What the layer writes for `capture`. A journal is a row of frames: a JournalFrame, then a record or plain data.
// One build writes and reads it, and it lasts for one command.

/// A process has one journal of events, and launches with their data go into journals of their own.
constexpr const char* kJournalEnding = ".journal";
constexpr const char* kDataJournalEnding = ".data";
constexpr const char* kStagingEnding = ".staging";

struct JournalFrame {
  std::uint64_t size = 0;
  std::uint64_t is_data = 0;
};

/// Large data of a streamed run is not copied to a journal. The driver reads it into a slot, a file that the layer uses
/// again once the reader has let go of it. The file starts with a SlotHeader.
constexpr const char* kSlotEnding = ".slot";
constexpr std::size_t kSlotDataOffset = 64 << 10U;

struct SlotHeader {
  std::atomic<bool> is_taken;
};

/// Data in the journal that holds the record, or in a slot.
struct DataPlace {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t slot = 0;  ///< the number in its name; 0 for the journal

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
  Properties switches;      ///< the plain switches of drivers in its environment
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
  /// These four are the root's. Until a kernel has had it, `unwritten` is all that nothing wrote; then it is what the
  /// host did not write.
  ByteRanges unwritten;
  bool was_launched_on = false;
  std::uint64_t root_size = 0;
  std::uint64_t site = 0;  ///< where it was made

  ByteRange range() const { return {origin, origin + size}; }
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
  std::uint64_t site = 0;
  std::vector<std::uint64_t> argument_sites;
  bool may_print = false;
  bool has_slots = false;
};

struct LaunchEndRecord {
  std::uint64_t number = 0;
  std::int32_t error = 0;
  std::vector<DataPlace> outputs;      ///< one for each memory, or none
  std::string obstacle;                ///< why there are no outputs
  std::optional<std::string> printed;  ///< all that went to stdout meanwhile, if that was watched
  bool is_awaited = false;  ///< it counts among `unread_launches_in_slots`, whether or not its start was saved
};

struct ErrorRecord {
  std::string call;
  std::int32_t error = 0;
  std::uint64_t build = 0;          ///< the one that failed
  std::uint64_t first_suspect = 0;  ///< the oldest launch that may be the cause
  std::string log;
  std::uint64_t site = 0;
  std::uint64_t launches_before = 0;
  std::string kernel;  ///< of a refused launch, as is the number
  std::uint64_t launch = 0;
  std::string broken_condition;  ///< in words, if the layer found that the call itself is invalid
};

/// Something that the user should know was not captured.
struct NoteRecord {
  std::string text;
};

/// A place in the application from which it calls OpenCL.
struct SiteRecord {
  std::uint64_t id = 0;
  std::vector<CodePlace> frames;  ///< the innermost first
  std::optional<SourceLine> python;
};

enum class Mistake {
  used_early,
  never_awaited,
  changed_in_write,
  freed_in_write,
  unordered,
  mapped,
  released,
  unflushed,
  command_on_mapped,
  used_after_unmap,
  host_pointer_changed,
  waits_in_callback,
  used_missing_result,  ///< `other` is a launch that was refused
};

/// A mistake in host code that the calls themselves show.
struct MistakeRecord {
  Mistake kind = Mistake::used_early;
  ApplicationCall call;
  ApplicationCall
      other;  ///< the use of the memory, the earlier command, the map, the release, or the unflushed command
  std::optional<SeenMemory> memory;
  std::string object;        ///< "kernel", for a released object that is no memory
  std::size_t argument = 0;  ///< of the refused launch, which got the memory
};

/// One end of a transfer. Origins and regions are in bytes, rows and slices, or in pixels where an image takes part.
struct SeenPlace {
  std::optional<SeenMemory> memory;  ///< none for plain host memory
  Triple origin{};
  std::size_t row_pitch = 0;  ///< both in bytes; 0 when it is tight
  std::size_t slice_pitch = 0;
};

struct SeenTransfer {
  SeenPlace from;
  SeenPlace to;
  Triple region{};
  bool is_rectangular = false;
};

struct SeenFill {
  SeenPlace to;
  std::size_t size = 0;
  std::string pattern;
};

struct SeenMap {
  SeenPlace place;
  Triple region{};
  std::uint64_t flags = 0;
};

struct SeenUnmap {
  std::uint64_t map = 0;  ///< its command
  SeenMap mapping;
};

struct SeenLaunch {
  std::uint64_t number = 0;
};

struct SeenUserEvent {};

/// The event is the one that the command waits for.
struct SeenSetEvent {
  std::int32_t status = 0;
};

struct SeenSync {
  SyncKind kind = SyncKind::marker;
};

/// A command that no step of a case stands for.
struct SeenOther {
  std::string call;
};

using SeenAction = std::variant<SeenOther, SeenTransfer, SeenFill, SeenMap, SeenUnmap, SeenLaunch, SeenUserEvent,
                                SeenSetEvent, SeenSync>;

/// A command or a wait, in a range of launches. Ids grow with time, and an event has its command's.
struct CommandRecord {
  std::uint64_t id = 0;
  std::uint64_t queue = 0;
  bool is_in_order = true;
  std::vector<std::uint64_t> waits;
  bool is_blocking = false;
  SeenAction action;
  SeenDevice device;
};

/// What a memory held before the first command on it. Without a memory: the host's side of the command, packed tight.
struct ContentRecord {
  std::uint64_t command = 0;
  std::optional<SeenMemory> memory;
  DataPlace bytes;
};

enum class StagingState : std::uint64_t { waiting, started, ended };

/// The start of a file to which a device itself copies the data of a launch, which so outlives a crash. The launch's
/// record follows, and then the data that the record's inputs are places in.
struct StagingHeader {
  StagingState state = StagingState::waiting;
  std::uint64_t number = 0;
  std::uint64_t record_size = 0;
};

/// The last record of a journal of data, which its reader may now remove.
struct SealRecord {};

using JournalRecord = std::variant<BuildRecord, BinaryRecord, KernelRecord, LaunchRecord, LaunchEndRecord, ErrorRecord,
                                   NoteRecord, SiteRecord, MistakeRecord, CommandRecord, ContentRecord, SealRecord>;

Blob encode_record(JournalRecord record);
JournalRecord decode_record(const Blob& bytes);
/// The record at `position`, which moves past it. Nothing at the end, or at a frame that is not whole yet.
std::optional<JournalRecord> next_record(const Blob& journal, std::size_t& position);
std::uint64_t hash_of_bytes(std::string_view bytes);

}  // namespace clrepro

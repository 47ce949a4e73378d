#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/model/context.hpp"
#include "core/model/memory.hpp"

namespace clrepro {

struct MemoryArgument {
  std::string name;
};

struct NullArgument {};

struct LocalArgument {
  std::size_t bytes = 0;
};

struct ValueArgument {
  std::optional<ElementType> type;  ///< none for a struct
  std::string bytes;                ///< as the kernel gets them, padding included
};

struct SamplerArgument {
  bool normalized = false;
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;
};

struct QueueArgument {
  std::string name;
};

using Argument =
    std::variant<MemoryArgument, NullArgument, LocalArgument, ValueArgument, SamplerArgument, QueueArgument>;

struct Launch {
  std::string kernel;  ///< "PROGRAM:KERNEL" for one of `more_programs`
  Sizes global;
  Sizes local;   ///< empty: the driver chooses
  Sizes offset;  ///< empty: none
  std::vector<Argument> arguments;
};

struct Write {
  std::string memory;
  std::size_t offset = 0;  ///< in elements
  std::size_t lane_count = 0;
  Data data;
};

struct Fill {
  std::string memory;
  std::size_t offset = 0;  ///< in elements, as is the count
  std::size_t count = 0;
  std::string pattern;  ///< one element, padding included
};

struct Copy {
  std::string from;
  std::string to;
  std::size_t from_offset = 0;  ///< all three in elements of the source
  std::size_t to_offset = 0;
  std::size_t count = 0;
  bool by_host = false;  ///< a memcpy at that moment, and no command
};

using Triple = std::array<std::size_t, 3>;

/// One side of a rectangular copy. All is in elements of the source, or in pixels when a side is an image.
struct RectSide {
  std::string memory;
  Triple origin{};
  std::size_t row_pitch = 0;  ///< an image has no pitches
  std::size_t slice_pitch = 0;

  std::size_t start() const { return origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch; }
};

/// Between any two of buffer, image and host memory; the kinds decide which call it is.
struct RectCopy {
  RectSide from;
  RectSide to;
  Triple region{};
};

struct Map {
  std::string memory;
  std::uint64_t flags = 0;  ///< CL_MAP_ bits
  Triple origin{};          ///< in elements; a buffer uses only the first number of these two
  Triple region{};
  std::string to;    ///< host memory that gets what the mapping shows; may be empty, as may the next
  std::string from;  ///< host memory that is then written into the mapping
};

/// Ends the oldest open mapping of the memory.
struct Unmap {
  std::string memory;
};

struct UserEvent {
  std::string name;
};

struct SetEvent {
  std::string name;
  std::int32_t status = 0;  ///< CL_COMPLETE, or an error
};

enum class SyncKind { marker, barrier, flush, finish, wait };
constexpr std::array<std::string_view, 5> kSyncNames{"marker", "barrier", "flush", "finish", "wait"};

struct Sync {
  SyncKind kind = SyncKind::finish;
};

using Action = std::variant<Launch, Write, Fill, Copy, RectCopy, Map, Unmap, UserEvent, SetEvent, Sync>;

/// How long a callback may still come after its queue has finished.
constexpr int kCallbackSeconds = 5;

/// Must be called once, when the step's command reaches `status`.
struct Callback {
  std::int32_t status = 0;
  std::string sets;  ///< a user event that it completes; may be empty
};

/// One thing the host does, in order. A step knows its line so that a failure can point at it.
struct Step {
  Action action;
  bool finish = true;
  std::size_t line = 0;
  std::string queue = kMainQueue;
  Strings waits;
  std::string event;
  std::optional<Callback> callback;
  std::optional<bool> blocking;

  const Launch* launch() const { return std::get_if<Launch>(&action); }
};

/// "launch of sum", "copy from a to b".
std::string describe(const Step& step);
/// Whether it puts a command in its queue, and so can wait for events and have one.
bool enqueues(const Step& step);
/// Whether its call returns only when the command has ended. Unless the case says, it does when the step finishes.
bool blocks(const Step& step);
/// Whether the queue is finished after a step that does not say.
bool finishes_by_default(const Step& step);
bool is_sync(const Step& step, SyncKind kind);
/// The name of its command's event or of the user event that it makes; empty for none.
const std::string& event_of(const Step& step);
/// The step whose mapping an unmap ends; `unmap` itself when there is none.
std::size_t map_ended_by(const std::vector<Step>& steps, std::size_t unmap);
/// The bytes of one unit of its origins, pitches and region.
std::size_t unit_size(const std::vector<Memory>& memory, const RectCopy& copy);

struct MemoryAccess {
  std::string name;
  bool may_write = false;
};
/// Every memory that a step names.
std::vector<MemoryAccess> memory_used_by(const Step& step);
/// Each kernel that is launched, once, in order of first use.
Strings kernel_names(const std::vector<Step>& steps);
/// The number of steps when there is none.
std::size_t first_launch(const std::vector<Step>& steps);
/// The first one; there must be one.
const Launch& launch_in(const std::vector<Step>& steps);
bool passes_memory(const Launch& launch, const std::string& name);
/// The work-items of one group; 1 when the driver chooses. These two are wide enough not to overflow.
long double group_size(const Launch& launch);
long double local_argument_bytes(const Launch& launch);
/// Of all its groups. A double, since a product of sizes may not fit an integer.
double work_item_count(const Launch& launch);
bool has_uneven_groups(const Launch& launch);

}  // namespace clrepro

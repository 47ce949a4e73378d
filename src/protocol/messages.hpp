#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/run.hpp"
#include "model/step.hpp"

namespace clrepro {

// The runner sends a request. The worker announces each API call before it makes it, and ends with one other reply.

constexpr int kWorkerChannel = 3;
/// The worker's stdout while steps run, which keeps a kernel's printf apart from what the driver says at other times.
constexpr int kKernelOutput = 4;

/// Answered by an Inventory.
struct LoadRequest {
  std::string library;
  bool report_own_stacks = false;
};

/// Makes a context and a queue, unless those of a kept program are there. Answered by Opened.
struct OpenRequest {
  std::size_t platform = 0;
  std::size_t device = 0;
  std::string directory;
  std::vector<Memory> memory;
  Context context;
  bool timed = false;
};

enum class BuildRole {
  whole,
  unit,     ///< compiled, and kept for the next `linked`
  library,  ///< the same, made into a library
  linked,   ///< compiled, and linked with the units before it
};

/// Carries the source or SPIR-V. Answered by Built.
struct BuildRequest {
  bool is_il = false;
  std::string options;
  bool is_binary = false;
  std::string program;  ///< its name; empty for the main one
  BuildRole role = BuildRole::whole;
  std::string link_options;
  bool reload = false;
  bool save_binary = false;
};

/// Answered by Kernels.
struct KernelsRequest {
  Strings names;
  /// Adds the properties "name N", "type N", "qualifier N" and "space N" for each parameter that the driver knows.
  bool describe_parameters = false;
};

/// Carries the initial bytes of each memory (none: use the fill byte), then those of each write step.
/// Answered by Done, which carries the bytes of each memory in `read_back`, and then any StepReports.
struct RoundRequest {
  std::vector<Memory> memory;
  std::vector<Step> steps;
  Strings read_back;
  unsigned char fill_byte = kUnwrittenByte;
  bool timed = false;
};

/// What a step's event showed once all queues had finished.
struct StepReport {
  std::size_t step = 0;
  std::int32_t status = 0;
  std::uint32_t calls = 0;  ///< of its callback
  std::int32_t called_with = 0;
  std::uint64_t start = 0;  ///< of a timed launch, in nanoseconds
  std::uint64_t end = 0;
};
using StepReports = std::vector<StepReport>;

/// Answered by Done.
struct ReleaseRequest {
  bool memory_only = false;   ///< else kernels, program, queue and context too
  bool keep_program = false;  ///< only memory and kernels go
  bool stay_warm = false;     ///< another case will follow, so a spare context is held
};

/// Not answered: the worker exits.
struct QuitRequest {};

using Request =
    std::variant<LoadRequest, OpenRequest, BuildRequest, KernelsRequest, RoundRequest, ReleaseRequest, QuitRequest>;

struct PlatformListing {
  Properties properties;
  std::vector<Properties> devices;
  std::int32_t listing_error = 0;
};

struct Inventory {
  std::string load_error;
  std::string library_path;
  std::string loader_path;
  Properties loader;
  std::vector<PlatformListing> platforms;
};

struct Opened {
  Strings unsupported_images;                  ///< the memories whose format the device does not list
  std::optional<std::size_t> too_few_devices;  ///< how many the platform has, when the case needs more
};

struct Built {
  std::int32_t error = 0;
  std::string log;
  std::string call = "clBuildProgram";  ///< that gave the error
  std::string binary;
};

struct Kernels {
  std::vector<KernelInfo> kernels;
};

struct Done {};

/// The call that was announced last returned an error, and the request was given up.
struct Refused {
  std::int32_t error = 0;
};

/// The worker itself could not go on; the driver is not to blame.
struct WorkerFault {
  std::string message;
};

using Reply = std::variant<CallSite, Inventory, Opened, Built, Kernels, Done, Refused, WorkerFault>;

Blob encode(const Request& request);
Blob encode(const Reply& reply);
Blob encode(const StepReports& reports);
/// These throw std::invalid_argument for garbled bytes.
Request decode_request(const Blob& bytes);
Reply decode_reply(const Blob& bytes);
StepReports decode_reports(const Blob& bytes);

}  // namespace clrepro

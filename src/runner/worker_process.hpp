#pragma once

#include <array>
#include <optional>
#include <string>

#include "device/discovery.hpp"
#include "os/supervised_process.hpp"
#include "protocol/frame.hpp"
#include "protocol/messages.hpp"
#include "util/bounded_log.hpp"
#include "util/safeguards.hpp"

namespace clrepro {

/// What came of one request.
struct Exchange {
  std::optional<Reply> reply;  ///< none when the worker died or hung; it is gone then
  Parts bulk;
  CallSite site;  ///< the call that was announced last
  bool timed_out = false;
  Ending ending;
  std::string output;  ///< all three: what was written since the exchange before
  std::string errors;
  std::string kernel_output;

  template <typename Kind>
  const Kind* reply_as() const {
    return reply ? std::get_if<Kind>(&*reply) : nullptr;
  }
};

/// A built program that a worker keeps for the next variant of its case.
struct KeptProgram {
  std::string key;
  std::shared_ptr<const Variant> variant;
  std::string directory;
  std::string build_log;
};

/// A process that hosts one driver, with its scratch folder. Destroying it ends the one and removes the other.
class WorkerProcess {
 public:
  WorkerProcess(Driver driver, bool keep_caches, bool is_confined = safeguards().confines());

  /// The first request to a worker.
  Exchange load(double timeout_seconds);
  Exchange ask(const Request& request, Parts bulk, Deadline deadline);
  /// Lets the worker exit. The reply is Done when it did so cleanly.
  Exchange quit(Deadline deadline);

  bool is_confined() const { return is_confined_; }
  bool is_alive() const { return alive_; }
  /// A new folder with these files, in place of the one before.
  fs::path prepare_directory(const FileTree& files);
  /// `text` without the names that this worker's folders and the driver's temporary files happened to get.
  std::string without_scratch_names(std::string_view text) const;

  std::optional<KeptProgram> kept_program;

 private:
  enum Stream : std::size_t { output, errors, kernel_output, stream_count };

  Command command(bool keep_caches);
  bool receive(Exchange& exchange);
  bool collect(std::size_t stream);
  void converse(std::vector<Blob> unsent, Deadline deadline, Exchange& exchange);

  Driver driver_;
  bool is_confined_;
  ScratchDirectory scratch_;
  Link channel_ = make_socket_link();
  std::array<Link, stream_count> pipes_{make_output_pipe(), make_output_pipe(), make_output_pipe()};
  std::array<BoundedLog, stream_count> logs_{BoundedLog(1 << 19), BoundedLog(1 << 19),
                                             BoundedLog(safeguards().most_output_mib << 20U)};
  FrameReader reader_;
  CallSite last_site_;
  std::size_t directories_made_ = 0;
  bool alive_ = true;
  SupervisedProcess process_;  ///< last, so that it ends before its folder goes
};

}  // namespace clrepro

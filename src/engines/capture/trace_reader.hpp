#pragma once

#include "engines/capture/trace.hpp"

namespace clrepro {

/// Takes each launch of a streamed run that has ended well.
class LaunchSink {
 public:
  virtual ~LaunchSink() = default;
  virtual void take(const Trace& trace, SavedLaunch launch) = 0;
  /// Called often, also while no launch comes. False when it wants no more.
  virtual bool wants_more(const Trace& trace) = 0;
  /// Called last, while the files that hold the launches' data still exist. Its work on them must end here.
  virtual void finish(const Trace& trace) = 0;
};

/// Reads the journals of one run, as they grow.
class TraceReader {
 public:
  TraceReader(fs::path folder, SharedState& shared, Trace& trace, LaunchSink* sink);

  /// Reads what is new, and removes the journals that are sealed. False when there was nothing.
  bool catch_up();
  /// The oldest launch that has started and not ended; null when there is none.
  const LaunchRecord* running_launch() const;
  /// For a trace whose first three members are set. `stuck` lists the threads that were seen to hang.
  void finish(const std::set<const ThreadSlot*>& stuck);

 private:
  std::vector<fs::path> journals(const char* ending) const;
  void read_events();
  bool read_data(const fs::path& file);
  void take(JournalRecord record, const Blob& journal);
  Blob data_at(const Blob& journal, const DataPlace& place) const;
  void pass_on(std::uint64_t number);
  void add_note(const std::string& text);
  void unify(BuildRecord& build);
  void add_kernel(KernelRecord record);
  void read_staged(const Blob& file);
  void read_threads(const std::set<const ThreadSlot*>& stuck);

  fs::path folder_;
  SharedState& shared_;
  Trace& trace_;
  LaunchSink* sink_;
  std::map<fs::path, std::size_t> positions_;
  std::map<std::uint64_t, std::uint64_t> binary_sources_;
  std::map<std::uint64_t, std::uint64_t> unified_;
  std::map<std::string, std::uint64_t> builds_by_content_;
  std::vector<KernelRecord> kernels_;
  std::map<std::uint64_t, SavedLaunch> launches_;
  std::optional<SavedLaunch> last_passed_on_;
};

}  // namespace clrepro

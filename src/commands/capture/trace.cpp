#include "commands/capture/trace.hpp"

#include <fmt/format.h>

#include "os/foreground_process.hpp"
#include "protocol/watched_calls.hpp"
#include "util/lookup.hpp"
#include "util/overloaded.hpp"

namespace clrepro {
namespace {

class TraceReader {
 public:
  TraceReader(const SharedState& shared, Trace& trace) : shared_(shared), trace_(trace) {}

  void read_journal(const Blob& journal) {
    const auto data_at = [&](const std::vector<DataPlace>& places) {
      std::vector<Blob> data;
      data.reserve(places.size());
      for (const DataPlace& place : places) data.push_back(journal.slice(place.offset, place.size));
      return data;
    };
    for (const JournalRecord& record : decode_journal(journal)) {
      std::visit(Overloaded{[&](const BuildRecord& build) { trace_.builds[build.id] = build; },
                            [&](const BinaryRecord& binary) { binary_sources_[binary.hash] = binary.build; },
                            [&](const KernelRecord& kernel) { kernels_.push_back(kernel); },
                            [&](const LaunchRecord& launch) {
                              launches_[launch.number].record = launch;
                              launches_[launch.number].inputs = data_at(launch.inputs);
                            },
                            [&](const LaunchEndRecord& end) {
                              launches_[end.number].end = end;
                              launches_[end.number].outputs = data_at(end.outputs);
                            },
                            [&](const ErrorRecord& error) { trace_.errors.push_back(error); },
                            [&](const NoteRecord& note) { add_note(note.text); }},
                 record);
    }
  }

  void finish(const std::set<const ThreadSlot*>& stuck) {
    unify_builds();
    list_kernels();
    for (auto& [number, launch] : launches_) {
      if (launch.record.kernel.name.empty()) continue;  // only its end is there
      launch.record.kernel.build = unified_[launch.record.kernel.build];
      trace_.launches.push_back(std::move(launch));
    }
    for (ErrorRecord& error : trace_.errors) error.build = unified_[error.build];
    read_threads(stuck);
    trace_.layer_was_loaded = shared_.processes > 0;
    trace_.launch_count = shared_.launches;
    if (shared_.lost_records > 0) {
      add_note(fmt::format("{} of the journal could not be written; raise --max-disk, or free some space",
                           counted(shared_.lost_records, "record")));
    }
  }

 private:
  void add_note(const std::string& text) {
    if (!has(trace_.notes, text)) trace_.notes.push_back(text);
  }

  /// Ids grow with time, so what a build refers to has been unified before it.
  void unify_builds() {
    std::map<std::string, std::uint64_t> by_content;
    for (auto& [id, build] : trace_.builds) {
      for (std::uint64_t& input : build.linked) input = unified_[input];
      const auto source =
          build.kind == CodeKind::binary ? binary_sources_.find(hash_of_bytes(build.code)) : binary_sources_.end();
      if (source != binary_sources_.end() && unified_[source->second] != 0) {
        unified_[id] = unified_[source->second];
        continue;
      }
      BuildRecord content = build;
      content.id = 0;
      content.application.clear();
      unified_[id] = by_content.try_emplace(encode_record(std::move(content)).text(), id).first->second;
    }
  }

  void list_kernels() {
    std::sort(kernels_.begin(), kernels_.end(), [](const KernelRecord& left, const KernelRecord& right) {
      return left.first_launch < right.first_launch;
    });
    for (KernelRecord& record : kernels_) {
      record.build = unified_[record.build];
      auto known = std::find_if(trace_.kernels.begin(), trace_.kernels.end(),
                                [&](const DistinctKernel& kernel) { return is_same_kernel(kernel.record, record); });
      DistinctKernel& kernel =
          known != trace_.kernels.end() ? *known : trace_.kernels.emplace_back(DistinctKernel{record});
      const KernelCounter& counter = shared_.counters.at(record.counter);
      kernel.launches += counter.launches;
      kernel.last_launch = std::max<std::uint64_t>(kernel.last_launch, counter.last_launch);
    }
  }

  void read_threads(const std::set<const ThreadSlot*>& stuck) {
    const bool failed = !trace_.status.succeeded();
    std::set<int> dead;
    for (const ThreadSlot& thread : shared_.threads) {
      if (thread.process == 0) continue;
      if (is_running(thread.process) && !trace_.timed_out) {
        add_note(
            "a process of the application was still running when the first one ended; the rest of its work was missed");
        continue;
      }
      // A program may well exit while one of its threads waits in the driver, or end a child with _exit.
      const bool is_in_call = thread.call != 0 && thread.call < kWatchedCalls.size();
      if (is_in_call ? thread.process_exited && !failed : thread.process_exited || !failed) continue;
      if (!stuck.empty() && !stuck.contains(&thread)) continue;
      dead.insert(thread.process);
      if (is_in_call) trace_.open_calls.push_back({std::string(kWatchedCalls[thread.call]), unified_[thread.build]});
    }
    const bool all_died = stuck.empty() && (trace_.timed_out || trace_.status.signal != 0);
    for (const QueueSlot& queue : shared_.queues) {
      const std::uint64_t pending = queue.first_pending;
      if (pending == 0 || !(all_died || dead.contains(queue.process))) continue;
      if (trace_.first_pending == 0 || pending < trace_.first_pending) trace_.first_pending = pending;
    }
  }

  const SharedState& shared_;
  Trace& trace_;
  std::map<std::uint64_t, std::uint64_t> binary_sources_;
  std::map<std::uint64_t, std::uint64_t> unified_;
  std::vector<KernelRecord> kernels_;
  std::map<std::uint64_t, SavedLaunch> launches_;
};

}  // namespace

bool is_same_kernel(const KernelRecord& left, const KernelRecord& right) {
  return left.build == right.build && left.name == right.name && left.device == right.device;
}

void read_trace(const fs::path& folder, const SharedState& shared, const std::set<const ThreadSlot*>& stuck,
                Trace& trace) {
  TraceReader reader(shared, trace);
  for (const fs::path& file : list_folder(folder)) {
    if (file.extension() == kJournalEnding) reader.read_journal(map_file(file));
  }
  reader.finish(stuck);
}

}  // namespace clrepro

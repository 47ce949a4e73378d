#include "engines/capture/trace_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/protocol/watched_calls.hpp"
#include "os/foreground_process.hpp"
#include "os/shared_file.hpp"
#include "util/lookup.hpp"
#include "util/overloaded.hpp"

namespace clrepro {
TraceReader::TraceReader(fs::path folder, SharedState& shared, Trace& trace, LaunchSink* sink)
    : folder_(std::move(folder)), shared_(shared), trace_(trace), sink_(sink) {}

/// The oldest first.
std::vector<fs::path> TraceReader::journals(const char* ending) const {
  std::vector<fs::path> files = list_folder(folder_);
  std::erase_if(files, [&](const fs::path& file) { return file.extension() != ending; });
  std::ranges::sort(files, {}, [](const fs::path& file) { return parse_unsigned(file.stem().string()).value_or(0); });
  return files;
}

bool TraceReader::catch_up() {
  bool has_read = false;
  for (const fs::path& file : journals(kDataJournalEnding)) has_read |= read_data(file);
  return has_read;
}

void TraceReader::read_events() {
  std::vector<JournalRecord> records;
  for (const fs::path& file : journals(kJournalEnding)) {
    const Blob journal = map_file(file);
    while (auto record = next_record(journal, positions_[file])) records.push_back(std::move(*record));
  }
  // Ids grow with time, so what a build refers to is then unified before it, whichever process made it.
  std::ranges::stable_sort(records, {}, [](const JournalRecord& record) {
    const auto* build = std::get_if<BuildRecord>(&record);
    if (build != nullptr) return build->id;
    return std::holds_alternative<BinaryRecord>(record) ? std::uint64_t{0} : UINT64_MAX;
  });
  for (JournalRecord& record : records) take(std::move(record), {});
}

bool TraceReader::read_data(const fs::path& file) {
  const Blob journal = map_file(file);
  const std::size_t start = positions_[file];
  if (start == journal.size()) return false;
  read_events();  // after the mapping, so that they hold all that its launches refer to
  while (auto record = next_record(journal, positions_[file])) {
    if (!std::holds_alternative<SealRecord>(*record)) {
      take(std::move(*record), journal);
      continue;
    }
    fs::remove(file);
    positions_.erase(file);
    shared_.disk_used -= journal.size();
    --shared_.sealed_journals;
    return true;
  }
  return positions_[file] != start;
}

void TraceReader::take(JournalRecord record, const Blob& journal) {
  std::visit(
      Overloaded{
          [&](BuildRecord& build) { unify(trace_.builds[build.id] = build); },
          [&](BinaryRecord& binary) { binary_sources_[binary.hash] = binary.build; },
          [&](KernelRecord& kernel) { add_kernel(kernel); },
          [&](LaunchRecord& launch) {
            launch.kernel.build = unified_[launch.kernel.build];
            SavedLaunch& saved = launches_[launch.number];
            for (const DataPlace& place : launch.inputs) saved.inputs.push_back(data_at(journal, place));
            saved.record = std::move(launch);
          },
          [&](LaunchEndRecord& end) {
            SavedLaunch& saved = launches_[end.number];
            for (std::size_t index = 0; index < end.outputs.size(); ++index) {
              const bool is_input = index < saved.inputs.size() && end.outputs[index] == saved.record.inputs[index];
              saved.outputs.push_back(is_input ? saved.inputs[index] : data_at(journal, end.outputs[index]));
            }
            saved.end = end;
            if (end.is_awaited) --shared_.unread_launches_in_slots;
            if (sink_ != nullptr) pass_on(end.number);
          },
          [&](ErrorRecord& error) { trace_.errors.emplace_back(error).build = unified_[error.build]; },
          [&](NoteRecord& note) { add_note(note.text); }, [&](SiteRecord& site) { trace_.sites[site.id] = site; },
          [&](MistakeRecord& mistake) { trace_.mistakes.push_back(mistake); },
          [&](CommandRecord& command) { trace_.commands[command.id] = command; },
          [&](ContentRecord& content) {
            trace_.contents.push_back({content, data_at(journal, content.bytes)});
          },

          [](SealRecord&) {}},
      record);
}

Blob TraceReader::data_at(const Blob& journal, const DataPlace& place) const {
  if (place.slot == 0) return journal.slice(place.offset, place.size);
  const fs::path path = folder_ / (std::to_string(place.slot) + kSlotEnding);
  const std::shared_ptr<void> mapping = map_shared(path, place.offset + place.size);
  const auto release = [mapping] { static_cast<SlotHeader*>(mapping.get())->is_taken = false; };
  return {std::shared_ptr<const void>(mapping.get(), SharedFile{path.string(), release}),
          {static_cast<const char*>(mapping.get()) + place.offset, place.size}};
}

const LaunchRecord* TraceReader::running_launch() const {
  for (const auto& [number, launch] : launches_) {
    if (number != 0 && !launch.end) return &launch.record;
  }
  return nullptr;
}

void TraceReader::pass_on(std::uint64_t number) {
  if (launches_[number].end->error != 0) {
    // Most errors that follow one are its echo. But an application that went on has handled the earlier one.
    const std::uint64_t last_good = last_passed_on_ ? last_passed_on_->record.number : 0;
    std::vector<std::uint64_t> failed;
    for (const auto& [other, launch] : launches_) {
      if (other != number && launch.end && launch.end->error != 0) failed.push_back(other);
    }
    if (!failed.empty() && failed.back() > last_good) {
      launches_.erase(number);
    } else if (failed.size() > 1) {
      launches_.erase(failed.back());
    }
    return;
  }
  SavedLaunch launch = std::move(launches_.extract(number).mapped());
  if (launch.record.kernel.name.empty()) return;  // the disk had no room for its start
  for (SeenMemory& memory : launch.record.memory) {
    // A launch that was lost may have written it.
    if (shared_.lost_records > 0 && memory.was_launched_on) memory.unwritten.clear();
  }
  last_passed_on_ = std::move(launch);
  sink_->take(trace_, *last_passed_on_);
  if (!sink_->wants_more(trace_)) shared_.has_enough = true;
}

void TraceReader::finish(const std::set<const ThreadSlot*>& stuck) {
  catch_up();
  read_events();
  for (const fs::path& file : journals(kStagingEnding)) read_staged(map_file(file));
  // If the application died with no launch running, this is the best guess.
  if (last_passed_on_) launches_[last_passed_on_->record.number] = *last_passed_on_;
  for (auto& [number, launch] : launches_) {
    if (!launch.record.kernel.name.empty()) trace_.launches.push_back(std::move(launch));  // else only its end is there
  }
  for (const KernelRecord& record : kernels_) {
    DistinctKernel& kernel = *std::ranges::find_if(
        trace_.kernels, [&](const DistinctKernel& each) { return is_same_kernel(each.record, record); });
    const KernelCounter& counter = shared_.counters.at(record.counter);
    kernel.record.first_launch = std::min(kernel.record.first_launch, record.first_launch);
    kernel.launches += counter.launches;
    kernel.last_launch = std::max<std::uint64_t>(kernel.last_launch, counter.last_launch);
  }
  std::ranges::sort(trace_.kernels, {}, [](const DistinctKernel& kernel) { return kernel.record.first_launch; });
  if (!trace_.was_interrupted) read_threads(stuck);
  trace_.layer_was_loaded = shared_.processes > 0;
  trace_.launch_count = shared_.launches;
  trace_.last_accepted_launch = shared_.last_accepted_launch;
  trace_.has_transfers = shared_.has_transfers;
  if (shared_.lost_records > 0) {
    add_note(fmt::format("{} of the journal could not be written; raise --max-disk, or free some space",
                         counted(shared_.lost_records, "record")));
  }
}

void TraceReader::add_note(const std::string& text) {
  if (!has(trace_.notes, text)) trace_.notes.push_back(text);
}

void TraceReader::unify(BuildRecord& build) {
  for (std::uint64_t& input : build.linked) input = unified_[input];
  const auto source =
      build.kind == CodeKind::binary ? binary_sources_.find(hash_of_bytes(build.code)) : binary_sources_.end();
  if (source != binary_sources_.end() && unified_[source->second] != 0) {
    unified_[build.id] = unified_[source->second];
    return;
  }
  BuildRecord content = build;
  content.id = 0;
  content.application.clear();
  unified_[build.id] = builds_by_content_.try_emplace(encode_record(std::move(content)).text(), build.id).first->second;
}

void TraceReader::add_kernel(KernelRecord record) {
  record.build = unified_[record.build];
  if (std::ranges::none_of(trace_.kernels,
                           [&](const DistinctKernel& each) { return is_same_kernel(each.record, record); }))
    trace_.kernels.push_back({record});
  kernels_.push_back(std::move(record));
}

/// A launch that has ended is in a journal.
void TraceReader::read_staged(const Blob& file) {
  StagingHeader header;
  file.view().copy(reinterpret_cast<char*>(&header), sizeof header);
  if (header.state != StagingState::started || header.number == 0 || launches_.contains(header.number)) return;
  auto launch = std::get<LaunchRecord>(decode_record(file.slice(sizeof header, header.record_size)));
  launch.number = header.number;
  take(std::move(launch), file.slice(sizeof header + header.record_size));
}

void TraceReader::read_threads(const std::set<const ThreadSlot*>& stuck) {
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

}  // namespace clrepro

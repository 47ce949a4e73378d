#include "libexec/layer/snapshot.hpp"

#include <algorithm>

namespace clrepro::layer {
namespace {

constexpr const char* kPointerObstacle = "its data holds SVM or USM pointers, which mean nothing in another process";

/// The snapshots that did not wait. This keeps each alive until the driver is done with its reads.
struct Unfinished {
  std::mutex mutex;
  std::vector<std::shared_ptr<Snapshot>> snapshots;
  std::atomic<bool> any = false;
};

/// One launch at a time has stdout.
struct StdoutOwner {
  std::mutex mutex;
};

Sizes sizes_of(const std::size_t* sizes, cl_uint count) {
  return sizes == nullptr ? Sizes{} : Sizes(sizes, sizes + count);
}

cl_int status_of(cl_event event) {
  return query<cl_int>(driver.clGetEventInfo, event, cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS});
}

/// Runs one part of saving, whose failure the record then explains.
template <typename Work>
void attempt(std::string& obstacle, const Work& work) {
  try {
    if (obstacle.empty()) work();
  } catch (const std::exception& error) {
    obstacle = error.what();
  }
}

std::uint64_t bytes_of(const LaunchRecord& launch) {
  std::uint64_t size = 0;
  for (const SeenMemory& memory : launch.memory) size += memory.size;
  return size;
}

void check_launch(const LaunchRecord& launch) {
  if (launch.global.empty()) throw Obstacle("it has no global size in one to three dimensions");
  if (const std::uint64_t size = bytes_of(launch); size > shared->plan.disk_limit) {
    throw Obstacle("its " + readable_size(size) + " of data would pass the disk limit; raise --max-disk");
  }
  for (const SeenArgument& argument : launch.arguments) {
    const auto* value = std::get_if<ValueArgument>(&argument);
    if (value != nullptr && holds_pointer(value->bytes)) throw Obstacle(kPointerObstacle);
  }
}

}  // namespace

Snapshot::~Snapshot() {
  if (event_ != nullptr) driver.clReleaseEvent(event_);
}

std::shared_ptr<Snapshot> Snapshot::take(const LaunchCall& call, const QueueFacts& queue, LaunchRecord launch,
                                         const std::vector<RawArgument>& arguments, WatchedCommand& command) {
  auto snapshot = std::make_shared<Snapshot>();
  Snapshot& self = *snapshot;
  self.queue_ = queue;
  const cl_uint dimensions = call.dimensions <= 3 ? call.dimensions : 0;
  self.launch_ = std::move(launch);
  self.launch_.global = sizes_of(call.global, dimensions);
  self.launch_.local = sizes_of(call.local, dimensions);
  self.launch_.offset = sizes_of(call.offset, dimensions);
  self.may_wait_ = prepare_to_wait(queue.handle);
  attempt(self.launch_.obstacle, [&] {
    self.sources_ = resolve_arguments(arguments, self.launch_);
    command.will_use(self.launch_.memory, self.sources_);
    check_launch(self.launch_);
    for (const SeenMemory& memory : self.launch_.memory) wait_for_slots(memory.size);
    self.inputs_.start(queue, call.after, self.launch_.memory, self.sources_);
    if (self.may_wait_) self.inputs_.wait();
  });
  std::uint64_t copied_bytes = 0;
  for (const Landing& input : self.inputs_.contents) {
    self.launch_.has_slots |= input.is_in_slot();
    if (!input.is_in_slot()) copied_bytes += input.view().size();
  }
  self.journal_ = launch_journal(2 * copied_bytes);
  self.reads_outputs_ = self.launch_.obstacle.empty() && shared->plan.saving != Saving::until_failure;
  if (self.may_wait_ || !self.launch_.obstacle.empty() || self.inputs_.event() == nullptr) {
    self.save_inputs();
  } else {
    self.call_back(self.inputs_.event(), [](cl_event, cl_int status, void* held) {
      const std::unique_ptr<std::weak_ptr<Snapshot>> owner(static_cast<std::weak_ptr<Snapshot>*>(held));
      if (const auto alive = owner->lock(); alive && status == CL_COMPLETE) quietly([&] { alive->save_inputs(); });
    });
  }
  if (self.launch_.may_print && self.reads_outputs_ && self.may_wait_) {
    self.stdout_lock_ = std::unique_lock(lasting<StdoutOwner>().mutex);
    attempt(self.end_.obstacle, [&] { self.stdout_tap_.emplace(); });
  }
  return snapshot;
}

void Snapshot::call_back(cl_event event, void(CL_CALLBACK* callback)(cl_event, cl_int, void*)) {
  // If this is refused, `collect_ended` still does the work.
  driver.clSetEventCallback(event, CL_COMPLETE, callback, new std::weak_ptr(shared_from_this()));
}

void Snapshot::save_inputs() {
  std::call_once(inputs_saved_, [this] {
    attempt(launch_.obstacle, [this] {
      for (Landing& read : inputs_.contents) {
        if (holds_pointer(read.view())) throw Obstacle(kPointerObstacle);
        launch_.inputs.push_back(read.save(*journal_));
        // To check the host code, the inputs are held against the outputs.
        if (!checks_host()) read.drop();
      }
    });
    journal_->add(launch_);
  });
}

void Snapshot::tell_touches(WatchedCommand& command) {
  const bool has_outputs = may_wait_ && reads_outputs_ && end_.obstacle.empty();
  is_unchanged_.assign(sources_.size(), false);
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    const SeenMemory& memory = launch_.memory[index];
    std::optional<MemoryTouch> touch;
    if (has_outputs) {
      touch =
          touch_of_change(memory.root, memory.origin, inputs_.contents[index].view(), outputs_.contents[index].view());
      is_unchanged_[index] = !touch->writes;
    }
    command.has_touched(memory, sources_[index], touch);
  }
}

bool Snapshot::follow(cl_int error, cl_event event, WatchedCommand& command) {
  if (error == CL_SUCCESS) {
    driver.clRetainEvent(event_ = event);
    if (reads_outputs_) attempt(end_.obstacle, [&] { outputs_.start(queue_, {&event, 1}, launch_.memory, sources_); });
  }
  if (error != CL_SUCCESS && checks_host()) command.was_refused(launch_.arguments, launch_.memory);
  if (may_wait_) {
    if (error == CL_SUCCESS) {
      attempt(end_.obstacle, [&] { outputs_.wait(); });
      error = driver.clWaitForEvents(1, &event_);
      if (error != CL_SUCCESS && status_of(event_) < 0) error = status_of(event_);
    }
    if (stdout_tap_) {
      driver.clFinish(queue_.handle);  // only this is sure to flush what was printed
      quietly([&] { end_.printed = stdout_tap_->finish(); });
    }
    stdout_lock_ = {};
    if (error == CL_SUCCESS && checks_host()) tell_touches(command);
    save_end(error);
    return error == CL_SUCCESS;
  }
  if (error == CL_SUCCESS && checks_host()) tell_touches(command);
  auto& unfinished = lasting<Unfinished>();
  {
    const std::lock_guard lock(unfinished.mutex);
    unfinished.snapshots.push_back(shared_from_this());
    unfinished.any = true;
  }
  if (error != CL_SUCCESS) {
    save_end(error);
    return false;
  }
  call_back(outputs_.event() != nullptr ? outputs_.event() : event_, [](cl_event, cl_int status, void* held) {
    const std::unique_ptr<std::weak_ptr<Snapshot>> owner(static_cast<std::weak_ptr<Snapshot>*>(held));
    if (const auto alive = owner->lock(); alive && status == CL_COMPLETE) quietly([&] { alive->save_end(CL_SUCCESS); });
  });
  return false;
}

void Snapshot::save_end(cl_int error) {
  std::call_once(end_saved_, [&] {
    end_.number = launch_.number;
    end_.error = error;
    if (error != CL_SUCCESS) journal_->keep();
    if (error == CL_SUCCESS) {
      save_inputs();
      attempt(end_.obstacle, [this] {
        for (std::size_t index = 0; index < outputs_.contents.size(); ++index) {
          const bool is_input = index < is_unchanged_.size() && is_unchanged_[index] && launch_.obstacle.empty();
          end_.outputs.push_back(is_input ? launch_.inputs[index] : outputs_.contents[index].save(*journal_));
          outputs_.contents[index].drop();
        }
      });
    }
    end_.is_awaited = launch_.has_slots;
    if (end_.is_awaited) ++shared->unread_launches_in_slots;
    if (!journal_->add(end_) && end_.is_awaited) --shared->unread_launches_in_slots;
  });
}

void Snapshot::collect_ended() {
  auto& unfinished = lasting<Unfinished>();
  if (!unfinished.any) return;
  std::unique_lock lock(unfinished.mutex);
  const std::vector<std::shared_ptr<Snapshot>> snapshots = unfinished.snapshots;
  lock.unlock();
  for (const auto& snapshot : snapshots) {
    if (snapshot->event_ == nullptr || status_of(snapshot->event_) != CL_COMPLETE) continue;
    // On an in-order queue, another thread may have put a command that waits between the launch and the reads.
    cl_event reads = snapshot->outputs_.event();
    if (reads != nullptr && status_of(reads) != CL_COMPLETE && !may_wait()) continue;
    if (reads != nullptr && driver.clWaitForEvents(1, &reads) != CL_SUCCESS) continue;
    snapshot->save_end(CL_SUCCESS);
    lock.lock();
    std::erase(unfinished.snapshots, snapshot);
    unfinished.any = !unfinished.snapshots.empty();
    lock.unlock();
  }
}

void save_refused_arguments(const KernelRecord& kernel, const std::vector<RawArgument>& arguments) {
  static std::atomic<bool> saved = false;
  if (saved.exchange(true)) return;
  LaunchRecord launch{0, kernel, {1}};
  attempt(launch.obstacle, [&] { resolve_arguments(arguments, launch); });
  record(std::move(launch));
}

}  // namespace clrepro::layer

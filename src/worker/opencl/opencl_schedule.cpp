#include "worker/opencl/opencl_schedule.hpp"

#include <chrono>
#include <deque>
#include <thread>

#include "os/child_setup.hpp"
#include "util/lookup.hpp"

namespace clrepro {

void OpenClSchedule::begin(std::size_t index, const Step& step, bool is_timed) {
  index_ = index;
  step_ = &step;
  queue_ = context_.queue(step.queue);
  waits_.clear();
  for (const std::string& name : step.waits) {
    const StepEvent& awaited = events_.at(steps_by_event_.at(name));
    // OpenCL asks for this, and without it a correct driver may hang.
    if (awaited.queue != nullptr && awaited.queue != queue_) channel_.call(CLREPRO_API(clFlush), awaited.queue);
    waits_.push_back(awaited.event());
  }
  const bool is_late_mapping = std::holds_alternative<Map>(step.action) && !blocks(step);
  if (!step.event.empty() || step.callback || is_timed || is_late_mapping) events_[index] = {{}, queue_, is_timed};
  if (!event_of(step).empty()) steps_by_event_[event_of(step)] = index;
}

void OpenClSchedule::end() {
  if (enqueues(*step_) && !has(busy_queues_, queue_)) busy_queues_.push_back(queue_);
  if (const std::optional<Callback>& callback = step_->callback) {
    // A driver may call back at any later time, so a tally is never freed.
    static auto* const tallies = new std::deque<CallbackTally>();
    CallbackTally& tally = tallies->emplace_back();
    if (!callback->sets.empty()) tally.sets = named(callback->sets);
    events_[index_].tally = &tally;
    channel_.call(CLREPRO_API(clSetEventCallback), events_[index_].event(), callback->status, count_call, &tally);
    // Otherwise the command might never start, and what waits for the user event would hang.
    if (!callback->sets.empty()) channel_.call(CLREPRO_API(clFlush), queue_);
  }
  if (step_->finish) perform(Sync{SyncKind::finish});
}

void CL_CALLBACK OpenClSchedule::count_call(cl_event /*event*/, cl_int status, void* tally) {
  CallbackTally& own = *static_cast<CallbackTally*>(tally);
  if (own.sets != nullptr && own.calls == 0) clSetUserEventStatus(own.sets, CL_COMPLETE);
  own.status = status;
  ++own.calls;
}

void OpenClSchedule::perform(const UserEvent& /*event*/) {
  cl_event made = channel_.create(CLREPRO_API(clCreateUserEvent), context_.handle());
  events_[index_].event = cl::Event(made);
  unset_user_events_.push_back(made);
}

void OpenClSchedule::perform(const SetEvent& set) {
  std::erase(unset_user_events_, named(set.name));
  channel_.call(CLREPRO_API(clSetUserEventStatus), named(set.name), set.status);
}

void OpenClSchedule::perform(const Sync& sync) {
  switch (sync.kind) {
    case SyncKind::marker: return enqueue(CLREPRO_API(clEnqueueMarkerWithWaitList));
    case SyncKind::barrier: return enqueue(CLREPRO_API(clEnqueueBarrierWithWaitList));
    case SyncKind::flush: return channel_.call(CLREPRO_API(clFlush), queue_);
    case SyncKind::wait: return channel_.call(CLREPRO_API(clWaitForEvents), wait_count(), wait_list());
    case SyncKind::finish: std::erase(busy_queues_, queue_); return channel_.call(CLREPRO_API(clFinish), queue_);
  }
}

void OpenClSchedule::wait_for_step(std::size_t index) {
  channel_.call(CLREPRO_API(clWaitForEvents), 1U, &events_.at(index).event());
}

void OpenClSchedule::finish_all() {
  for (cl_command_queue queue : std::exchange(busy_queues_, {})) channel_.call(CLREPRO_API(clFinish), queue);
  unset_user_events_.clear();
}

std::vector<StepReport> OpenClSchedule::reports() {
  const auto patience = std::chrono::steady_clock::now() + std::chrono::seconds(kCallbackSeconds);
  std::vector<StepReport> all;
  for (const auto& [step, own] : events_) {
    if (own.queue == nullptr) continue;
    StepReport& report = all.emplace_back(StepReport{step});
    channel_.call(CLREPRO_API(clGetEventInfo), own.event(), cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS},
                  sizeof report.status, &report.status, nullptr);
    while (own.tally != nullptr && own.tally->calls == 0 && std::chrono::steady_clock::now() < patience)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (own.tally != nullptr)
      std::tie(report.calls, report.called_with) = std::pair(own.tally->calls.load(), own.tally->status.load());
    if (!own.is_timed || report.status != CL_COMPLETE) continue;
    for (const auto& [query, time] :
         {std::pair(CL_PROFILING_COMMAND_START, &report.start), std::pair(CL_PROFILING_COMMAND_END, &report.end)})
      channel_.call(CLREPRO_API(clGetEventProfilingInfo), own.event(), static_cast<cl_profiling_info>(query),
                    sizeof *time, time, nullptr);
  }
  return all;
}

void OpenClSchedule::release() {
  // When a step was refused, those before it may still be waiting or running.
  if (!unset_user_events_.empty()) channel_.announce("clSetUserEventStatus");
  for (cl_event event : unset_user_events_) clSetUserEventStatus(event, CL_COMPLETE);
  for (cl_command_queue queue : busy_queues_) {
    const StdoutRedirection to_kernel_output(kKernelOutput);
    channel_.announce("clFinish");
    clFinish(queue);
  }
  if (!events_.empty()) channel_.announce("clReleaseEvent");
  events_.clear();
}

}  // namespace clrepro

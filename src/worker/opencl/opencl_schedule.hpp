#pragma once

#include <atomic>
#include <map>

#include "worker/opencl/opencl_context.hpp"

namespace clrepro {

/// The queues and events of one round: where each command goes, what it waits for, and how it ended.
class OpenClSchedule {
 public:
  OpenClSchedule(Channel& channel, OpenClContext& context) : channel_(channel), context_(context) {}

  /// The calls up to `end` belong to this step, which must outlive them.
  void begin(std::size_t index, const Step& step, bool is_timed);
  void end();
  /// Makes a clEnqueue call, adding the queue, the wait list and the event.
  template <typename Function, typename... Arguments>
  void enqueue(const char* name, Function function, Arguments... arguments) {
    channel_.call(name, function, queue_, arguments..., wait_count(), wait_list(), event_slot());
  }
  /// The same for a call that maps.
  template <typename Function, typename... Arguments>
  void* enqueue_map(const char* name, Function function, Arguments... arguments) {
    return channel_.create(name, function, queue_, arguments..., wait_count(), wait_list(), event_slot());
  }
  cl_bool blocking() const { return blocks(*step_) ? CL_TRUE : CL_FALSE; }
  std::size_t step_index() const { return index_; }

  void perform(const UserEvent& event);
  void perform(const SetEvent& set);
  void perform(const Sync& sync);
  /// For a step that did not block.
  void wait_for_step(std::size_t index);
  void finish_all();
  /// Of every step that has an event.
  std::vector<StepReport> reports();
  void release();

 private:
  struct CallbackTally {
    std::atomic<std::uint32_t> calls = 0;
    std::atomic<cl_int> status = 0;
    cl_event sets = nullptr;
  };
  struct StepEvent {
    cl::Event event;
    cl_command_queue queue = nullptr;  ///< none for a user event
    bool is_timed = false;
    CallbackTally* tally = nullptr;
  };

  static void CL_CALLBACK count_call(cl_event event, cl_int status, void* tally);
  cl_event named(const std::string& name) const { return events_.at(steps_by_event_.at(name)).event(); }
  cl_uint wait_count() const { return static_cast<cl_uint>(waits_.size()); }
  const cl_event* wait_list() const { return waits_.empty() ? nullptr : waits_.data(); }
  cl_event* event_slot() { return events_.contains(index_) ? &events_[index_].event() : nullptr; }

  Channel& channel_;
  OpenClContext& context_;
  std::size_t index_ = 0;
  const Step* step_ = nullptr;
  cl_command_queue queue_ = nullptr;
  std::vector<cl_event> waits_;
  std::map<std::size_t, StepEvent> events_;
  std::map<std::string, std::size_t> steps_by_event_;
  std::vector<cl_event> unset_user_events_;
  std::vector<cl_command_queue> busy_queues_;
};

}  // namespace clrepro

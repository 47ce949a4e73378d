#pragma once

#include <deque>

#include "engines/capture/checker_pool.hpp"
#include "engines/capture/reference.hpp"
#include "engines/capture/trace_reader.hpp"
#include "engines/capture/unwritten_memory.hpp"

namespace clrepro {

/// Checks each launch of a running application and compares it with the reference, until one is surely wrong. The
/// checks run side by side, and their results are taken in order. Its memory does not grow with the number of launches.
class LaunchComparison final : public LaunchSink {
 public:
  explicit LaunchComparison(CaseMaker& maker);
  ~LaunchComparison() override { pool_.cancel(); }

  void take(const Trace& trace, SavedLaunch launch) override;
  bool wants_more(const Trace& trace) override;
  /// Waits for the last checks, and adds to the result what was not compared.
  void finish(const Trace& trace) override;

 private:
  struct KernelState {
    std::shared_ptr<SharedExperience> experience = std::make_shared<SharedExperience>();
    std::uint64_t launches = 0;
    std::uint64_t undecided = 0;     ///< launches whose difference was not found to be allowed
    std::uint64_t likely_wrong = 0;  ///< launches with a value that is far from any that is allowed
    bool has_agreed = false;
    bool has_case = false;
    bool is_wrong = false;
    std::uint64_t not_compared = 0;
    LeftOut first_left_out;

    /// What failed once mostly fails again, and takes long. So only the 1st, 2nd, 3rd, 5th, 9th... is tried.
    bool is_worth_another_try() const { return (undecided & (undecided - 1)) == 0; }
  };

  struct Pending {
    std::shared_ptr<const LaunchTask> task;
    std::shared_future<LaunchCheck> check;  ///< not valid when the checker is not to see it
    std::uint64_t key = 0;
  };

  KernelState& state_of(const LaunchRecord& launch);
  /// Does `work`. If that finds that the launch cannot be compared, it is listed.
  void attempt(const SavedLaunch& launch, const std::function<void()>& work);
  void start(const Trace& trace, SavedLaunch& launch);
  bool depends_on_pending(const LaunchRecord& launch) const;
  void settle_oldest(const Trace& trace);
  void settle(const Trace& trace, const Pending& pending);
  Agreement judge(const Trace& trace, const LaunchTask& task, const LaunchCheck& checked);
  Agreement decide(KernelState& kernel, const std::function<Agreement(Doubts)>& compare, bool is_urgent = false);
  void count(const LaunchCheck* checked);
  void mark_wrong(const LaunchRecord& launch);
  bool is_past_wrong_launch(const LaunchRecord& launch) const;

  CaseMaker& maker_;
  const CaptureSettings& settings_;
  CaptureResult& result_;
  UnwrittenMemory unwritten_;
  std::map<std::tuple<std::uint64_t, std::string, SeenDevice>, KernelState> kernels_;
  std::vector<std::uint64_t> agreed_;  ///< keys of small launches, for the same inputs and outputs need no second check
  bool has_checker_reference_;
  bool has_unseen_printing_ = false;
  std::set<Suspicion> cases_of_findings_;
  std::size_t jobs_;
  std::deque<Pending> pending_;
  CheckerPool pool_;
};

}  // namespace clrepro

#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "commands/reduce/candidate.hpp"
#include "model/run.hpp"

namespace clrepro {

/// A case that shows the failure, with what was learnt in showing it.
struct Specimen {
  Case subject;
  Run failure;
  /// What the guards hold against it. A smaller case may have these too, and no others.
  std::multiset<std::string> objections;
  std::map<std::string, double> seconds;  ///< what each kind of run took
};

/// Gives a candidate its expected values if it still shows the failure. Calls with different slots may overlap.
using Judge = std::function<std::optional<Specimen>(const Case& candidate, const Specimen& best, std::size_t slot)>;

struct Edit {
  std::string label;  ///< stays the same when other edits are kept, so that a failed one is not tried again at once
  std::function<void(Case&)> apply;
};
using Edits = std::vector<Edit>;

struct Pass {
  std::string name;
  std::function<Edits(const Case&)> propose;  ///< the most promising first
};

struct Tally {
  std::size_t tried = 0;
  std::size_t kept = 0;
  std::size_t cached = 0;  ///< candidates that had been judged before
};

/// Keeps the smallest case that the judge has taken. Whatever the judge throws, that case stays.
class Search {
 public:
  Search(Specimen start, Judge judge, std::size_t jobs);

  /// Tries the pass's edits, `jobs` at a time, until none is left. True when it kept one.
  bool run(const Pass& pass);
  /// For another program's edits: whether the judge takes this draft. It becomes the best if it is smaller.
  bool offer(const Case& draft, std::size_t slot);
  /// Takes a new layout of the best, of whatever size, if the judge does.
  void restyle(const Case& draft);
  /// For when the judge has become stricter: goes back to the latest earlier case that `holds`, or else the first.
  void retreat(const std::function<bool(const Specimen&)>& holds);

  Specimen best() const;
  Tally tally() const;
  std::size_t jobs() const { return jobs_; }

  /// Called before each candidate is judged.
  std::function<void(const Specimen& best, const Tally& tally)> on_progress;

 private:
  bool try_until_one_is_kept(const Edits& edits, std::set<std::string>& failed);
  bool try_candidate(const Case& candidate, const Specimen& current, std::size_t slot);
  void keep(Specimen better);

  Judge judge_;
  std::size_t jobs_;
  mutable std::mutex mutex_;
  std::vector<Specimen> history_;  ///< from the first to the best, with gaps
  Size best_weight_{};
  std::map<std::string, bool> verdicts_;
  Tally tally_;
};

/// Calls `work` with each slot at once, and passes on an exception when all have ended. It must end when told to.
void in_parallel(std::size_t jobs, const std::function<void(std::size_t slot, const std::atomic<bool>& stop)>& work);

}  // namespace clrepro

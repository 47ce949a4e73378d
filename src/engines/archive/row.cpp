#include "engines/archive/row.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "core/format/run_json.hpp"
#include "core/judge/wording.hpp"
#include "core/model/literal.hpp"
#include "services/render/run_view.hpp"
#include "util/encoding.hpp"
#include "util/lookup.hpp"
#include "util/pattern.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kLongestPart = 1500;
constexpr std::size_t kShownFrames = 12;

std::vector<Finding> faults_in(const Run& run) {
  std::vector<Finding> faults = run.check ? run.check->findings : std::vector<Finding>{};
  std::erase_if(faults, [](const Finding& finding) { return !is_error(finding); });
  return faults;
}

/// Without lines, so that an edit elsewhere in the kernel does not change it.
std::string signature_of_faults(const std::vector<Finding>& faults) {
  std::set<std::string> rules;
  for (const Finding& fault : faults) rules.emplace(facts_of(fault.rule).json_name);
  return "v1:finding:" + join(Strings(rules.begin(), rules.end()), ",");
}

std::string detail_of(const Run& run) {
  std::string detail;
  const auto add = [&](std::string_view heading, std::string_view text) {
    if (!trim(text).empty()) detail += fmt::format("{}:\n{}\n\n", heading, shorten(trim(text), kLongestPart));
  };
  Strings faults;
  for (const Finding& fault : faults_in(run)) faults.push_back(describe(fault));
  add("The checker", join(faults, "\n"));
  for (const Mismatch& mismatch : run.mismatches) {
    Strings lines;
    for (const std::string& pattern : mismatch.patterns) lines.push_back(in_plain_words(pattern));
    for (const WrongLane& lane : mismatch.first) {
      lines.push_back(fmt::format("[{}] expected {}, got {}", lane.index, format_lane(mismatch.scalar, lane.expected),
                                  format_lane(mismatch.scalar, lane.actual)));
    }
    add(mismatch.memory, join(lines, "\n"));
  }
  for (const UnmetExpectation& unmet : run.unmet) {
    add("Missing lines", join(unmet.missing_lines, "\n"));
    add("Surplus lines", join(unmet.surplus_lines, "\n"));
  }
  if (run.failure && !run.failure->stacks.empty()) add("Stack", format_stacks({run.failure->stacks[0]}, kShownFrames));
  add("Build log", run.build_log);
  add("The driver's stderr", run.failure ? run.failure->last_words : last_lines(run.driver_errors, 12));
  add("Notes", join(run.notes, "\n"));
  return printable(trim(detail));
}

std::string more_keys(Json run) {
  for (const char* key :
       {"case", "variant", "outcome", "device", "signature", "rounds", "failures", "kernels", "status", "column",
        "seconds", "summary", "detail", "unconfirmed", "bundle", "baseline", "known_unsupported"}) {
    run.erase(key);
  }
  for (const char* key : {"failure", "later_failure"}) {
    if (run.contains(key) && run[key].is_object()) run[key].erase("stacks");
  }
  return compact_json(run);
}

}  // namespace

Strings Column::names() const {
  Strings names{device.platform.empty() ? device.name : device.platform + " / " + device.name};
  for (const std::string& part : {label, device.driver_version, device.library}) {
    names.push_back(part.empty() ? names.back() : names.back() + " / " + part);
  }
  for (std::string& name : names) name = printable_line(name);
  return names;
}

std::string Column::when() const {
  static const Pattern dated(R"([0-9]{4}-[0-9]{2}-[0-9]{2})");
  const auto found = dated.find(label);
  return found ? found->groups[0] + " " + date : date;
}

std::size_t distinct_level(const Column& column, const std::vector<Column>& columns) {
  const Strings names = column.names();
  std::size_t level = 0;
  for (const Column& other : columns) {
    while (other != column && level + 1 < names.size() && other.names()[level] == names[level]) ++level;
  }
  return level;
}

std::string name_of(Status status) {
  return std::string(kStatusNames[static_cast<std::size_t>(status)]);
}

Status Row::status() const {
  if (case_is_broken) return Status::broken;
  if (failed()) {
    if (!known) return Status::new_failure;
    if (known->signature != signature) return Status::changed;
    return known->flaky ? Status::flaky : Status::known;
  }
  if (!unconfirmed.empty()) return Status::flaky;
  if (outcome != Outcome::pass) return Status::skipped;
  if (!known) return known_unsupported ? Status::fixed : Status::pass;
  return known->flaky ? Status::flaky : Status::fixed;
}

std::string Row::outcome_text() const {
  return fails_by_finding() ? "finding" : name_of(outcome);
}

bool Row::is_unexpected() const {
  if (status() == Status::skipped) return outcome != Outcome::unsupported || !known_unsupported;
  return status() == Status::fixed || status() == Status::broken;
}

Row row_of(const Run& run) {
  Row row{run.case_name, run.variant, 0, run.outcome, run.signature};
  if (run.outcome != Outcome::pass) row.summary = run.failed() ? describe(run) : run.reason;
  if (const std::vector<Finding> faults = faults_in(run); !faults.empty()) {
    const std::string first_fault = split_lines(describe(faults[0])).at(0);
    row.summary = run.failed() ? row.summary + "; " + first_fault : first_fault;
    if (!run.failed()) row.signature = signature_of_faults(faults);
  }
  if (row.failed()) row.detail = detail_of(run);
  if (run.failed() && run.rounds > 1) row.summary += "; " + describe_rate(run);
  row.set_up_is_broken = run.set_up_is_broken();
  if (row.set_up_is_broken) row.summary += "; a trivial kernel fails too, so the case is not to blame";
  row.summary = printable_line(shorten(row.summary, kLongestPart));
  row.more_json = more_keys(run_to_json(run));
  row.rounds = run.rounds;
  row.failures = run.failures;
  return row;
}

Json row_to_json(const Row& row, const Column& column) {
  Json object{{"case", row.case_name},
              {"variant", row.variant},
              {"outcome", name_of(row.outcome)},
              {"status", name_of(row.status())},
              {"column", row.column},
              {"device", device_to_json(column.device)},
              {"signature", row.signature},
              {"rounds", row.rounds},
              {"failures", row.failures},
              {"seconds", std::round(row.seconds * 1000) / 1000},
              {"mismatches", Json::array()}};
  if (!row.summary.empty()) object["summary"] = row.summary;
  if (!row.detail.empty()) object["detail"] = row.detail;
  if (!row.unconfirmed.empty()) object["unconfirmed"] = row.unconfirmed;
  if (!row.bundle.empty()) object["bundle"] = row.bundle;
  if (row.known) object["baseline"] = {{"signature", row.known->signature}, {"flaky", row.known->flaky}};
  if (row.known_unsupported) object["known_unsupported"] = true;
  if (!row.more_json.empty()) object.update(Json::parse(row.more_json));
  return object;
}

Row row_from_json(const JsonNode& node) {
  const auto outcome = enum_named<Outcome>(kOutcomeNames, node.at("outcome").text());
  if (!outcome) node.at("outcome").reject("this outcome is unknown; update clrepro");
  Row row{node.at("case").text(),
          node.at("variant").text(),
          node.at("column").whole_number(),
          *outcome,
          node.text_or("signature"),
          node.text_or("summary"),
          node.text_or("detail"),
          node.text_or("unconfirmed"),
          node.text_or("bundle"),
          more_keys(node.json()),
          node.whole_number_or("rounds", 0),
          node.whole_number_or("failures", 0),
          node.at("seconds").number(),
          node.text_or("status") == name_of(Status::broken)};
  if (const auto control = node.find("trivial_kernel")) row.set_up_is_broken = !control->boolean_or("works", true);
  if (const auto known = node.find("baseline"))
    row.known = {known->text_or("signature"), known->boolean_or("flaky", false)};
  row.known_unsupported = node.boolean_or("known_unsupported", false);
  return row;
}

Json column_to_json(const Column& column) {
  return {{"device", device_to_json(column.device)}, {"label", column.label}, {"date", column.date}};
}

Column column_from_json(const JsonNode& node) {
  return {device_from_json(node.at("device")), node.text_or("label"), node.text_or("date")};
}

}  // namespace clrepro

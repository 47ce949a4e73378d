#include <doctest/doctest.h>

#include "cases.hpp"
#include "commands/report/application_report.hpp"
#include "core/hazards/unflushed_commands.hpp"
#include "engines/capture/byte_use.hpp"
#include "engines/capture/hang_watch.hpp"
#include "engines/capture/host_findings.hpp"
#include "os/shared_file.hpp"

namespace clrepro {
namespace {

using Fence = CommandOrder::Fence;

MemoryTouch transfer(ByteRange range, bool writes, std::uint64_t root = 1) {
  return {root, range, writes, {range}};
}

const MemoryTouch kWritesAll = transfer({0, 100}, true);
const MemoryTouch kReadsAll = transfer({0, 100}, false);

TEST_CASE("commands are ordered by their queue, their events and what the host has seen") {
  CommandOrder order;
  const Stamp first = order.enqueue(1, true, {});
  const Stamp second = order.enqueue(1, true, {});
  CHECK(first.precedes(second));
  CHECK(!second.precedes(first));
  CHECK(!first.precedes(order.enqueue(2, true, {})));
  CHECK(first.precedes(order.enqueue(2, true, {&second, 1})));
  CHECK(second.precedes(order.enqueue(2, true, {})));

  order.host_saw(first);
  const Stamp later = order.enqueue(3, true, {});
  CHECK(first.precedes(later));
  CHECK(!second.precedes(later));
  CHECK(!order.has_ended(second));
  order.host_finished(2);
  CHECK(order.has_ended(second));
  CHECK(!order.has_ended(later));
}

TEST_CASE("an out-of-order queue orders only through barriers and markers") {
  CommandOrder order;
  const Stamp first = order.enqueue(1, false, {});
  const Stamp marker = order.enqueue(1, false, {}, Fence::marker);
  const Stamp second = order.enqueue(1, false, {});
  CHECK(first.precedes(marker));
  CHECK(!first.precedes(second));
  order.enqueue(1, false, {&second, 1}, Fence::barrier);
  CHECK(second.precedes(order.enqueue(1, false, {})));
  CHECK(!first.precedes(order.enqueue(1, false, {})));
  order.enqueue(1, false, {}, Fence::barrier);
  CHECK(first.precedes(order.enqueue(1, false, {})));
}

TEST_CASE("the stamps of a queue that is waited for do not grow") {
  CommandOrder order;
  Stamp last;
  for (int count = 0; count < 1000; ++count) order.host_saw(last = order.enqueue(1, false, {}));
  CHECK(last.reached.size() == 2);
}

TEST_CASE("two commands race when nothing orders them and one writes") {
  CommandOrder order;
  MemoryHazards hazards;
  const auto add = [&](std::uint64_t queue, const MemoryTouch& touch, std::span<const Stamp> waits = {}) {
    return hazards.add(order, order.enqueue(queue, true, waits), {std::to_string(queue)}, touch)
        .value_or(ApplicationCall{})
        .name;
  };
  CHECK(add(1, kReadsAll).empty());
  CHECK(add(2, kReadsAll).empty());
  CHECK(add(2, kWritesAll) == "1");
  order.host_finished(1);
  order.host_finished(2);
  CHECK(add(3, kWritesAll).empty());
  // The host may wait for the first before it sets the event.
  const Stamp gate = order.make_user_event();
  CHECK(add(4, kWritesAll, {&gate, 1}).empty());
}

TEST_CASE("a kernel that may read anywhere does not race with a write of one chunk") {
  const std::string zeros(100, '\0');
  const MemoryTouch may_read = touch_of_change(1, 0, zeros, zeros);
  CHECK(!touches_conflict(may_read, transfer({25, 100}, true)));
  CHECK(touches_conflict(may_read, kWritesAll));
  CHECK(touches_conflict(may_read, touch_of_change(1, 0, zeros, std::string(100, 'x'))));
  CHECK(!touches_conflict(transfer({0, 50}, true), transfer({50, 100}, true)));
  CHECK(!touches_conflict(kWritesAll, transfer({0, 100}, true, 2)));
}

TEST_CASE("two kernels race only on a byte that both change, and not if both have atomics") {
  const std::string zeros(1 << 20, '\0');
  const auto writes_every = [&](std::size_t first, std::size_t step) {
    std::string after = zeros;
    for (std::size_t at = first; at < after.size(); at += step) after[at] = 1;
    return touch_of_change(1, 0, zeros, after);
  };
  CHECK(!touches_conflict(writes_every(0, 8), writes_every(4, 8)));
  CHECK(touches_conflict(writes_every(0, 8), writes_every(4, 4)));
  CHECK(touches_conflict(writes_every(0, 8), transfer({900'000, 1'000'000}, false)));
  MemoryTouch adds = writes_every(0, 4);
  adds.by = MemoryTouch::By::kernel_with_atomics;
  CHECK(!touches_conflict(adds, adds));
  CHECK(touches_conflict(adds, kReadsAll));
}

TEST_CASE("byte ranges are cut and intersected") {
  const ByteRanges ranges{{0, 10}, {20, 30}};
  CHECK((without(ranges, {{0, 4}, {8, 22}}) == ByteRanges{{4, 8}, {22, 30}}));
  CHECK((intersection(ranges, {{10, 21}}) == ByteRanges{{20, 21}}));
  CHECK((runs_where(6, 2, [](std::uint64_t at) { return at % 3 != 2; }) == ByteRanges{{0, 2}, {3, 5}}));
  CHECK(runs_where(6, 2, [](std::uint64_t at) { return at % 2 == 0; }).empty());
}

TEST_CASE("a buffer is too small only when the kernel's index is not the likelier fault") {
  const Memory memory{"data", {Scalar::i32}, 100};
  CHECK(is_too_small({"data", 1600}, memory));
  CHECK(!is_too_small({"data", 404}, memory));
  CHECK(!is_too_small({"data", 1600, true}, memory));
  CHECK(!is_too_small({"data", 1ULL << 40U}, memory));
}

TEST_CASE("a wait needs the flush of every other queue that it depends on") {
  CommandOrder order;
  UnflushedCommands unflushed;
  const Stamp fill = order.enqueue(1, true, {});
  unflushed.enqueue(1, fill, {"fill"});
  CHECK(!unflushed.needed_by(order, order.enqueue(2, true, {})));
  order.enqueue(2, true, {&fill, 1});
  const Stamp read = order.enqueue(2, true, {});
  CHECK(unflushed.needed_by(order, read).value_or(ApplicationCall()).name == "fill");
  unflushed.flush(1);
  CHECK(!unflushed.needed_by(order, read));
}

TEST_CASE("only a thread that stays in the driver, and waits for nothing of the host's, hangs") {
  const auto shared = std::make_unique<SharedState>();
  ThreadSlot& thread = shared->threads[0];
  thread.process = own_process_id();
  const auto hangs_after = [&](int seconds) {
    HangWatch watch(*shared, 60);
    const Deadline start = Clock::now();
    return watch.has_hung(start) || watch.has_hung(start + std::chrono::seconds(seconds));
  };
  CHECK(!hangs_after(1000));
  thread.call = 1;
  CHECK(!hangs_after(59));
  CHECK(hangs_after(61));
  shared->open_user_events = 1;
  CHECK(!hangs_after(1000));
  shared->open_user_events = 0;
  shared->has_enough = true;
  shared->queues[0].process = own_process_id();
  shared->queues[0].first_pending = 11;
  shared->queues[0].last_launch = 20;
  CHECK(!hangs_after(599));
  CHECK(hangs_after(601));
}

TEST_CASE("data that nothing reads is blanked, and the expected values follow") {
  const Case subject = case_of(
      R"({"memory": {"a": {"type": "uchar", "count": 4, "init": {"values": [1, 2, 3, 4]}}},
          "steps": [{"kernel": "k", "global": [1], "args": ["a"]}]})",
      {{"expected.json", Blob(R"({"memory": {"a": {"values": [1, 9, 3, 4]}}})")},
       {"kernel.cl", Blob("kernel void k(global uchar *a) {}")}});
  const auto bytes_of = [](const Data& data) { return generate(data, Scalar::u8, 4).text(); };
  Variant partly_read = subject.variants[0];
  blank_unread_bytes(partly_read, {{"a", {kByteIsRead, kByteIsWritten, kByteIsWritten, 0}}});
  CHECK(bytes_of(*partly_read.memory[0].init) == std::string("\1\xCD\xCD\0", 4));
  CHECK(bytes_of(partly_read.expected.memory[0].data) == std::string("\1\x09\3\0", 4));

  Variant only_written = subject.variants[0];
  blank_unread_bytes(only_written, {{"a", {0, kByteIsWritten, 0, 0}}});
  CHECK(!only_written.memory[0].init);
  CHECK(bytes_of(only_written.expected.memory[0].data) == "\xCD\x09\xCD\xCD");

  const auto use_if_blank_gives = [&](const std::string& bytes) {
    return use_shown_by(subject.variants[0], subject.variants[0].memory[0], {.outputs = {{"a", Blob("\1\x09\3\4")}}},
                        {.outputs = {{"a", Blob(bytes)}}});
  };
  CHECK(use_if_blank_gives("\xCD\x09\3\xCD") == std::string{0, kByteIsWritten, kByteIsWritten, 0});
  CHECK(!use_if_blank_gives("\xCD\xD4\xCD\xCD"));
}

TEST_CASE("an application is clear only when all of it was compared") {
  const CaptureResult whole{.layer_was_loaded = true, .launch_count = 3, .launches_compared = 3};
  const auto verdict_with = [&](const auto& change) {
    CaptureResult seen = whole;
    change(seen);
    return name_of(verdict_without_case(seen).verdict);
  };
  CHECK(verdict_with([](CaptureResult&) {}) == "no-failure");
  CHECK(verdict_with([](CaptureResult& seen) { seen.launches_compared = 2; }) == "inconclusive");
  CHECK(verdict_with([](CaptureResult& seen) { seen.was_stopped = true; }) == "inconclusive");
  CHECK(verdict_with([](CaptureResult& seen) { seen.failures = {"it crashed"}; }) == "inconclusive");
  CHECK(verdict_with([](CaptureResult& seen) { seen.wrong_launch.emplace(); }) == "inconclusive");
  CHECK(verdict_with([](CaptureResult& seen) { seen.launch_count = seen.launches_compared = 0; }) == "inconclusive");
  CHECK(verdict_with([](CaptureResult& seen) { seen.host_findings = {finding_of(Rule::use_after_release, "")}; }) ==
        "host-bug");
}

TEST_CASE("a workaround cures an application only if the wrong launch is compared again, and all ends well") {
  const CaptureResult before{.launch_count = 40, .launches_compared = 18};
  const auto outcome = [&](const CaptureResult& trial) {
    return kOnApplicationNames[static_cast<std::size_t>(outcome_of_trial(before, trial))];
  };
  CHECK((outcome({.launch_count = 40, .launches_compared = 40}) == "cured"));
  CHECK((outcome({.launch_count = 40, .launches_compared = 23, .wrong_launch = LaunchRecord{}}) == "not-cured"));
  CHECK((outcome({.status = {0, 1}, .launch_count = 40, .launches_compared = 40}) == "not-cured"));
  CHECK((outcome({.launch_count = 40, .launches_compared = 10}) == "not-tried"));
}

TEST_CASE("an error in host code does not hide a wrong value that it cannot explain") {
  CHECK(outweighs_host_errors(Blame::driver_bug, Outcome::crash));
  CHECK(outweighs_host_errors(Blame::inconclusive, Outcome::mismatch));
  CHECK_FALSE(outweighs_host_errors(Blame::inconclusive, Outcome::api_error));
  CHECK_FALSE(outweighs_host_errors(Blame::kernel_bug, Outcome::mismatch));
  CHECK_FALSE(outweighs_host_errors(Blame::no_failure, Outcome::pass));
}

TEST_CASE("an application that fails before its first call gets advice on how to start it") {
  CaptureResult seen;
  seen.layer_was_loaded = false;
  CHECK(verdict_without_case(seen).reason.starts_with("no OpenCL call was seen"));
  seen.status.code = 127;
  CHECK(verdict_without_case(seen).reason.ends_with("add --preload"));
  seen.was_preloaded = true;
  CHECK(verdict_without_case(seen).reason.ends_with("starts without clrepro"));
}

}  // namespace
}  // namespace clrepro

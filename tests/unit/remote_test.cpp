#include <doctest/doctest.h>

#include "core/judge/replay_verdict.hpp"
#include "fake_worker.hpp"
#include "services/device/environment_probe.hpp"
#include "services/generate/agent.hpp"
#include "services/remote/address.hpp"
#include "services/remote/crash_evidence.hpp"
#include "services/remote/facts.hpp"
#include "services/remote/mailboxes.hpp"
#include "services/runner/time_left.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

std::string message_bytes(MessageKind kind, std::uint32_t process, const std::string& text) {
  std::string bytes;
  for (const Blob& chunk : encode_message(kind, process, {Blob(text)})) bytes += chunk.view();
  return bytes;
}

TEST_CASE("a remote address is a host or a serial number, and never an option") {
  CHECK(parse_remote_address("ssh:me@board.lan").command_line("sh").at(4) == "me@board.lan");
  CHECK(parse_remote_address("adb").command_line("sh") == Strings{"adb", "shell", "sh"});
  CHECK(parse_remote_address("adb:10.0.0.2:5555").command_line("sh") ==
        Strings{"adb", "-s", "10.0.0.2:5555", "shell", "sh"});
  for (const char* text : {"", "ssh", "ssh:", "adb:", "ssh:-oX=y", "ssh:me@-x", "ssh:a b", "ssh:$(x)", "ssh://board"})
    CHECK_THROWS_AS(parse_remote_address(text), UserError);
}

TEST_CASE("the agent's stream is sorted by process, however it is cut") {
  const std::string reply = message_bytes(MessageKind::answer, 0, "abc");
  const std::string stream =
      message_bytes(MessageKind::replies, 1, reply.substr(0, 5)) + message_bytes(MessageKind::errors, 2, "oops") +
      message_bytes(MessageKind::output, 9, "of nobody") + message_bytes(MessageKind::replies, 1, reply.substr(5)) +
      message_bytes(MessageKind::ping, 2, "");
  Mailboxes boxes;
  Mailbox& first = boxes.at(boxes.open());
  Mailbox& second = boxes.at(boxes.open());
  for (const char& byte : stream) boxes.receive({&byte, 1});
  REQUIRE(first.replies.size() == 1);
  CHECK(first.replies[0].bytes == "abc");
  CHECK(second.errors.take() == "oops");
  CHECK(second.pongs == 1);

  // What a driver damages ends only its own worker.
  boxes.receive(message_bytes(MessageKind::replies, 2, "the driver's own words"));
  CHECK(second.are_replies_garbled);
  CHECK_THROWS_WITH(boxes.receive(message_bytes(MessageKind::disk_full, 0, "")), kDiskIsFull);
  CHECK_THROWS_AS(boxes.receive("Last login: yesterday"), std::runtime_error);
}

TEST_CASE("a remote worker's first fault is the cause of its end") {
  const std::string division = "SIGFPE\n10\t/tmp/kernel.so\tdivide\n";
  const std::string fault =
      "SIGSEGV\n20\t/lib/libdriver.so\t_ZN2ns5lowerEi\n30\t/tmp/x/repro\t\n40\t/lib/libc.so.6\t\n";
  const Ending handled = ending_of_worker("exit 1", division + fault + "exit\n", false);
  CHECK(handled.status.signal == SIGSEGV);
  REQUIRE(handled.stacks.at(0).frames.size() == 1);
  CHECK(handled.stacks[0].frames[0].symbol == "ns::lower(int)");
  CHECK(ending_of_worker("SIGFPE", division, false).stacks.at(0).faulted);
  CHECK_FALSE(ending_of_worker("SIGKILL", division + "asked\n", true).stacks.at(0).faulted);
  CHECK(ending_of_worker("exit -3", "", false).status.code == -3);
}

TEST_CASE("only the worker's own crash is taken from Android's log") {
  const auto crash = [](const std::string& id, const std::string& frame) {
    return "F DEBUG   : *** *** *** ***\nF DEBUG   : pid: " + id + ", tid: 77, name: x  >>> x <<<\n" +
           "F DEBUG   : signal 11 (SIGSEGV), code 1\nF DEBUG   :   #00 pc 0000beef  " + frame + "\n";
  };
  const std::string log =
      crash("41", "/vendor/lib64/libCB.so (offset 0x1000) (cb::run(void (*)(int))+12) (BuildId: ab)") +
      crash("411", "/data/app/other.so");
  CHECK_FALSE(tombstone_of_process(log, "77"));
  const Frame frame = stacks_in(tombstone_of_process(log, "41").value()).at(0).frames.at(0);
  CHECK(frame.module == "/vendor/lib64/libCB.so");
  CHECK(frame.offset == 0xbeef);
  CHECK(frame.symbol == "cb::run(void (*)(int))");
}

TEST_CASE("the record of another machine has its first answers, and Adreno's compiler") {
  const MachineFacts facts(
      "Welcome\nsystem\tcpu\tSM8750\nsystem\tcpu\tsun\nidentity\thost\trig.lan\nvariable\tTOKEN\tx\n");
  const Device adreno{.identity = {.driver_version = "OpenCL 3.0 QUALCOMM build: 0800.1 Compiler E031.47.18.56"}};
  const Environment environment = facts.environment_of(adreno, false, {}, {});
  CHECK(environment.section("system").size() == 2);
  CHECK(environment.value("system", "cpu") == "SM8750");
  CHECK(environment.value("compiler", "version") == "E031.47.18.56");
  CHECK(environment.section("variables").empty());
  CHECK(facts.identity().host_names == Strings{"rig.lan", "rig"});
}

TEST_CASE("a round is the same C whatever its kernel does, so that it is compiled once") {
  RoundToRun round{.variant = launch_case().variants[0], .read_back = {"out"}};
  const std::string source = round_for_agent(round).source;
  round.variant.program.options = "-DOTHER";
  CHECK(round_for_agent(round).source == source);
  round.fill_byte = 0;
  CHECK(round_for_agent(round).source != source);
}

TEST_CASE("a crash on another machine is compared with one here by its place") {
  Run here = FakeDriver{.rounds = {crashes_in("clFinish")}}.run(launch_case());
  Run there = here;
  there.signature += "libdriver";
  CHECK(judge_replay({there}, {here}).at(0).verdict == Verdict::changed);
  there.is_remote = true;
  CHECK(judge_replay({there}, {here}).at(0).verdict == Verdict::reproduced);
}

TEST_CASE("the time that is left reads as on a clock") {
  CHECK(clock_text(6.2) == "0:07");
  CHECK(clock_text(3723) == "1:02:03");
  CHECK(clock_text(-4) == "0:00");
  CHECK(Pace().time_left(0, 5).empty());
}

}  // namespace
}  // namespace clrepro

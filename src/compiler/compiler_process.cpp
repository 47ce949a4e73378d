#include "compiler/compiler_process.hpp"

#include "protocol/messages.hpp"
#include "sandbox/confinement.hpp"
#include "sandbox/installed_helper.hpp"
#include "util/bounded_log.hpp"
#include "util/safeguards.hpp"

namespace clrepro {

CompilerResult run_compiler(const Strings& arguments, const fs::path& scratch, Deadline deadline, Variables variables) {
  fs::create_directory(scratch / "tmp");
  variables["TMPDIR"] = (scratch / "tmp").string();
  variables.merge(current_variables());
  // The worker waits until it is traced, and then becomes the compiler.
  Strings launcher{installed_helper("clrepro-worker"), CLREPRO_VERSION, "exec"};
  launcher.insert(launcher.end(), arguments.begin(), arguments.end());
  Link pipe = make_output_pipe();
  const Link start = make_socket_link();
  const int output = pipe.theirs.number();
  const Command plain{
      launcher, variables, scratch, {{1, output}, {2, output}, {kWorkerChannel, start.theirs.number()}}};
  SupervisedProcess process(safeguards().confines() ? confined(plain, scratch, arguments.at(0)) : plain);
  pipe.theirs = Descriptor();
  process.expect_exit();
  send_some(start.ours.number(), "!");

  CompilerResult result;
  BoundedLog log(1 << 20);
  const auto collect = [&] {
    std::array<char, 16384> buffer{};
    const auto count = pipe.ours.is_open() ? read_some(pipe.ours.number(), buffer) : std::nullopt;
    if (!count) pipe.ours = Descriptor();
    log.append({buffer.data(), count.value_or(0)});
    return count.value_or(0) > 0;
  };
  for (bool ended = false; !ended && !result.timed_out; collect()) {
    std::array awaited{Awaited{pipe.ours.number()}, Awaited{process.ended_descriptor()}};
    result.timed_out = !await_any(awaited, deadline);
    ended = awaited[1].ready;
  }
  result.ending = process.finish();
  for (int reads = 0; reads < 64 && collect(); ++reads) {
  }
  result.log = replace_all(log.take(), scratch.string(), "<scratch>");
  return result;
}

}  // namespace clrepro

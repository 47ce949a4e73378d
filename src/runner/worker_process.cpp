#include "runner/worker_process.hpp"

#include <algorithm>
#include <regex>
#include <stdexcept>

#include "sandbox/confinement.hpp"
#include "sandbox/installed_helper.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

/// How the worker came to call the driver is the same in every report, so only the calling frame stays.
void drop_own_callers(std::vector<Frame>& frames) {
  const auto is_own = [](const Frame& frame) { return frame.module.ends_with("/clrepro-worker"); };
  const auto is_drivers = [&](const Frame& frame) { return !is_own(frame) && !contains(frame.module, "/libc.so"); };
  const auto caller = std::find_if(std::find_if(frames.begin(), frames.end(), is_drivers), frames.end(), is_own);
  if (caller != frames.end() && std::none_of(caller, frames.end(), is_drivers)) frames.erase(caller + 1, frames.end());
}

}  // namespace

WorkerProcess::WorkerProcess(Driver driver, bool keep_caches, bool is_confined)
    : driver_(std::move(driver)), is_confined_(is_confined), process_(command(keep_caches)) {
  channel_.theirs = Descriptor();
  for (Link& pipe : pipes_) pipe.theirs = Descriptor();
}

Command WorkerProcess::command(bool keep_caches) {
  for (const char* folder : {"vendors", "tmp", "cache"}) fs::create_directory(scratch_.path() / folder);
  Variables variables = driver_.variables;
  if (driver_.api == Api::level_zero) {
    variables["ZE_ENABLE_ALT_DRIVERS"] = driver_.library;
  } else {
    write_tree(scratch_.path(), {{"vendors/driver.icd", Blob(driver_.library + "\n")}});
  }
  variables.merge(worker_variables(scratch_.path(), keep_caches && !is_confined_));
  const Command plain{{installed_helper("clrepro-worker"), CLREPRO_VERSION, name_of(driver_.api)},
                      variables,
                      scratch_.path(),
                      {{1, pipes_[output].theirs.number()},
                       {2, pipes_[errors].theirs.number()},
                       {kWorkerChannel, channel_.theirs.number()},
                       {kKernelOutput, pipes_[kernel_output].theirs.number()}}};
  return is_confined_ ? confined(plain, scratch_.path(), driver_.library) : plain;
}

Exchange WorkerProcess::load(double timeout_seconds) {
  Exchange exchange = ask(LoadRequest{driver_.library, !process_.is_traced()}, {}, deadline_in(timeout_seconds));
  if (!exchange.reply && exchange.site.call.empty() && !exchange.timed_out) {
    // It ended before it touched the driver.
    if (contains(exchange.errors, "libOpenCL")) {
      fail<CannotRunError>(
          "the OpenCL loader is missing or unfit; install it (ocl-icd-libopencl1 on Debian and Ubuntu): {}",
          trim(exchange.errors));
    }
    fail<std::runtime_error>("the worker did not start: {}", trim(exchange.errors));
  }
  return exchange;
}

Exchange WorkerProcess::ask(const Request& request, Parts bulk, Deadline deadline) {
  bulk.insert(bulk.begin(), encode(request));
  Exchange exchange;
  converse(frame_parts(std::exchange(bulk, {})), deadline, exchange);
  if (exchange.reply) {
    process_.forget_faults();
  } else {
    exchange.ending = process_.finish();
    alive_ = false;
  }
  // All that was written before the reply is in the pipes by now. The bound is for a thread that never stops writing.
  for (std::size_t stream = 0; stream < stream_count; ++stream) {
    for (int reads = 0; reads < 64 && collect(stream); ++reads) {
    }
  }
  exchange.site = last_site_;
  exchange.output = without_scratch_names(logs_[output].take());
  exchange.errors = without_scratch_names(logs_[errors].take());
  exchange.kernel_output = logs_[kernel_output].take();
  for (ThreadStack& stack : exchange.ending.stacks) {
    drop_own_callers(stack.frames);
    for (Frame& frame : stack.frames) frame.module = without_scratch_names(frame.module);
  }
  if (const auto* fault = exchange.reply_as<WorkerFault>()) throw std::runtime_error(fault->message);
  return exchange;
}

Exchange WorkerProcess::quit(Deadline deadline) {
  process_.expect_exit();
  Exchange exchange = ask(QuitRequest{}, {}, deadline);
  if (!exchange.timed_out && exchange.ending.status.succeeded() && exchange.site.call == "exit")
    exchange.reply = Done{};
  return exchange;
}

void WorkerProcess::converse(std::vector<Blob> unsent, Deadline deadline, Exchange& exchange) {
  const int channel = channel_.ours.number();
  std::size_t next = 0;
  while (!exchange.reply) {
    std::array<Awaited, stream_count + 3> awaited{};
    for (std::size_t stream = 0; stream < stream_count; ++stream) awaited[stream] = {pipes_[stream].ours.number()};
    Awaited& incoming = awaited[stream_count] = {channel_.ours.number()};
    Awaited& outgoing = awaited[stream_count + 1] = {next < unsent.size() ? channel_.ours.number() : -1, true};
    Awaited& ended = awaited[stream_count + 2] = {process_.ended_descriptor()};
    exchange.timed_out = !await_any(awaited, deadline);
    if (exchange.timed_out) return;

    for (std::size_t stream = 0; stream < stream_count; ++stream) {
      if (awaited[stream].ready) collect(stream);
    }
    if (outgoing.ready) {
      unsent[next] = unsent[next].slice(send_some(channel, unsent[next].view()).value_or(unsent[next].size()));
      if (unsent[next].empty()) unsent[next++] = Blob();
    }
    try {
      while ((incoming.ready || ended.ready) && !exchange.reply && receive(exchange)) {
      }
    } catch (const std::invalid_argument&) {
      logs_[errors].append("\nclrepro: the driver damaged the worker's messages, so the worker was ended\n");
      return;
    }
    if (ended.ready) return;
  }
}

bool WorkerProcess::receive(Exchange& exchange) {
  if (!channel_.ours.is_open()) return false;
  const auto count = read_some(channel_.ours.number(), reader_.space());
  if (!count) channel_.ours = Descriptor();
  if (count.value_or(0) == 0) return false;
  if (auto parts = reader_.advance(*count)) {
    Reply reply = decode_reply(parts->front());
    if (auto* site = std::get_if<CallSite>(&reply)) {
      last_site_ = std::move(*site);
    } else {
      exchange.reply = std::move(reply);
      exchange.bulk.assign(parts->begin() + 1, parts->end());
    }
  }
  return true;
}

bool WorkerProcess::collect(std::size_t stream) {
  Descriptor& pipe = pipes_[stream].ours;
  if (!pipe.is_open()) return false;
  std::array<char, 16384> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const auto count = read_some(pipe.number(), buffer);
  if (!count) pipe = Descriptor();
  logs_[stream].append({buffer.data(), count.value_or(0)});
  return count.value_or(0) > 0;
}

fs::path WorkerProcess::prepare_directory(const FileTree& files) {
  const auto numbered = [&] { return scratch_.path() / fmt::format("case-{}", directories_made_); };
  std::error_code ignored;
  fs::remove_all(numbered(), ignored);
  ++directories_made_;
  write_tree(numbered(), files);
  return numbered();
}

std::string WorkerProcess::without_scratch_names(std::string_view text) const {
  const std::string scratch = scratch_.path().string();
  if (!contains(text, scratch)) return std::string(text);
  // Below these folders a driver makes up names, for which the ending is all that a reader needs.
  static const std::regex temporary(R"(<scratch>/{1,8}(cache|tmp)/[^\s:'"`)]{0,400}?(\.[a-z]{1,4})?(?=[\s:'"`)]|$))");
  const std::string named =
      replace_all(replace_all(text, fmt::format("{}/case-{}", scratch, directories_made_), "."), scratch, "<scratch>");
  return std::regex_replace(named, temporary, "<scratch>/temporary$2");
}

}  // namespace clrepro

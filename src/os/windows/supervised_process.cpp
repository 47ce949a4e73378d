#include "os/windows/supervised_process.hpp"

#include <csignal>
#include <future>

#include "os/windows/stack_walk.hpp"

namespace clrepro {
namespace {

/// As the C library splits it again.
std::string quoted_argument(const std::string& argument) {
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char letter : argument) {
    if (letter == '"') quoted.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, '\\') + "\" ";
}

std::wstring environment_block(const Variables& variables) {
  // A debugged process would get another heap, which hides and shows other bugs.
  std::map<std::string, std::string> by_upper_name{{"_NO_DEBUG_HEAP", "_NO_DEBUG_HEAP=1"}};
  for (const auto& [name, value] : variables) by_upper_name[to_upper(name)] = name + "=" + value;
  std::wstring block;
  for (const auto& [name, entry] : by_upper_name) block += to_wide(entry) + L'\0';
  return block;
}

/// 0 for an exception that programs use in the ordinary way.
int signal_for(DWORD exception) {
  switch (exception) {
    case EXCEPTION_ACCESS_VIOLATION:
    case EXCEPTION_IN_PAGE_ERROR:
    case EXCEPTION_STACK_OVERFLOW: return SIGSEGV;
    case EXCEPTION_ILLEGAL_INSTRUCTION:
    case EXCEPTION_PRIV_INSTRUCTION: return SIGILL;
    case EXCEPTION_INT_DIVIDE_BY_ZERO:
    case EXCEPTION_INT_OVERFLOW: return SIGFPE;
    case STATUS_STACK_BUFFER_OVERRUN:  // __fastfail
    case kAbortException: return SIGABRT;
    default: return 0;
  }
}

}  // namespace

SupervisedProcess::SupervisedProcess(const Command& command, InheritedHandles handles, bool takes_stacks,
                                     std::function<void()> on_end)
    : job_(CreateJobObjectW(nullptr, nullptr)) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  if (SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits) == 0)
    fail_with_last_error("make a job for a child process");
  // Only the thread that starts a process gets its debug events.
  std::packaged_task<void()> starting([&] { start(command, handles, takes_stacks); });
  std::future<void> started = starting.get_future();
  watcher_ = std::thread([this, takes_stacks, starting = std::move(starting), on_end = std::move(on_end)]() mutable {
    starting();
    if (!process_) return;
    if (takes_stacks) follow_debug_events();
    WaitForSingleObject(process_.get(), INFINITE);
    has_ended_ = true;
    on_end();
  });
  try {
    started.get();
  } catch (...) {
    watcher_.join();
    throw;
  }
}

SupervisedProcess::~SupervisedProcess() {
  expects_exit_ = true;
  TerminateJobObject(job_.get(), 1);
  if (watcher_.joinable()) watcher_.join();
}

void SupervisedProcess::start(const Command& command, InheritedHandles& handles, bool takes_stacks) {
  // Without the list, a child would also inherit the pipes of one that another thread is starting.
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> room(size);
  auto* attributes = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room.data());
  InitializeProcThreadAttributeList(attributes, 1, 0, &size);
  UpdateProcThreadAttribute(attributes, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles.all.data(),
                            handles.all.size() * sizeof(HANDLE), nullptr, nullptr);
  STARTUPINFOEXW startup{{.cb = sizeof startup,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = handles.output,
                          .hStdError = handles.errors},
                         attributes};
  std::wstring line;
  for (const std::string& argument : command.arguments) line += to_wide(quoted_argument(argument));
  const DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | CREATE_NEW_PROCESS_GROUP |
                      EXTENDED_STARTUPINFO_PRESENT | (takes_stacks ? DEBUG_ONLY_THIS_PROCESS : 0);
  PROCESS_INFORMATION made{};
  if (CreateProcessW(native_name(command.arguments.at(0)).c_str(), line.data(), nullptr, nullptr, TRUE, flags,
                     environment_block(command.variables).data(),
                     command.directory.empty() ? nullptr : native_name(command.directory).c_str(), &startup.StartupInfo,
                     &made) == 0)
    fail_with_last_error("start " + command.arguments[0]);
  DeleteProcThreadAttributeList(attributes);
  Handle process(made.hProcess);
  const Handle thread(made.hThread);
  if (AssignProcessToJobObject(job_.get(), process.get()) == 0) {
    TerminateProcess(process.get(), 1);
    fail_with_last_error("put a child process in a job");
  }
  process_ = std::move(process);
  ResumeThread(thread.get());
}

void SupervisedProcess::follow_debug_events() {
  bool has_loaded = false;
  for (DEBUG_EVENT event{};
       event.dwDebugEventCode != EXIT_PROCESS_DEBUG_EVENT && WaitForDebugEvent(&event, INFINITE) != 0;) {
    const std::lock_guard lock(mutex_);
    DWORD reply = DBG_CONTINUE;
    switch (event.dwDebugEventCode) {
      case CREATE_PROCESS_DEBUG_EVENT:
        own_handle(event.u.CreateProcessInfo.hFile);
        threads_[event.dwThreadId] = event.u.CreateProcessInfo.hThread;
        break;
      case LOAD_DLL_DEBUG_EVENT: own_handle(event.u.LoadDll.hFile); break;
      case CREATE_THREAD_DEBUG_EVENT: threads_[event.dwThreadId] = event.u.CreateThread.hThread; break;
      case EXIT_THREAD_DEBUG_EVENT: threads_.erase(event.dwThreadId); break;
      case EXCEPTION_DEBUG_EVENT:
        // The first breakpoint is the loader's greeting to a debugger.
        if (event.u.Exception.ExceptionRecord.ExceptionCode != EXCEPTION_BREAKPOINT || std::exchange(has_loaded, true))
          reply = note_exception(event);
        break;
      case EXIT_PROCESS_DEBUG_EVENT:
        if (!fault_ && !expects_exit_ && !was_killed_) fault_ = {{}, take_stacks(event.dwThreadId)};
        threads_.clear();
        break;
      default: break;
    }
    ContinueDebugEvent(event.dwProcessId, event.dwThreadId, reply);
  }
}

DWORD SupervisedProcess::note_exception(const DEBUG_EVENT& event) {
  const DWORD code = event.u.Exception.ExceptionRecord.ExceptionCode;
  if (code == EXCEPTION_INVALID_HANDLE) return DBG_CONTINUE;  // it is raised only because there is a debugger
  const bool is_fatal = event.u.Exception.dwFirstChance == 0 || signal_for(code) == SIGABRT;
  // A handler that ends in abort must not hide the fault that it handled.
  if (!was_killed_ && (fault_ ? is_fatal && signal_for(code) != SIGABRT : is_fatal || signal_for(code) != 0))
    fault_ = {{signal_for(code) != 0 ? signal_for(code) : SIGABRT}, take_stacks(event.dwThreadId)};
  if (is_fatal) TerminateProcess(process_.get(), code);
  return DBG_EXCEPTION_NOT_HANDLED;
}

Stacks SupervisedProcess::take_stacks(DWORD faulting) {
  std::vector<HANDLE> threads;
  for (const auto& [number, thread] : threads_)
    threads.insert(number == faulting ? threads.begin() : threads.end(), thread);
  Stacks stacks;
  bool is_faulting = threads_.contains(faulting);
  for (std::vector<Frame>& frames : walk_stacks(process_.get(), threads)) {
    if (!frames.empty()) stacks.push_back({"thread " + std::to_string(stacks.size()), is_faulting, std::move(frames)});
    is_faulting = false;
  }
  return stacks;
}

void SupervisedProcess::forget_faults() {
  const std::lock_guard lock(mutex_);
  if (!threads_.empty()) fault_.reset();
}

Ending SupervisedProcess::finish() {
  if (const std::lock_guard lock(mutex_); !has_ended_ && !was_killed_) {
    std::future<Stacks> stacks = std::async(std::launch::async, [&] {
      for (const auto& [number, thread] : threads_) SuspendThread(thread);
      return threads_.empty() ? Stacks{} : take_stacks(0);
    });
    // A thread that is stuck in a driver may never stop, and asking for its registers then waits for its end.
    stacks.wait_for(std::chrono::seconds(5));
    TerminateJobObject(job_.get(), 1);
    fault_ = {{kKillSignal}, stacks.get()};
    was_killed_ = true;
  }
  TerminateJobObject(job_.get(), 1);
  if (watcher_.joinable()) watcher_.join();
  DWORD code = 0;
  GetExitCodeProcess(process_.get(), &code);
  // A fault on the way to a clean exit was the driver's own business.
  Ending ending = expects_exit_ && code == 0 && !was_killed_ ? Ending{} : fault_.value_or(Ending{});
  if (ending.status.signal == 0) ending.status = {signal_for(code), signal_for(code) == 0 ? static_cast<int>(code) : 0};
  return ending;
}

}  // namespace clrepro

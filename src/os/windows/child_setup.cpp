#include "os/child_setup.hpp"

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "os/process.hpp"
#include "os/shared_file.hpp"
#include "os/windows/win32.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kMostInOneCall = 1 << 20;

HANDLE inherited_handle(int descriptor, bool is_written) {
  return ULongToHandle(
      static_cast<ULONG>(parse_unsigned(variable(handle_variable(descriptor, is_written).c_str())).value_or(0)));
}

/// A driver may use either. Loading both now gives them our settings before it comes.
const std::vector<HMODULE>& c_libraries() {
  static const std::vector<HMODULE> kLoaded = [] {
    std::vector<HMODULE> loaded{LoadLibraryW(L"msvcrt.dll"), LoadLibraryW(L"ucrtbase.dll")};
    std::erase(loaded, nullptr);
    return loaded;
  }();
  return kLoaded;
}

HANDLE copy_of(HANDLE handle) {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
  return copy;
}

/// Each C library has descriptors of its own.
void point_stdout_at(int descriptor) {
  // A library closes the handle that it had, which at first is the one that we inherited.
  static const std::map<int, HANDLE> kTargets{{1, copy_of(inherited_handle(1, true))}};
  HANDLE target = kTargets.contains(descriptor) ? kTargets.at(descriptor) : inherited_handle(descriptor, true);
  for (HMODULE library : c_libraries()) function_in<int(void*)>(library, "fflush")(nullptr);
  for (HMODULE library : c_libraries()) {
    const int opened = function_in<int(intptr_t, int)>(library, "_open_osfhandle")(
        reinterpret_cast<intptr_t>(copy_of(target)), _O_BINARY);
    function_in<int(int, int)>(library, "_dup2")(opened, 1);
    function_in<int(int)>(library, "_close")(opened);
  }
  SetStdHandle(STD_OUTPUT_HANDLE, target);
}

void raise_abort_exception(int /*signal*/) {
  RaiseException(kAbortException, EXCEPTION_NONCONTINUABLE, 0, nullptr);
}

}  // namespace

void prepare_supervised_child(int last_descriptor) {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  for (int descriptor = kChildChannel; descriptor <= last_descriptor; ++descriptor) {
    for (const bool is_written : {false, true})
      SetHandleInformation(inherited_handle(descriptor, is_written), HANDLE_FLAG_INHERIT, 0);
  }
  // The two libraries would share one handle, and each close it.
  SetStdHandle(STD_OUTPUT_HANDLE, copy_of(GetStdHandle(STD_OUTPUT_HANDLE)));
  for (HMODULE library : c_libraries())
    function_in<void*(int, void (*)(int))>(library, "signal")(SIGABRT, raise_abort_exception);
  point_stdout_at(1);
  std::setvbuf(stdout, nullptr, _IONBF, 0);
}

std::optional<std::size_t> read_some(int descriptor, std::span<char> buffer) {
  DWORD count = 0;
  const auto size = static_cast<DWORD>(std::min(buffer.size(), kMostInOneCall));
  if (ReadFile(inherited_handle(descriptor, false), buffer.data(), size, &count, nullptr) == 0) return std::nullopt;
  return count;
}

std::optional<std::size_t> send_some(int socket, std::string_view bytes) {
  DWORD count = 0;
  const auto size = static_cast<DWORD>(std::min(bytes.size(), kMostInOneCall));
  if (WriteFile(inherited_handle(socket, true), bytes.data(), size, &count, nullptr) == 0) return std::nullopt;
  return count;
}

StdoutRedirection::StdoutRedirection(int target) {
  point_stdout_at(target);
}

StdoutRedirection::~StdoutRedirection() {
  point_stdout_at(1);
}

LoadedLibrary load_library(const std::string& name) {
  // A driver's other DLLs lie beside it.
  HMODULE module = LoadLibraryExW(native_name(name).c_str(), nullptr,
                                  fs::path(name).is_absolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
  // Windows turns a crash in a DLL's start into this error. The parent has seen the fault, and is to report it.
  if (module == nullptr && GetLastError() == ERROR_NOACCESS)
    TerminateProcess(GetCurrentProcess(), EXCEPTION_ACCESS_VIOLATION);
  if (module == nullptr) return {{}, name + ": cannot open it, or a DLL that it needs: " + last_error_text()};
  return {library_holding(module), "", module};
}

void* LoadedLibrary::function(const char* name) const {
  return function_in<void>(static_cast<HMODULE>(handle), name);
}

/// The worker is its own loader.
fs::path library_defining(const char* /*function*/) {
  return {};
}

}  // namespace clrepro

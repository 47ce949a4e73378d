#include "os/process.hpp"

#include "os/platform.hpp"
#include "os/shared_file.hpp"
#include "os/windows/win32.hpp"
// After windows.h.
#include <shellapi.h>

#include <csignal>

namespace clrepro {
namespace {

fs::path file_of(HMODULE module) {
  constexpr DWORD kLongestPath = 32768;
  std::wstring name(kLongestPath, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), kLongestPath));
  return name;
}

}  // namespace

Variables current_variables() {
  Variables variables;
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
  for (const wchar_t* entry = block.get(); *entry != L'\0'; entry += wcslen(entry) + 1) {
    const std::string text = to_utf8(entry);
    const auto equals = text.find('=', 1);
    if (equals != std::string::npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::string variable(const char* name) {
  const wchar_t* value = _wgetenv(to_wide(name).c_str());
  return value == nullptr ? "" : to_utf8(value);
}

std::optional<fs::path> find_program(const std::string& name) {
  for (const std::string& folder : split(variable("PATH"), kPathListSeparator)) {
    const fs::path candidate = fs::path(folder) / (name + kProgramEnding);
    if (is_file(candidate)) return fs::absolute(candidate);
  }
  return std::nullopt;
}

fs::path own_executable() {
  return file_of(nullptr);
}

std::string library_holding(const void* address) {
  HMODULE module = nullptr;
  const DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  return GetModuleHandleExW(flags, static_cast<LPCWSTR>(address), &module) != 0 ? file_of(module).string() : "";
}

int own_process_id() {
  return static_cast<int>(GetCurrentProcessId());
}

/// Exceptions go by the names of their signals, so that a crash reads the same on both systems.
std::string signal_name(int number) {
  switch (number) {
    case SIGSEGV: return "SIGSEGV";
    case SIGABRT: return "SIGABRT";
    case SIGILL: return "SIGILL";
    case SIGFPE: return "SIGFPE";
    case kKillSignal: return "SIGKILL";
    default: return "signal " + std::to_string(number);
  }
}

Strings program_arguments(int /*count*/, const char* const* /*arguments*/) {
  int count = 0;
  const std::unique_ptr<LPWSTR, decltype(&LocalFree)> words(CommandLineToArgvW(GetCommandLineW(), &count), LocalFree);
  Strings arguments;
  for (int index = 0; index < count; ++index) arguments.push_back(to_utf8(words.get()[index]));
  return arguments;
}

}  // namespace clrepro

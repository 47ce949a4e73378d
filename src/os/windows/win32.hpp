#pragma once

#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

#include "util/path.hpp"

namespace clrepro {

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;
/// Null for both of the values by which Windows says that a call failed.
Handle own_handle(HANDLE handle);

std::wstring to_wide(std::string_view utf8);
std::string to_utf8(std::wstring_view wide);
/// With backslashes, which some calls insist on.
std::wstring native_name(const fs::path& path);

std::string last_error_text();
/// Throws a std::runtime_error that reads "cannot ACTION: CAUSE".
[[noreturn]] void fail_with_last_error(const std::string& action);

/// A child finds the handle for one of its descriptors in this variable. A pipe goes one way, so the channel has two.
std::string handle_variable(int descriptor, bool is_written);
/// What a supervised child raises for `abort`, which would otherwise be an exit with 3.
constexpr DWORD kAbortException = 0x40000015;
constexpr int kKillSignal = 9;

template <typename Function>
Function* function_in(HMODULE module, const char* name) {
  return reinterpret_cast<Function*>(
      reinterpret_cast<void*>(module == nullptr ? nullptr : GetProcAddress(module, name)));
}

}  // namespace clrepro

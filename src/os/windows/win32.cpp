#include "os/windows/win32.hpp"

#include <array>
#include <stdexcept>

#include "util/error.hpp"
#include "util/text.hpp"

namespace clrepro {

Handle own_handle(HANDLE handle) {
  return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

std::wstring to_wide(std::string_view utf8) {
  std::wstring wide(utf8.size(), L'\0');
  const int size = static_cast<int>(utf8.size());
  wide.resize(static_cast<std::size_t>(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, wide.data(), size)));
  return wide;
}

std::string to_utf8(std::wstring_view wide) {
  std::string utf8(3 * wide.size(), '\0');
  utf8.resize(
      static_cast<std::size_t>(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), utf8.data(),
                                                   static_cast<int>(utf8.size()), nullptr, nullptr)));
  return utf8;
}

std::wstring native_name(const fs::path& path) {
  return fs::path(path).make_preferred().native();
}

std::string last_error_text() {
  const DWORD error = GetLastError();
  std::array<wchar_t, 512> text{};
  FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, error, 0, text.data(),
                 text.size(), nullptr);
  return fmt::format("{} (error {})", trim(to_utf8(text.data())), error);
}

void fail_with_last_error(const std::string& action) {
  fail<std::runtime_error>("cannot {}: {}", action, last_error_text());
}

std::string handle_variable(int descriptor, bool is_written) {
  return fmt::format("CLREPRO_HANDLE_{}_{}", descriptor, is_written ? "OUT" : "IN");
}

}  // namespace clrepro

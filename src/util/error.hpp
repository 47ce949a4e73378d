#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace clrepro {

/// A wrong call, or input that is not valid. Any other exception means that the program itself failed.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The input is fine, but this machine lacks something that the work needs.
class CannotRunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename Error = UserError, typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace clrepro

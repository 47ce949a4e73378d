#include "worker/checker/compile/toolchain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/check.hpp"
#include "os/process.hpp"
#include "worker/checker/llvm/api.hpp"
#include "worker/checker/runtime/cannot_check.hpp"

namespace clrepro::checker {
namespace {

constexpr unsigned kNewestLlvm = 30;

std::optional<fs::path> find_libclc() {
  if (fs::path packaged = own_executable().parent_path() / kPackagedLibclc; is_file(packaged)) return packaged;
  // The functions that the checker takes from it are the same for every target.
  for (const char* folder : {"/usr/lib/clc", "/usr/lib64/clc", "/usr/share/clc"}) {
    for (const char* name : {"nvptx64--.bc", "nvptx64--nvidiacl.bc"}) {
      if (is_file(fs::path(folder) / name)) return fs::path(folder) / name;
    }
  }
  return std::nullopt;
}

std::optional<Toolchain> open_added(const fs::path& libclc) {
  const fs::path prefix = variable(kCheckerToolsVariable);
  if (prefix.empty() || !llvm::open_library(prefix / fmt::format("lib/libLLVM-{}.so", kCheckerLlvm)))
    return std::nullopt;
  return Toolchain{kCheckerLlvm, prefix / fmt::format("bin/clang-{}", kCheckerLlvm),
                   prefix / fmt::format("bin/llvm-spirv-{}", kCheckerLlvm), libclc};
}

std::optional<Toolchain> open_installed(const fs::path& libclc) {
  std::vector<Toolchain> found;
  for (unsigned version = kNewestLlvm; version >= kCheckerLlvm; --version) {
    if (const auto clang = find_program(fmt::format("clang-{}", version)))
      found.push_back({version, *clang, find_program(fmt::format("llvm-spirv-{}", version)), libclc});
  }
  std::stable_partition(found.begin(), found.end(), [](const Toolchain& each) { return each.translator.has_value(); });
  for (const Toolchain& toolchain : found) {
    if (llvm::open_library(fmt::format("libLLVM-{}.so.1", toolchain.version)) ||
        llvm::open_library(fmt::format("libLLVM.so.{}.1", toolchain.version)))
      return toolchain;
  }
  return std::nullopt;
}

}  // namespace

Toolchain open_toolchain() {
  const std::optional<fs::path> libclc = find_libclc();
  if (!libclc) {
    throw CannotCheck(Obstacle::missing_tool,
                      "the checker needs clang, libclc and llvm-spirv of LLVM 15 or later; install clang-15, libclc-15 "
                      "and llvm-spirv-15, or on Debian 13 the same with 19");
  }
  if (const auto added = open_added(*libclc)) return *added;
  if (const auto installed = open_installed(*libclc)) return *installed;
  throw CannotCheck(Obstacle::missing_tool,
                    "the checker needs clang and llvm-spirv of LLVM 15 or later; run `clrepro drivers add checker`, or "
                    "install clang-15 and llvm-spirv-15, or on Debian 13 the same with 19");
}

}  // namespace clrepro::checker

#include "worker/checker/compile/toolchain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/process.hpp"
#include "worker/checker/llvm/api.hpp"
#include "worker/checker/runtime/cannot_check.hpp"

namespace clrepro::checker {
namespace {

constexpr unsigned kOldestLlvm = 15;
constexpr unsigned kNewestLlvm = 30;

std::optional<fs::path> find_libclc() {
  // The functions that the checker takes from it are the same for every target.
  for (const char* folder : {"/usr/lib/clc", "/usr/lib64/clc", "/usr/share/clc"}) {
    for (const char* name : {"nvptx64--.bc", "nvptx64--nvidiacl.bc"}) {
      if (is_file(fs::path(folder) / name)) return fs::path(folder) / name;
    }
  }
  return std::nullopt;
}

bool open_llvm(unsigned version) {
  return llvm::open_library(fmt::format("libLLVM-{}.so.1", version)) ||
         llvm::open_library(fmt::format("libLLVM.so.{}.1", version));
}

}  // namespace

Toolchain open_toolchain() {
  const std::optional<fs::path> libclc = find_libclc();
  std::vector<Toolchain> found;
  for (unsigned version = kNewestLlvm; libclc && version >= kOldestLlvm; --version) {
    if (const auto clang = find_program(fmt::format("clang-{}", version)))
      found.push_back({version, *clang, find_program(fmt::format("llvm-spirv-{}", version)), *libclc});
  }
  std::stable_partition(found.begin(), found.end(), [](const Toolchain& each) { return each.translator.has_value(); });
  for (const Toolchain& toolchain : found) {
    if (open_llvm(toolchain.version)) return toolchain;
  }
  throw CannotCheck(Obstacle::missing_tool,
                    "the checker needs clang, libclc and llvm-spirv of LLVM 15 or later; install clang-15, libclc-15 "
                    "and llvm-spirv-15, or on Debian 13 the same with 19");
}

}  // namespace clrepro::checker

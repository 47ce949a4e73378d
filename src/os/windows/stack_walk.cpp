#include "os/windows/stack_walk.hpp"

#include <cxxabi.h>
#include <dbghelp.h>

#include <mutex>

#include "util/encoding.hpp"
#include "util/text.hpp"

namespace clrepro {
namespace {

/// Where a DLL has no symbols, the nearest export may be any other function.
bool holds(HANDLE process, const SYMBOL_INFO& symbol, DWORD64 address) {
  if (symbol.Size != 0 && (symbol.Flags & SYMFLAG_EXPORT) == 0) return address < symbol.Address + symbol.Size;
  const auto* function = static_cast<const RUNTIME_FUNCTION*>(SymFunctionTableAccess64(process, address));
  return function != nullptr && symbol.ModBase + function->BeginAddress == symbol.Address;
}

std::string symbol_at(HANDLE process, DWORD64 address) {
  SYMBOL_INFO_PACKAGE found{.si = {.SizeOfStruct = sizeof(SYMBOL_INFO), .MaxNameLen = MAX_SYM_NAME}};
  DWORD64 distance = 0;
  if (SymFromAddr(process, address, &distance, &found.si) == 0 || !holds(process, found.si, address)) return "";
  const std::string name = found.si.Name;
  const std::unique_ptr<char, decltype(&std::free)> plain(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
  return plain ? plain.get() : name;
}

Frame describe_frame(HANDLE process, DWORD64 address, bool is_return_address) {
  const DWORD64 inside = is_return_address ? address - 1 : address;
  IMAGEHLP_MODULEW64 module{.SizeOfStruct = sizeof module};
  if (SymGetModuleInfoW64(process, inside, &module) == 0) return {};
  const fs::path file = module.LoadedImageName[0] != L'\0' ? module.LoadedImageName : module.ImageName;
  // The loader spells a DLL as its first user did.
  Frame frame{file.parent_path() / to_lower(file.filename().string()), address - module.BaseOfImage,
              symbol_at(process, inside)};
  IMAGEHLP_LINE64 line{.SizeOfStruct = sizeof line};
  DWORD distance = 0;
  if (SymGetLineFromAddr64(process, inside, &distance, &line) != 0) {
    const std::string file_name = line.FileName;
    frame.source =
        printable(file_name.substr(file_name.find_last_of("/\\") + 1)) + ":" + std::to_string(line.LineNumber);
  }
  return frame;
}

std::vector<Frame> walk_stack(HANDLE process, HANDLE thread) {
  constexpr std::size_t kMostFrames = 64;
  std::vector<Frame> frames;
  CONTEXT context{.ContextFlags = CONTEXT_FULL};
  if (GetThreadContext(thread, &context) == 0) return frames;
  STACKFRAME64 frame{.AddrPC = {context.Rip, 0, AddrModeFlat},
                     .AddrFrame = {context.Rbp, 0, AddrModeFlat},
                     .AddrStack = {context.Rsp, 0, AddrModeFlat}};
  while (frames.size() < kMostFrames &&
         StackWalk64(IMAGE_FILE_MACHINE_AMD64, process, thread, &frame, &context, nullptr, SymFunctionTableAccess64,
                     SymGetModuleBase64, nullptr) != 0 &&
         (frame.AddrPC.Offset != 0 || frames.empty())) {
    frames.push_back(describe_frame(process, frame.AddrPC.Offset, !frames.empty()));
  }
  return frames;
}

}  // namespace

std::vector<std::vector<Frame>> walk_stacks(HANDLE process, const std::vector<HANDLE>& threads) {
  static std::mutex one_user_of_dbghelp;
  const std::lock_guard lock(one_user_of_dbghelp);
  SymSetOptions(SYMOPT_UNDNAME | SYMOPT_DEFERRED_LOADS | SYMOPT_LOAD_LINES | SYMOPT_FAIL_CRITICAL_ERRORS |
                SYMOPT_NO_PROMPTS);
  std::vector<std::vector<Frame>> stacks;
  if (SymInitializeW(process, nullptr, TRUE) == 0) return stacks;
  stacks.reserve(threads.size());
  for (HANDLE thread : threads) stacks.push_back(walk_stack(process, thread));
  SymCleanup(process);
  return stacks;
}

}  // namespace clrepro

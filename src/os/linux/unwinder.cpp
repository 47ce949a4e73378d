#include "os/unwinder.hpp"

#include <cxxabi.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>

#include <cstdlib>
#include <memory>
#include <utility>

#include "os/descriptor.hpp"
#include "util/c_library.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kMostFrames = 64;

// Signatures are made from symbols, so these come only from the file itself and from debug files with its build id.
const Dwfl_Callbacks kCallbacks{dwfl_linux_proc_find_elf, dwfl_build_id_find_debuginfo, nullptr, nullptr};

// This lookup also follows debug links, and asks the servers in DEBUGINFOD_URLS.
const Dwfl_Callbacks kWiderCallbacks{dwfl_linux_proc_find_elf, dwfl_standard_find_debuginfo, nullptr, nullptr};

std::string demangle(std::string_view symbol) {
  std::string name(symbol.substr(0, symbol.find('@')));
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> plain(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                          &std::free);
  return plain ? plain.get() : name;
}

std::string symbol_at(Dwfl_Module* module, Dwarf_Addr address) {
  GElf_Off offset = 0;
  GElf_Sym entry{};
  const char* symbol = dwfl_module_addrinfo(module, address, &offset, &entry, nullptr, nullptr, nullptr);
  // A symbol without a size is only the nearest label, which in a stripped library is usually unrelated.
  return symbol != nullptr && entry.st_size > 0 ? demangle(symbol) : "";
}

std::string line_at(Dwfl_Module* module, Dwarf_Addr address) {
  int line = 0;
  const char* file = dwfl_lineinfo(dwfl_module_getsrc(module, address), nullptr, &line, nullptr, nullptr, nullptr);
  return file == nullptr ? "" : fs::path(file).filename().string() + ":" + std::to_string(line);
}

using Addresses = std::vector<std::pair<std::uint64_t, bool>>;

int collect_frame(Dwfl_Frame* frame, void* collected) {
  auto& addresses = *static_cast<Addresses*>(collected);
  Dwarf_Addr address = 0;
  bool is_activation = false;
  if (!dwfl_frame_pc(frame, &address, &is_activation)) return DWARF_CB_ABORT;
  addresses.emplace_back(address, !is_activation);
  return addresses.size() < kMostFrames ? DWARF_CB_OK : DWARF_CB_ABORT;
}

}  // namespace

Unwinder::Unwinder(int process)
    : process_(process), session_(dwfl_begin(&kCallbacks)), wider_session_(dwfl_begin(&kWiderCallbacks)) {
  for (Dwfl* session : {session_, wider_session_}) {
    dwfl_linux_proc_report(session, process);
    dwfl_report_end(session, nullptr, nullptr);
  }
}

Unwinder::~Unwinder() {
  dwfl_end(session_);
  dwfl_end(wider_session_);
}

std::vector<Frame> Unwinder::unwind(int thread) {
  if (!attached_) attached_ = dwfl_linux_proc_attach(session_, process_, true) == 0;
  Addresses addresses;
  if (attached_) dwfl_getthread_frames(session_, thread, collect_frame, &addresses);
  std::vector<Frame> frames;
  for (const auto& [address, is_return_address] : addresses) frames.push_back(describe(address, is_return_address));
  return frames;
}

std::vector<Frame> Unwinder::symbolise(std::span<const std::uint64_t> addresses) const {
  std::vector<Frame> frames;
  for (const std::uint64_t address : addresses) frames.push_back(describe(address, !frames.empty()));
  return frames;
}

Frame Unwinder::describe(std::uint64_t address, bool is_return_address) const {
  // A return address lies after its call, which may be the last instruction of the function.
  const Dwarf_Addr inside = address - (is_return_address ? 1 : 0);
  Dwfl_Module* module = dwfl_addrmodule(session_, inside);
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  const char* path = dwfl_module_info(module, nullptr, &start, &end, nullptr, nullptr, nullptr, nullptr);
  if (path == nullptr || inside < start || inside >= end) return {};

  Frame frame{std::string_view(path).starts_with("[vdso") ? "[vdso]" : replace_all(path, " (deleted)", ""),
              address - start, "", ""};
  frame.symbol = symbol_at(module, inside);
  frame.source = line_at(module, inside);
  if (!frame.source.empty() || is_c_library(frame.module) || !contains(frame.module, ".so")) return frame;

  Dwfl_Module* wider = dwfl_addrmodule(wider_session_, inside);
  frame.source = line_at(wider, inside);
  const std::string symbol = frame.symbol.empty() ? symbol_at(wider, inside) : "";
  if (!symbol.empty()) frame.source += (frame.source.empty() ? "" : " in ") + shorten(symbol, 160);
  return frame;
}

std::string build_id_of(const fs::path& binary) {
  const Descriptor file(open(binary.c_str(), O_RDONLY | O_CLOEXEC));
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(file.number(), ELF_C_READ_MMAP, nullptr), &elf_end);
  const void* id = nullptr;
  const ssize_t size = elf ? dwelf_elf_gnu_build_id(elf.get(), &id) : 0;
  return size > 0 ? to_hex({static_cast<const char*>(id), static_cast<std::size_t>(size)}) : "";
}

}  // namespace clrepro

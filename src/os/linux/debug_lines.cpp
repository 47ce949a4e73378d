#include "os/debug_lines.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <cstdlib>
#include <memory>

namespace clrepro {
namespace {

Dwarf_Word number_in(Dwarf_Die* entry, unsigned name) {
  Dwarf_Attribute attribute{};
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
  return number;
}

std::vector<SourceLine> lines_in_unit(Dwarf_Die* unit, Dwarf_Addr address) {
  Dwarf_Line* row = dwarf_getsrc_die(unit, address);
  const char* file = dwarf_linesrc(row, nullptr, nullptr);
  int line = 0;
  Dwarf_Files* files = nullptr;
  if (file == nullptr || dwarf_lineno(row, &line) != 0 || dwarf_getsrcfiles(unit, &files, nullptr) != 0) return {};
  std::vector<SourceLine> lines{{file, static_cast<std::size_t>(line)}};

  Dwarf_Die* scopes = nullptr;
  if (dwarf_getscopes(unit, address, &scopes) <= 0) return lines;
  Dwarf_Die innermost = scopes[0];
  std::free(scopes);
  const int count = dwarf_getscopes_die(&innermost, &scopes);
  for (int index = 0; index < count; ++index) {
    if (dwarf_tag(&scopes[index]) != DW_TAG_inlined_subroutine) continue;
    if (const char* caller = dwarf_filesrc(files, number_in(&scopes[index], DW_AT_call_file), nullptr, nullptr))
      lines.push_back({caller, number_in(&scopes[index], DW_AT_call_line)});
  }
  if (count > 0) std::free(scopes);
  return lines;
}

}  // namespace

std::vector<SourceLine> source_lines(const CodePlace& place) {
  static const Dwfl_Callbacks kLocalFiles{dwfl_build_id_find_elf, dwfl_build_id_find_debuginfo};
  const std::unique_ptr<Dwfl, decltype(&dwfl_end)> session(dwfl_begin(&kLocalFiles), dwfl_end);
  Dwfl_Module* module = dwfl_report_elf(session.get(), "", place.module.c_str(), -1, 0, true);
  dwfl_report_end(session.get(), nullptr, nullptr);
  // Unit by unit, since clang writes no table of addresses.
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    if (dwarf_haspc(unit, place.address - bias) > 0) return lines_in_unit(unit, place.address - bias);
  }
  return {};
}

}  // namespace clrepro

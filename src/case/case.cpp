#include "case/case.hpp"

#include <fmt/format.h>

#include <functional>
#include <numeric>

#include "case/source_text.hpp"
#include "util/encoding.hpp"
#include "util/sha256.hpp"

namespace clrepro {

std::string spirv_path(const FileTree& files, const Program& program) {
  if (program.language == Language::spirv) return program.file;
  return fmt::format("spirv/{}{}{}-{}.spv", slug(program.file, 60), program.optimize.empty() ? "" : "-",
                     program.optimize, sha256(files.at(program.file).view()).substr(0, 8));
}

Blob program_code(const Case& subject, const Program& program) {
  if (program.language != Language::opencl_c) return subject.files.at(spirv_path(subject.files, program));
  return Blob(decode_text(subject.files.at(program.file).view(), program.file));
}

FileTree build_folder(const Case& subject, const Program& program) {
  FileTree folder;
  for (const std::string& name : program.headers) folder[name] = Blob(decode_text(subject.files.at(name).view(), name));
  for (const std::string& name : program.header_folders) folder[name + "/.keep"] = Blob();
  return folder;
}

std::string build_options(const Program& program) {
  if (program.language != Language::opencl_c) return program.options;
  return program.options + (program.options.empty() ? "" : " ") + "-I .";
}

std::string searchable_code(const Case& subject, const Program& program) {
  if (program.language != Language::opencl_c) return program_code(subject, program).text();
  std::string code = strip_comments(program_code(subject, program).view()) + "\n" + program.options;
  for (const auto& [name, header] : build_folder(subject, program)) code += "\n" + strip_comments(header.view());
  return code;
}

Sizes grid_of(const Variant& variant, const Memory& memory) {
  if (const Image* image = memory.image()) return image->size.size() > 1 ? image->size : Sizes{};
  for (auto step = variant.steps.rbegin(); step != variant.steps.rend(); ++step) {
    const Launch* launch = step->launch();
    if (launch == nullptr || launch->global.size() < 2 || !passes_memory(*launch, memory.name)) continue;
    if (std::accumulate(launch->global.begin(), launch->global.end(), std::size_t{1}, std::multiplies()) ==
        memory.count) {
      return launch->global;
    }
  }
  return {};
}

}  // namespace clrepro

#include "case/case.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include <functional>
#include <numeric>

#include "case/source_text.hpp"
#include "util/encoding.hpp"
#include "util/lookup.hpp"
#include "util/sha256.hpp"

namespace clrepro {

std::string spirv_path(const FileTree& files, const Program& program) {
  if (program.language == Language::spirv || program.language == Language::binary) return program.file;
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

Strings memory_to_read(const Variant& variant, bool all) {
  Strings names;
  for (const Memory& memory : variant.memory) {
    const bool checked = find_by(variant.expected.memory, &ExpectedMemory::name, memory.name) != nullptr;
    if (all || checked || (variant.expected.memory.empty() && (memory.flags & CL_MEM_READ_ONLY) == 0))
      names.push_back(memory.name);
  }
  return names;
}

bool passes_doubles(const Variant& variant) {
  const auto is_double_value = [](const Argument& argument) {
    const auto* value = std::get_if<ValueArgument>(&argument);
    return value != nullptr && value->type && value->type->scalar == Scalar::f64;
  };
  return std::any_of(variant.memory.begin(), variant.memory.end(),
                     [](const Memory& memory) { return memory.type.scalar == Scalar::f64; }) ||
         std::any_of(variant.steps.begin(), variant.steps.end(), [&](const Step& step) {
           return step.launch() != nullptr &&
                  std::any_of(step.launch()->arguments.begin(), step.launch()->arguments.end(), is_double_value);
         });
}

}  // namespace clrepro

#include "commands/import/new_case.hpp"

#include "commands/import/commented_host.hpp"
#include "compiler/il_translation.hpp"
#include "format/case_reader.hpp"
#include "source/program_text.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

std::vector<KernelSignature> named_kernels(const std::vector<KernelSignature>& all, const Strings& names) {
  if (names.empty()) return all;
  Strings known;
  for (const KernelSignature& kernel : all) known.push_back(kernel.name);
  std::vector<KernelSignature> chosen;
  for (const std::string& name : names) {
    if (!has(known, name)) fail("--kernel {}: the file has no such kernel. {}", name, suggestion(name, known));
    chosen.push_back(*find_by(all, &KernelSignature::name, name));
  }
  return chosen;
}

}  // namespace

Case program_as_case(const fs::path& file, const std::string& options) {
  if (!is_file(file))
    fail("{}: {}", file.string(), is_folder(file) ? "name a kernel's file, not a folder" : "no such file");
  const std::string ending = to_lower(file.extension().string());
  const char* key = ending == ".spv" || ending == ".spvasm" || ending == ".ll" ? "il" : "source";
  const Json host{{"program", {{key, file.filename().string()}, {"options", options}}}, {"expected", nullptr}};
  CaseSource source(file.has_parent_path() ? file.parent_path() : ".", Limits());
  source.add("host.json", Blob(pretty_json(host)));
  source.add("expected.json", Blob());  // so that nothing of the name in that folder is looked at
  Case subject = read_case(std::move(source), file.stem().string());
  const Program& program = subject.variants[0].program;
  std::erase_if(subject.files,
                [&](const auto& entry) { return entry.first != program.file && !has(program.headers, entry.first); });
  make_spirv(subject, program, Sandbox::none());
  return subject;
}

Imported new_case(const fs::path& file, const NewCaseSettings& settings) {
  Case draft = program_as_case(file, settings.options);
  Program program = draft.variants[0].program;
  const std::vector<KernelSignature> kernels = kernel_signatures(draft, program);
  const Blob code = program_code(draft, program);
  if (kernels.empty() && !program.is_il() && !contains(to_lower(code.view()), "kernel")) {
    fail("{}: this holds no OpenCL C kernel. For a saved post, use `clrepro import`", file.string());
  }
  HostGuess host = guess_host(named_kernels(kernels, settings.kernels), settings.global, settings.local);
  if (kernels.empty()) {
    host.missing.emplace_back(
        "no kernel's signature could be read, so the case only builds; if it depends on a macro or a header, give -D "
        "or -I with --options");
  }
  if (const std::string needed = needed_options(code.view());
      !needed.empty() && !program.is_il() && !contains(program.options, "-cl-std")) {
    program.options = trim(needed + " " + program.options);
    host.guesses.push_back("the option " + needed + ", from the built-ins that the kernel uses");
  }
  draft.files["host.json"] = Blob(commented_host(draft, program, host));
  draft.files["issue.md"] = Blob(settings.issue_text);
  return {read_case(CaseSource(draft.files, draft.name), draft.name), {}, host.guesses, host.missing};
}

}  // namespace clrepro

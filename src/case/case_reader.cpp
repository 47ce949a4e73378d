#include "case/case_reader.hpp"

#include <algorithm>

#include "case/expected_reader.hpp"
#include "case/headers.hpp"
#include "case/memory_reader.hpp"
#include "case/spirv.hpp"
#include "case/step_reader.hpp"
#include "case/variant_patch.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"
#include "util/pattern.hpp"
#include "util/version.hpp"

namespace clrepro {
namespace {

const Strings kHostKeys{"format", "min_version", "title",    "reported_on", "links",  "tags",     "requires", "program",
                        "memory", "steps",       "expected", "timeout_s",   "repeat", "variants", "$schema"};

Requirements read_requirements(const JsonNode& node) {
  node.allow_keys({"extensions", "images", "opencl_c", "platform", "device"});
  const auto extensions = node.find("extensions");
  if (const auto least = node.find("opencl_c"); least && version_in(least->text()).empty()) {
    least->reject("expected a version, such as \"2.0\"");
  }
  for (const char* key : {"platform", "device"}) {
    if (const auto pattern = node.find(key); pattern && !matches_pattern("", pattern->text()).has_value()) {
      pattern->reject("this is not an extended regular expression of at most 200 characters");
    }
  }
  return {extensions ? extensions->texts() : Strings{}, node.boolean_or("images", false), node.text_or("opencl_c"),
          node.text_or("platform"), node.text_or("device")};
}

void read_il(const JsonNode& il, Program& program, CaseSource& source) {
  program.file = source.use_named_by(il);
  const std::string ending = to_lower(fs::path(program.file).extension().string());
  if (ending == ".spv") {
    program.language = Language::spirv;
    if (!describe_spirv(source.use(program.file).view())) il.reject("this file is not a SPIR-V binary");
  } else if (ending == ".spvasm" || ending == ".ll") {
    program.language = ending == ".ll" ? Language::llvm_ir : Language::spirv_assembly;
  } else {
    il.reject("an IL file's name ends in .spv, .spvasm or .ll; OpenCL C goes under \"source\"");
  }
}

Program read_program(const JsonNode& root, CaseSource& source) {
  const Json no_keys = Json::object();
  const JsonOrigin nowhere;
  const JsonNode node = root.find("program").value_or(JsonNode(no_keys, nowhere));
  node.allow_keys({"source", "il", "binary", "options", "optimize"});
  Program program;
  program.options = node.text_or("options");
  if (const auto binary = node.find("binary")) {
    if (node.find("source") || node.find("il")) binary->reject("give only one of \"source\", \"il\" and \"binary\"");
    program.language = Language::binary;
    program.file = source.use_named_by(*binary);
  } else if (const auto il = node.find("il")) {
    if (node.find("source")) il->reject("give \"source\" or \"il\", not both; a variant takes one away with null");
    read_il(*il, program, source);
  } else if (const auto file = node.find("source")) {
    program.file = source.use_named_by(*file);
  } else if (!source.has(program.file)) {
    root.reject("the case has no kernel.cl; add it, or name the kernel's file with \"program\": {\"source\": ...}");
  }
  if (const auto level = node.find("optimize")) {
    if (program.language != Language::llvm_ir) level->reject("only a .ll program can be optimised first");
    if (!has(Strings{"O0", "O1", "O2", "O3", "Os", "Oz"}, level->text())) level->reject("expected O0 to O3, Os or Oz");
    program.optimize = level->text();
  }
  if (program.is_il()) {
    if (const std::string made = spirv_path(source.used(), program); source.has(made)) source.use(made);
  }
  return program;
}

Variant read_variant(const std::string& name, const JsonNode& root, CaseSource& source) {
  root.allow_keys(kHostKeys);
  Variant variant;
  variant.name = name;
  if (const auto needs = root.find("requires")) variant.requirements = read_requirements(*needs);
  variant.program = read_program(root, source);
  if (const auto memory = root.find("memory")) variant.memory = read_memory(*memory, source);
  if (const auto steps = root.find("steps")) variant.steps = read_steps(*steps, variant.memory, source);
  if (const auto timeout = root.find("timeout_s")) {
    variant.timeout_seconds = timeout->number();
    if (variant.timeout_seconds <= 0) timeout->reject("expected a number of seconds above 0");
  }
  variant.repeat = root.whole_number_or("repeat", 1, 1);
  // An explicit null says that this variant expects nothing, though the file is there.
  if (const auto file = root.find("expected")) {
    variant.expected = read_expectation(source.use_named_by(*file), variant, source);
  } else if (!root.json().contains("expected") && source.has("expected.json")) {
    variant.expected = read_expectation("expected.json", variant, source);
  }
  return variant;
}

void read_description(const JsonNode& root, Case& subject) {
  subject.title = root.text_or("title", subject.name);
  if (const auto reported = root.find("reported_on")) {
    reported->allow_keys({"device", "driver", "os"});
    subject.reported_on = {reported->text_or("device"), reported->text_or("driver"), reported->text_or("os")};
  }
  if (const auto links = root.find("links")) subject.links = links->texts();
  if (const auto tags = root.find("tags")) subject.tags = tags->texts();
}

/// A slip in letter case would otherwise make a case that expects nothing, and so always passes.
void refuse_misspelt_expectation(const CaseSource& source) {
  if (!source.directory() || source.has("expected.json")) return;
  for (const fs::path& entry : list_folder(*source.directory())) {
    const std::string name = entry.filename().string();
    if (!source.used().contains(name) && has(Strings{"expected.json", "expected.json.txt"}, to_lower(name))) {
      fail("{}: rename this to expected.json, or it is not checked", source.display_name(name));
    }
  }
}

}  // namespace

void check_format(const JsonNode& root) {
  if (const auto least = root.find("min_version"); least && version_in(least->text()) > version_in(CLREPRO_VERSION)) {
    least->reject(
        fmt::format("this needs version {} or newer, and this is {}; update clrepro", least->text(), CLREPRO_VERSION));
  }
  if (const auto format = root.find("format"); format && format->whole_number(1) > kFormat) {
    format->reject(fmt::format("format {} is newer than this program reads; update clrepro", format->whole_number()));
  }
}

Case read_case(CaseSource source, std::string name) {
  const JsonDocument host(source.display_name("host.json"), source.use("host.json").view());
  const JsonOrigin origin = JsonOrigin::of(host);
  const JsonNode root(host.root(), origin);
  check_format(root);
  Case subject;
  subject.name = std::move(name);
  read_description(root, subject);

  HeaderCollector headers(source);
  std::map<std::string, std::string> rewritten_options;
  for_each_variant(host, [&](const PatchedHost& patched) {
    Variant variant = read_variant(patched.name, patched.root, source);
    variant.changes = patched.changes;
    if (variant.program.language == Language::opencl_c) {
      const std::string written = variant.program.options;
      headers.collect(variant.program, patched.root.find("program").value_or(patched.root));
      if (variant.program.options != written) {
        rewritten_options[patched.written_at("/program/options")] = variant.program.options;
      }
    }
    subject.variants.push_back(std::move(variant));
  });
  refuse_misspelt_expectation(source);

  if (source.has("issue.md")) source.use("issue.md");
  for (const std::string& attachment : source.list("attachments")) source.use(attachment);
  subject.files = source.used();
  if (rewritten_options.empty()) return subject;

  // Reading the rewritten case again makes sure that what runs now is what a bundle will hold.
  subject.files["host.json"] = Blob(host.with_strings_replaced(rewritten_options));
  Case standing_alone = read_case(CaseSource(subject.files, source.display_name("")), subject.name);
  standing_alone.taken_headers = headers.taken();
  return standing_alone;
}

Case read_case_directory(const fs::path& directory) {
  return read_case(CaseSource(directory), real_path(directory).filename().string());
}

}  // namespace clrepro

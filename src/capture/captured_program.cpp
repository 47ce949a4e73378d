#include "capture/captured_program.hpp"

#include <fmt/format.h>

#include "case/case_writer.hpp"
#include "case/source_text.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

/// The options of a link that a build takes too.
const Strings kLinkMathOptions{"-cl-denorms-are-zero", "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations",
                               "-cl-finite-math-only", "-cl-fast-relaxed-math"};

/// One option, with its value if that is a word of its own.
struct BuildOption {
  std::string flag;  ///< "-I", "-D", "-include" or empty
  std::string value;
  std::string written;
};

std::vector<BuildOption> parse_options(const std::string& text) {
  std::vector<BuildOption> options;
  const std::vector<OptionWord> words = option_words(text);
  for (std::size_t index = 0; index < words.size(); ++index) {
    const OptionWord& word = words[index];
    BuildOption option;
    if (has(Strings{"-I", "-D", "-include"}, word.text) && index + 1 < words.size()) {
      option = {word.text, words[++index].text};
    } else if (word.text.starts_with("-I") || word.text.starts_with("-D")) {
      option = {word.text.substr(0, 2), word.text.substr(2)};
    }
    option.written = text.substr(word.start, words[index].end - word.start);
    options.push_back(option);
  }
  return options;
}

std::string folder_option(const std::string& folder) {
  return contains(folder, " ") ? "-I \"" + folder + '"' : "-I " + folder;
}

/// A source with its options, after its paths were moved into the case.
struct Unit {
  std::string source;
  std::vector<BuildOption> options;
};

/// Gives each folder that a build read from a place in the case.
class HeaderMirror {
 public:
  explicit HeaderMirror(FileTree& files) : files_(files) {}

  Unit take(const BuildRecord& build) {
    Unit unit{build.code, parse_options(build.options)};
    std::vector<std::pair<const SeenFolder*, std::string>> places;
    Strings stored;
    for (const SeenFolder& folder : build.folders) places.emplace_back(&folder, store(folder, stored));
    if (!build.passed_headers.empty()) {
      const std::string place = new_place();
      for (const SeenHeader& header : build.passed_headers) {
        const std::string name = (fs::path(place) / header.path).lexically_normal().string();
        if (!stays_inside(name)) throw NotCapturable("a header's name leaves its folder: " + header.path);
        files_[stored.emplace_back(name)] = Blob(header.text);
      }
      unit.options.insert(unit.options.begin(), {"-I", place, folder_option(place)});
    }
    for (const auto& [folder, place] : places) redirect(*folder, place, unit, stored);
    return unit;
  }

 private:
  std::string new_place() { return fmt::format("include/{}", ++places_); }

  /// Only the part of a path that the includes need is kept, for the rest may name the user.
  std::string store(const SeenFolder& folder, Strings& stored) {
    fs::path top = folder.path;
    for (const SeenHeader& header : folder.headers) {
      while (*fs::path(header.path).lexically_relative(top).begin() == "..") top = top.parent_path();
    }
    const fs::path place = new_place();
    const auto inside = [&](const fs::path& path) { return (place / path.lexically_relative(top)).lexically_normal(); };
    for (const SeenHeader& header : folder.headers)
      files_[stored.emplace_back(inside(header.path))] = Blob(header.text);
    return (inside(folder.path) / "").parent_path().string();
  }

  void redirect(const SeenFolder& folder, const std::string& place, Unit& unit, const Strings& stored) {
    if (folder.use == FolderUse::working_folder) return unit.options.push_back({"-I", place, folder_option(place)});
    for (BuildOption& option : unit.options) {
      const bool names_path = (folder.use == FolderUse::macro && option.flag == "-D") ||
                              (folder.use == FolderUse::absolute_include && option.flag == "-include");
      if (folder.use == FolderUse::option && option.flag == "-I" && option.value == folder.written) {
        option = {"-I", place, folder_option(place)};
        option.flag = "-I ";  // so that a later folder that is written like this place leaves it alone
      } else if (names_path && contains(option.value, folder.written)) {
        option.value = replace_all(option.value, folder.written, place);
        option.written = replace_all(option.written, folder.written, place);
      }
    }
    if (folder.use != FolderUse::absolute_include) return;
    const auto redirected = [&](std::string text) {
      for (const SeenHeader& header : folder.headers) {
        const std::string name = "/" + fs::path(header.path).filename().string();
        for (const char* quote : {"\"", "<"})
          text = replace_all(text, quote + folder.written + name, quote + place + name);
      }
      return text;
    };
    unit.source = redirected(unit.source);
    for (const std::string& name : stored) files_[name] = Blob(redirected(files_[name].text()));
  }

  FileTree& files_;
  std::size_t places_ = 0;
};

Strings macros_defined_in(const std::string& source) {
  Strings names;
  for (const std::string& line : split_lines(strip_comments(source))) {
    const Strings words = split(line, " \t#(");
    if (trim(line).starts_with('#') && words.size() > 1 && words[0] == "define" && is_identifier(words[1]) &&
        !has(names, words[1])) {
      names.push_back(words[1]);
    }
  }
  return names;
}

/// Each unit's macros hold for that unit alone, as they did when it was compiled by itself.
Unit join_units(const std::vector<Unit>& units, FileTree& files) {
  Unit joined;
  for (std::size_t index = 0; index < units.size(); ++index) {
    const std::string name = fmt::format("unit-{}.cl", index + 1);
    files[name] = Blob(units[index].source);
    Strings macros = macros_defined_in(units[index].source);
    for (const BuildOption& option : units[index].options) {
      if (option.flag == "-D") {
        const std::size_t equals = option.value.find('=');
        joined.source += fmt::format("#define {} {}\n", option.value.substr(0, equals),
                                     equals == std::string::npos ? "1" : option.value.substr(equals + 1));
        macros.push_back(option.value.substr(0, option.value.find_first_of("=(")));
      } else if (find_by(joined.options, &BuildOption::written, option.written) == nullptr) {
        joined.options.push_back(option);
      }
    }
    joined.source += fmt::format("#include \"{}\"\n", name);
    for (const std::string& macro : macros) joined.source += "#undef " + macro + "\n";
  }
  return joined;
}

void gather_inputs(const Trace& trace, std::uint64_t id, std::vector<const BuildRecord*>& inputs,
                   Strings& link_options) {
  const auto found = trace.builds.find(id);
  if (found == trace.builds.end()) throw NotCapturable("its program was made by a call that is not watched");
  const BuildRecord& build = found->second;
  if (build.kind == CodeKind::built_in) throw NotCapturable("it is built into the device, and has no source");
  if (build.specialised) throw NotCapturable("its program has specialisation constants, which a case cannot set");
  if (build.kind != CodeKind::linked) {
    if (!has(inputs, &build)) inputs.push_back(&build);
    return;
  }
  for (const std::string& option : split(build.options)) {
    if (has(kLinkMathOptions, option)) link_options.push_back(option);
  }
  for (const std::uint64_t input : build.linked) gather_inputs(trace, input, inputs, link_options);
}

void set_compiled_program(const BuildRecord& build, CaseDraft& draft) {
  const bool is_il = build.kind == CodeKind::il;
  Program& program = draft.variant().program;
  program = {is_il ? Language::spirv : Language::binary, is_il ? "kernel.spv" : "kernel.bin", build.options};
  draft.subject.files[program.file] = Blob(build.code);
  if (is_il) return;
  // Another driver would have to parse bytes that mean nothing to it.
  std::string& pattern = draft.variant().requirements.platform;
  for (const char letter : build.device.platform) {
    pattern += contains("\\^$.|?*+()[{", {&letter, 1}) ? std::string{'\\', letter} : std::string{letter};
  }
  draft.notes.emplace_back(
      "binary only: the application gave the driver no source, so the case runs on this driver alone; "
      "if the application keeps a cache of programs, empty it and capture again");
}

}  // namespace

CaseDraft draft_program(const Trace& trace, const std::vector<std::uint64_t>& builds) {
  std::vector<const BuildRecord*> inputs;
  Strings link_options;
  for (const std::uint64_t id : builds) gather_inputs(trace, id, inputs, link_options);
  if (inputs.empty()) throw NotCapturable("its program was linked from nothing");
  CaseDraft draft{{"captured"}, inputs[0]->application};
  draft.subject.variants.emplace_back();
  if (inputs.size() == 1 && inputs[0]->kind != CodeKind::source) {
    set_compiled_program(*inputs[0], draft);
  } else {
    HeaderMirror mirror(draft.subject.files);
    std::vector<Unit> units;
    for (const BuildRecord* input : inputs) {
      if (input->kind != CodeKind::source) throw NotCapturable("it takes several programs, and not all have source");
      units.push_back(mirror.take(*input));
    }
    const Unit unit = units.size() == 1 ? units[0] : join_units(units, draft.subject.files);
    if (units.size() > 1) {
      draft.notes.push_back(
          fmt::format("the application compiled {} sources apart; the case builds them as one", units.size()));
    }
    Strings options;
    for (const BuildOption& option : unit.options) options.push_back(option.written);
    for (const std::string& option : link_options) {
      if (!has(options, option)) options.push_back(option);
    }
    draft.variant().program.options = join(options, " ");
    draft.subject.files["kernel.cl"] = Blob(unit.source);
  }
  draft.subject = regenerate_case(draft.subject);
  return draft;
}

}  // namespace clrepro

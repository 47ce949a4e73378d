#include "format/headers.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "source/source_text.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

constexpr std::array<std::string_view, 9> kHeaderEndings{".h",   ".cl",  ".clh", ".hpp", ".inc",
                                                         ".inl", ".def", ".c",   ".hcl"};

struct SearchFolder {
  fs::path path;  ///< relative inside the case; absolute outside it
  std::size_t start = 0;
  std::size_t end = 0;  ///< where the options name it
  fs::path top;         ///< outside the case: the folder that holds it and all that was reached from it
};

/// A file, and the folder that it was reached through.
struct FoundFile {
  fs::path path;
  std::size_t folder = 0;
};

bool is_below(const fs::path& path, const fs::path& folder) {
  return *path.lexically_relative(folder).begin() != "..";
}

fs::path normal_folder(const fs::path& path) {
  return (path / "").lexically_normal().parent_path();
}

/// Follows the includes of one program.
class IncludeWalk {
 public:
  IncludeWalk(CaseSource& source, const Program& program, const JsonNode& place) : source_(source) {
    Strings forced;
    const std::vector<OptionWord> words = option_words(program.options);
    for (std::size_t index = 0; index < words.size(); ++index) {
      const OptionWord& word = words[index];
      const bool has_next = index + 1 < words.size();
      if (word.text == "-include" && has_next) {
        forced.push_back(words[++index].text);
      } else if (word.text == "-I" && has_next) {
        ++index;
        add_folder(words[index].text, word.start, words[index].end, place);
      } else if (word.text.starts_with("-I") && word.text != "-I") {
        add_folder(word.text.substr(2), word.start, word.end, place);
      }
    }
    folders.push_back({"."});
    mentioned_ = program.options;
    for (const std::string& name : forced) follow(name, {"", folders.size() - 1}, source_.display_name("host.json"));
    scan({program.file, folders.size() - 1});
    while (has_computed_include_ && follow_mentioned_files()) {
    }
  }

  std::vector<SearchFolder> folders;
  std::vector<FoundFile> found;

 private:
  void add_folder(const std::string& written, std::size_t start, std::size_t end, const JsonNode& place) {
    const fs::path path = normal_folder(written);
    if (path.empty() || stays_inside(path.string())) {
      folders.push_back({path.empty() ? "." : path, start, end, {}});
    } else if (source_.directory()) {
      const fs::path outside = normal_folder(real_path(*source_.directory() / written));
      folders.push_back({outside, start, end, outside});
    } else {
      place.reject(fmt::format("the option -I {} leaves the case, which no path in a bundle may", written));
    }
  }

  void scan(const FoundFile& file) {
    const std::string name = file.path.string();
    const Blob content = file.path.is_absolute() ? read_file(file.path) : source_.use(name);
    const std::string text = decode_text(content.view(), name);
    mentioned_ += "\n" + strip_comments(text);
    for (const IncludeDirective& directive : include_directives(text)) {
      has_computed_include_ |= directive.name.empty();
      if (directive.name.empty()) continue;
      follow(directive.name, file, fmt::format("{}:{}", source_.display_name(name), directive.line));
    }
  }

  /// Every match is taken, not just the first: drivers differ in the order of their search.
  void follow(const std::string& name, const FoundFile& from, const std::string& place) {
    bool matched = false;
    if (fs::path(name).is_relative()) {
      matched = take({from.path.parent_path() / name, from.folder});
      for (std::size_t index = 0; index < folders.size(); ++index) matched |= take({folders[index].path / name, index});
    }
    const bool exists_outside = source_.directory() && is_file(*source_.directory() / from.path.parent_path() / name);
    if (!matched && exists_outside) {
      fail(
          "{}: \"{}\" is outside the case, where a bundle could not find it. Add \"-I {}\" to the options, and "
          "include \"{}\"",
          place, name, fs::path(name).parent_path().string(), fs::path(name).filename().string());
    }
  }

  bool take(FoundFile file) {
    file.path = file.path.lexically_normal();
    const std::string name = file.path.string();
    if (file.path.is_absolute() ? !is_file(file.path) : !stays_inside(name) || !source_.has(name)) return false;
    if (!seen_.emplace(name, file.path.is_absolute() ? file.folder : 0).second) return true;
    fs::path& top = folders[file.folder].top;
    while (file.path.is_absolute() && !is_below(file.path, top)) top = top.parent_path();
    found.push_back(file);
    scan(file);
    return true;
  }

  /// When a macro names the file, it may be any header of the case, or one outside whose name the code mentions.
  bool follow_mentioned_files() {
    const std::size_t before = found.size();
    for (const std::string& name : source_.list("")) {
      if (has(kHeaderEndings, fs::path(name).extension().string())) take({name, folders.size() - 1});
    }
    for (std::size_t index = 0; index < folders.size(); ++index) {
      if (folders[index].path.is_relative()) continue;
      for (const std::string& name : list_files_below(folders[index].path)) {
        if (contains_word(mentioned_, fs::path(name).filename().string())) take({folders[index].path / name, index});
      }
    }
    return found.size() > before;
  }

  CaseSource& source_;
  std::set<std::pair<std::string, std::size_t>> seen_;
  std::string mentioned_;
  bool has_computed_include_ = false;
};

}  // namespace

std::string HeaderCollector::place_in_case(const fs::path& path, const fs::path& top) {
  std::string& mirror = mirrors_[top.string()];
  while (mirror.empty()) {
    const std::string candidate = fmt::format("include/{}", ++last_mirror_);
    if (source_.list(candidate).empty()) mirror = candidate;
  }
  return normal_folder(mirror / path.lexically_relative(top)).string();
}

void HeaderCollector::collect(Program& program, const JsonNode& place) {
  const IncludeWalk walk(source_, program, place);
  std::string options;
  std::size_t copied = 0;
  for (const SearchFolder& folder : walk.folders) {
    if (folder.path.is_relative()) continue;
    const std::string inside = place_in_case(folder.path, folder.top);
    options += program.options.substr(copied, folder.start - copied);
    options += contains(inside, " ") ? "-I \"" + inside + '"' : "-I " + inside;
    copied = folder.end;
  }
  program.options = options + program.options.substr(copied);

  for (const FoundFile& file : walk.found) {
    std::string name = file.path.string();
    if (file.path.is_absolute()) {
      name = place_in_case(file.path, walk.folders[file.folder].top);
      if (!source_.used().contains(name)) taken_.push_back({file.path.string(), name});
      source_.add(name, read_file(file.path));
    }
    if (!has(program.headers, name)) program.headers.push_back(name);
  }
  // A path such as folder/../x.h needs the folder, even when no header is in it.
  for (const SearchFolder& folder : walk.folders) {
    if (folder.path.is_relative() && folder.path != ".") program.header_folders.push_back(folder.path.string());
  }
}

}  // namespace clrepro

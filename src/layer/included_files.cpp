#include "layer/included_files.hpp"

#include <set>

#include "os/files.hpp"
#include "source/source_text.hpp"
#include "util/lookup.hpp"

namespace clrepro::layer {
namespace {

class HeaderSearch {
 public:
  explicit HeaderSearch(const BuildRecord& build) : mentioned_(build.options) {
    Strings forced;
    const std::vector<OptionWord> words = option_words(build.options);
    for (std::size_t index = 0; index < words.size(); ++index) {
      const std::string& word = words[index].text;
      const bool takes_next = (word == "-I" || word == "-D" || word == "-include") && index + 1 < words.size();
      const std::string value = takes_next ? words[++index].text : word.substr(std::min<std::size_t>(2, word.size()));
      if (word == "-include") forced.push_back(value);
      if (word.starts_with("-I") && !value.empty()) add_folder(FolderUse::option, value);
      if (word.starts_with("-D") && contains(value, "=/")) macro_paths_.push_back(value.substr(value.find("=/") + 1));
    }
    const std::size_t working = add_folder(FolderUse::working_folder, ".");
    for (const std::string& name : forced) follow(name, "", working);
    scan(build.code, "", working);
    for (const SeenHeader& header : build.passed_headers) scan(header.text, "", working);
    if (!has_computed_include_) return;
    for (const std::string& path : macro_paths_) {
      if (is_folder(path)) add_folder(FolderUse::macro, path);
      if (is_file(path)) take(path, add_folder(FolderUse::macro, fs::path(path).parent_path()));
    }
    while (take_mentioned_files()) {
    }
  }

  std::vector<SeenFolder> folders;

 private:
  std::size_t add_folder(FolderUse use, const std::string& written) {
    for (std::size_t index = 0; index < folders.size(); ++index) {
      if (folders[index].use == use && folders[index].written == written) return index;
    }
    folders.push_back({use, written, (real_path(written) / "").parent_path().string()});
    return folders.size() - 1;
  }

  void scan(std::string_view text, const fs::path& beside, std::size_t folder) {
    mentioned_ += "\n" + strip_comments(text);
    for (const IncludeDirective& directive : include_directives(text)) {
      has_computed_include_ |= directive.name.empty();
      if (!directive.name.empty()) follow(directive.name, beside, folder);
    }
  }

  /// Every match is taken, not just the first: drivers differ in the order of their search.
  void follow(const fs::path& name, const fs::path& beside, std::size_t folder) {
    if (name.is_absolute()) {
      if (!is_file(name)) return;
      const std::size_t own = add_folder(FolderUse::absolute_include, name.parent_path());
      return take(folders[own].path / name.filename(), own);
    }
    if (!beside.empty()) take(beside / name, folder);
    for (std::size_t index = 0; index < folders.size(); ++index) {
      const FolderUse use = folders[index].use;
      if (use == FolderUse::option || use == FolderUse::working_folder) take(folders[index].path / name, index);
    }
  }

  void take(const fs::path& found, std::size_t folder) {
    const fs::path path = found.lexically_normal();
    if (!is_file(found) || !seen_.emplace(path.string(), folder).second) return;
    const std::string text = read_text_if_any(found);
    folders[folder].headers.push_back({path.string(), text});
    scan(text, path.parent_path(), folder);
  }

  /// When a macro names the file, it may be any header whose name the code mentions.
  bool take_mentioned_files() {
    static const Strings kEndings{".h", ".cl", ".clh", ".hpp", ".inc", ".inl", ".def", ".hcl"};
    const std::size_t before = seen_.size();
    for (std::size_t index = 0; index < folders.size(); ++index) {
      const fs::path folder = folders[index].path;
      std::vector<fs::path> files = list_folder(folder);
      for (std::size_t at = 0; at < files.size(); ++at) {
        const fs::path file = files[at];
        const std::string name = file.filename().string();
        if (has(kEndings, file.extension().string())) {
          if (contains_word(mentioned_, name)) take(file, index);
        } else if (file.parent_path() == folder && is_folder(file) && contains(mentioned_, name + "/")) {
          for (const fs::path& inner : list_folder(file)) files.push_back(inner);
        }
      }
    }
    return seen_.size() > before;
  }

  std::set<std::pair<std::string, std::size_t>> seen_;
  Strings macro_paths_;
  std::string mentioned_;
  bool has_computed_include_ = false;
};

}  // namespace

std::vector<SeenFolder> read_included_files(const BuildRecord& build) {
  std::vector<SeenFolder> folders = HeaderSearch(build).folders;
  std::erase_if(folders,
                [](const SeenFolder& folder) { return folder.use != FolderUse::option && folder.headers.empty(); });
  return folders;
}

}  // namespace clrepro::layer

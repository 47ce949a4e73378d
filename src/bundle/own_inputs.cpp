#include "bundle/own_inputs.hpp"

#include "bundle/zip_reader.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

/// The input may be the bundle's folder, its case/, or the folder that it was unzipped in.
std::vector<fs::path> unzipped_bundles_at(const fs::path& folder) {
  std::vector<fs::path> tops = is_file(folder / "host.json") ? std::vector{folder.parent_path()} : list_folder(folder);
  tops.push_back(folder);
  std::erase_if(tops, [](const fs::path& top) { return !is_file(top / "manifest.json") || !is_folder(top / "case"); });
  return tops;
}

bool is_zip_of(const fs::path& zip, const fs::path& top, const Limits& limits) {
  const Blob manifest = read_file(top / "manifest.json");
  try {
    for (const auto& [name, content] : read_zip(
             zip, limits, [](std::string_view entry, std::uint64_t) { return entry.ends_with("manifest.json"); })) {
      if (content == manifest) return true;
    }
    return false;
  } catch (const UserError&) {
    return false;
  }
}

}  // namespace

void refuse_to_overwrite(const fs::path& output, const fs::path& input, const Case& subject,
                         const Strings& other_inputs, const Limits& limits) {
  if (!is_file(output)) return;
  if (is_same_file(output, input)) fail("{} would lose its recorded runs; name another file with -o", output.string());
  const fs::path folder = is_folder(input) ? real_path(input) : real_path(input).parent_path();
  std::vector<fs::path> inputs(other_inputs.begin(), other_inputs.end());
  for (const TakenHeader& header : subject.taken_headers) inputs.emplace_back(header.from);
  if (is_folder(input) || input.filename() == "host.json") {
    for (const auto& [name, content] : subject.files) inputs.push_back(folder / name);
    for (const fs::path& top : unzipped_bundles_at(folder)) {
      if (is_zip_of(output, top, limits))
        fail("{} is the bundle that {} came from, and would be lost; name another file with -o", output.string(),
             input.string());
      for (const std::string& name : list_files_below(top)) {
        if (!name.ends_with(".zip")) inputs.push_back(top / name);
      }
    }
  }
  for (const fs::path& file : inputs) {
    if (is_same_file(output, file)) fail("{} is an input of this command; name another file with -o", output.string());
  }
}

}  // namespace clrepro

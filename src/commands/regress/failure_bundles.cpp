#include "commands/regress/failure_bundles.hpp"

#include <fmt/format.h>

#include "util/sha256.hpp"

namespace clrepro {

std::string FailurePacker::pack(const Case& subject, std::vector<Run> runs, const Device& device) const {
  Bundle bundle{subject, std::move(runs)};
  bundle.subject.name = fs::path(subject.name).filename().string();
  if (bundle.subject.name.ends_with(".zip")) bundle.subject.name = fs::path(subject.name).stem().string();
  for (Run& run : bundle.runs) run.case_name = bundle.subject.name;
  // Cases, devices and machines may share the folder, and a slug alone does not tell them all apart.
  const Strings exact = Column{device.identity, label}.names();
  const std::string mark = sha256(fmt::format("{}\n{}\n{}", subject.name, exact.back(), device.device_index));
  const std::string name = fmt::format("{}-{}-{}.zip", slug(subject.name, 120), slug(exact[0], 24), mark.substr(0, 8));
  const Packed packed = pack_bundle(bundle, folder / name, templates, sandbox);
  for (const std::string& warning : packed.warnings) on_warning(fmt::format("{}: {}", packed.path.string(), warning));
  return packed.path.string();
}

}  // namespace clrepro

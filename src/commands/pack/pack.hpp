#pragma once

#include "bundle/packing.hpp"
#include "commands/pack/scrub.hpp"
#include "compiler/target.hpp"
#include "reference/references.hpp"

namespace clrepro {

struct PackSettings {
  RunSettings run;
  Strings attachments;
  bool keep_private = false;
  bool no_run = false;
  Strings records;  ///< files that repro.c wrote; their runs take the place of ours
  bool scrub = false;
  bool triage = false;
  bool dump = false;
  References references;
  std::vector<Target> targets;
};

struct PackResult {
  Bundle bundle;
  Packed packed;
  std::vector<TakenHeader> taken_headers;
  std::optional<Scrubbed> scrub;  ///< its case and runs have gone into the bundle
  std::optional<Triage> triage;
};

/// Runs the case, and writes its bundle.
PackResult pack_case(Case subject, const fs::path& output, const Templates& templates, const PackSettings& settings);

}  // namespace clrepro

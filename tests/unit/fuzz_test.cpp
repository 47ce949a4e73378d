#include <doctest/doctest.h>

#include "../fuzz/fuzz_targets.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

TEST_CASE("each fuzz target accepts some of its seeds, and survives all that fuzzing has found") {
  for (const FuzzTarget& target : fuzz_targets()) {
    CAPTURE(target.name);
    std::size_t accepted = 0;
    for (const std::string& seed : target.seeds()) {
      try {
        target.parse(seed);
        ++accepted;
      } catch (const UserError& refusal) {
        CHECK(std::string_view(refusal.what()).size() > 10);
      }
    }
    CHECK(accepted >= 2);
    for (const fs::path& finding : list_folder(fs::path(CLREPRO_SOURCE_DIR) / "tests/data/fuzz" / target.name)) {
      CAPTURE(finding);
      CHECK_NOTHROW(feed(target, read_file(finding).view()));
    }
  }
}

}  // namespace
}  // namespace clrepro

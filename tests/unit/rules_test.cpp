#include "judge/rules.hpp"

#include <doctest/doctest.h>

#include "cases.hpp"

namespace clrepro {

TEST_CASE("a work-group past the kernel's own limit is a finding, and one at the limit is none") {
  const Case subject =
      case_of(R"({"format": 1, "title": "t", "steps": [{"kernel": "k", "global": [16, 16], "local": [16, 8]}]})");
  const auto findings = [&](const char* limit) {
    Run run;
    run.kernels = {{"k", {{"CL_KERNEL_WORK_GROUP_SIZE", limit}}}};
    return apply_rules(subject, subject.variants[0], run);
  };
  CHECK(findings("128").empty());
  REQUIRE(findings("64").size() == 1);
  CHECK(findings("64")[0].rule == "local-size-past-limit");
}

}  // namespace clrepro

#include "util/windows_names.hpp"

#include <doctest/doctest.h>

#include "util/pattern.hpp"

namespace clrepro {

TEST_CASE("names that Windows would misread") {
  for (const std::string name : {"NUL", "inc/aux.h", "Com1.txt", "a:stream", "dot.", "space /k.cl", "what?", "a|b"})
    CHECK(name_that_windows_misreads({{name, {}}}) == name);
  CHECK(name_that_windows_misreads({{"A.h", {}}, {"a.h", {}}}) == "a.h");
  CHECK(name_that_windows_misreads({{"auxiliary.h", {}}, {"com10", {}}, {".hidden/ü.cl", {}}}).empty());
}

TEST_CASE("wildcards match as in a shell") {
  CHECK(matches_wildcards("archive/tree-1.cl", "a*/tr?e-[0-9].cl"));
  CHECK(matches_wildcards("b*[", "[!a]\\*["));
  CHECK(matches_wildcards("é+", "é+"));
  CHECK_FALSE(matches_wildcards("axcl", "a.cl"));
  CHECK_FALSE(matches_wildcards("tree", "[!t]*"));
  CHECK_FALSE(matches_wildcards("trees", "*ee"));
}

}  // namespace clrepro

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "case/case.hpp"

namespace clrepro {

struct WrongLane {
  std::size_t index = 0;  ///< in lanes, from the start of the memory
  Lane expected = 0;
  Lane actual = 0;
  Sizes position;  ///< x, y and maybe z of its element, for an image or a 2D or 3D launch
};

struct Mismatch {
  std::string memory;
  Scalar scalar = Scalar::u8;
  std::size_t count = 0;
  std::size_t compared = 0;
  std::vector<WrongLane> first;  ///< the first few; never empty
  Strings patterns;
};

/// An expectation other than memory that did not hold.
struct UnmetExpectation {
  std::string subject;  ///< "printf", "build", "error", "events" or "time"
  std::string text;
  Strings missing_lines;
  Strings surplus_lines;
};

/// How many values of the type lie between the two: the difference, for integers. Nothing for a NaN.
std::optional<std::uint64_t> ulp_distance(Scalar scalar, Lane left, Lane right);
bool lanes_agree(Scalar scalar, Lane expected, Lane actual, const Tolerance& tolerance);

/// An expectation that one memory equals another, as the values that the other has in a run's outputs.
ExpectedMemory with_values(const Variant& variant, ExpectedMemory expected, const std::map<std::string, Blob>& outputs);
/// `actual` is the whole memory, as packed lanes. Empty when every expected lane is within the tolerance.
std::optional<Mismatch> compare_memory(const Variant& variant, const ExpectedMemory& expected, const Blob& actual);
/// In any order; repeated lines are counted.
std::optional<UnmetExpectation> compare_printed_lines(const Strings& expected, const Strings& actual);

}  // namespace clrepro

#pragma once

#include <optional>
#include <string>

#include "format/data_reading.hpp"
#include "model/element_type.hpp"

namespace clrepro {

// Arrays as code writes or prints them. Each gives nothing for a text of another form.

/// A C initialiser, or a list in brackets as Python prints it. `array` chooses among several that have names.
std::optional<DataReading> read_initialiser(const std::string& text, const std::string& name, Scalar scalar,
                                            const std::string& array);
/// Lines such as `out[3] = 1.5`, in any order and among other lines.
std::optional<DataReading> read_indexed_lines(const std::string& text, const std::string& name, Scalar scalar,
                                              const std::string& array);

}  // namespace clrepro

#pragma once

#include <string>

#include "model/element_type.hpp"

namespace clrepro {

/// The packed lanes of a `.npy`, `.bin`, `.txt` or `.csv` file. Throws a UserError rather than change a value.
Blob read_data_file(const Blob& file, const std::string& name, Scalar scalar);

}  // namespace clrepro

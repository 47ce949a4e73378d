#pragma once

#include <string>
#include <vector>

#include "model/element_type.hpp"

namespace clrepro {

struct NumpyArray {
  Scalar scalar = Scalar::u8;
  Blob lanes;  ///< little-endian, in C order
};

/// Reads NumPy's format in versions 1 to 3, in either byte order and either axis order.
NumpyArray read_npy(const Blob& file, const std::string& name);
Blob write_npy(LaneView lanes, const std::vector<std::size_t>& shape);

}  // namespace clrepro

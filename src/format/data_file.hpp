#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "format/data_reading.hpp"
#include "model/element_type.hpp"
#include "util/blob.hpp"

namespace clrepro {

struct DataRequest {
  std::string name;  ///< for messages; its ending tells the kind of file
  Scalar scalar = Scalar::u8;
  std::string array;  ///< in a file that may hold several
  std::uint64_t most_bytes = UINT64_MAX;
};

/// Throws a UserError rather than change a value.
DataReading read_data_file(const Blob& file, const DataRequest& request);

/// Where in a memory data goes, in lanes.
struct DataRoom {
  std::size_t start = 0;
  std::size_t lanes = 0;
};

/// The packed lanes that are meant for this room. Throws a UserError when that is in doubt.
Blob lanes_for(const DataReading& reading, const DataRequest& request, DataRoom room);

}  // namespace clrepro

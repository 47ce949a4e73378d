#include "format/npy.hpp"

#include <fmt/ranges.h>
#include <algorithm>

#include "util/error.hpp"

namespace clrepro {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

std::string numpy_code(Scalar scalar) {
  const char kind = is_signed(scalar) ? 'i' : 'u';
  return fmt::format("{}{}", is_float(scalar) ? 'f' : kind, size_of(scalar));
}

/// What follows a key of the header, which is a Python dictionary.
std::string_view header_field(std::string_view header, std::string_view key) {
  const auto colon = header.find(':', find_word(header, key));
  return colon == std::string_view::npos ? std::string_view() : trim(header.substr(colon + 1));
}

Scalar scalar_with_code(std::string_view code, const std::string& name) {
  if (code == "b1") return Scalar::u8;
  for (int index = 0; index <= static_cast<int>(Scalar::f64); ++index) {
    if (numpy_code(static_cast<Scalar>(index)) == code) return static_cast<Scalar>(index);
  }
  fail("{}: its element type is not a plain integer or float; save it with, say, astype('float32')", name);
}

std::vector<std::size_t> read_shape(std::string_view field, const std::string& name) {
  if (!field.starts_with('(')) fail("{}: its NumPy header has no shape; the file is damaged", name);
  std::vector<std::size_t> shape;
  for (const std::string& extent : split(field.substr(0, field.find(')')), "(, L")) {
    const auto value = parse_unsigned(extent);
    if (!value) fail("{}: its NumPy header has a bad shape; the file is damaged", name);
    shape.push_back(*value);
  }
  return shape;
}

Blob rearrange(const Blob& stored, std::size_t width, const std::vector<std::size_t>& shape, bool fortran, bool swap) {
  std::string lanes;
  for (std::size_t index = 0; index < stored.size() / width; ++index) {
    std::size_t source = fortran ? 0 : index;
    std::size_t rest = index;
    for (std::size_t axis = shape.size(); fortran && axis-- > 0; rest /= shape[axis]) {
      source = source * shape[axis] + rest % shape[axis];
    }
    lanes.append(stored.view().substr(source * width, width));
    if (swap) std::reverse(lanes.end() - static_cast<std::ptrdiff_t>(width), lanes.end());
  }
  return Blob(std::move(lanes));
}

}  // namespace

NumpyArray read_npy(const Blob& file, const std::string& name) {
  const std::string_view bytes = file.view();
  if (!bytes.starts_with(kNpyMagic) || bytes.size() < 12) {
    fail("{}: not a NumPy file; write it with numpy.save, or name raw data .bin", name);
  }
  if (bytes[6] < 1 || bytes[6] > 3) fail("{}: NumPy format version {} is unknown", name, int{bytes[6]});
  const Scalar length_type = bytes[6] == 1 ? Scalar::u16 : Scalar::u32;
  const std::size_t header_start = 8 + size_of(length_type);
  const std::size_t header_size = LaneView(length_type, bytes.substr(8))[0];
  if (header_size > bytes.size() - header_start) fail("{}: the file ends inside its NumPy header", name);
  const std::string_view header = bytes.substr(header_start, header_size);

  const std::string_view descr = header_field(header, "descr");
  const std::string_view code = descr.size() < 4 ? "" : descr.substr(2, descr.find(descr[0], 1) - 2);
  const Scalar scalar = scalar_with_code(code, name);
  const std::vector<std::size_t> shape = read_shape(header_field(header, "shape"), name);
  const Blob stored = file.slice(header_start + header_size);
  auto promised = static_cast<long double>(size_of(scalar));
  for (const std::size_t extent : shape) promised *= static_cast<long double>(extent);
  if (promised != static_cast<long double>(stored.size())) {
    fail("{}: its header promises {} bytes of data, and it holds {}; the file is damaged", name, promised,
         stored.size());
  }
  const bool fortran = header_field(header, "fortran_order").starts_with("True");
  const bool swap = descr[1] == '>';
  return {scalar, fortran || swap ? rearrange(stored, size_of(scalar), shape, fortran, swap) : stored};
}

Blob write_npy(LaneView lanes, const std::vector<std::size_t>& shape) {
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({},), }}",
                  size_of(lanes.scalar()) == 1 ? '|' : '<', numpy_code(lanes.scalar()), fmt::join(shape, ", "));
  header.append(63 - (header.size() + 10) % 64, ' ').append("\n");  // the data starts on a multiple of 64
  std::string file = std::string(kNpyMagic) + '\1' + '\0';
  append_lane(file, Scalar::u16, header.size());
  file.append(header).append(lanes.bytes());
  return Blob(std::move(file));
}

}  // namespace clrepro

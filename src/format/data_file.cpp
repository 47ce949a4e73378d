#include "format/data_file.hpp"

#include <algorithm>

#include "format/npy.hpp"
#include "format/npz.hpp"
#include "format/number_table.hpp"
#include "format/picture_file.hpp"
#include "format/printed_array.hpp"
#include "model/literal.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

namespace clrepro {
namespace {

Blob convert_exactly(const NumpyArray& array, const DataRequest& request) {
  const Scalar scalar = request.scalar;
  if (array.scalar == scalar) return array.lanes;
  const LaneView source(array.scalar, array.lanes.view());
  if (source.size() > request.most_bytes / size_of(scalar))
    fail("{}: as {} this is more than the limit; if you trust it, raise that with --max-unpacked", request.name,
         name_of(scalar));
  std::string converted;
  for (std::size_t index = 0; index < source.size(); ++index) {
    const auto lane = exact_lane(real_value(array.scalar, source[index]), scalar);
    if (!lane) {
      fail("{}: holds {} values, and {} at index {} would change as {}; save the array as that type", request.name,
           name_of(array.scalar), format_lane(array.scalar, source[index]), index, name_of(scalar));
    }
    append_lane(converted, scalar, *lane);
  }
  return Blob(std::move(converted));
}

/// A picture of another size or with other channels would shear, so it is never taken as a part.
DataReading picture_reading(const Picture& picture, const DataRequest& request) {
  DataReading reading{convert_exactly(picture.samples, request),
                      fmt::format("{}: the picture has {}x{} pixels of {}, which do not fill the memory", request.name,
                                  picture.width, picture.height, counted(picture.channels, "channel"))};
  const auto opaque = exact_lane(picture.brightest, request.scalar);
  if (picture.channels != 3 || !opaque) return reading;
  const std::size_t pixel = 3 * size_of(request.scalar);
  std::string with_alpha;
  for (std::size_t at = 0; at < reading.lanes.size(); at += pixel)
    append_lane(with_alpha.append(reading.lanes.view().substr(at, pixel)), request.scalar, *opaque);
  reading.other_lanes = Blob(std::move(with_alpha));
  return reading;
}

bool looks_like_text(const Blob& file) {
  constexpr std::size_t kSample = 1 << 16;
  const std::string_view start = file.view().substr(0, kSample);
  const bool has_mark = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
  const std::string text = has_mark ? decode_text(start, "") : std::string(start);
  const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r'; };
  const auto of_numbers = std::ranges::count_if(text, [](char byte) {
    return contains("0123456789.,;-+ \t\r\n", {&byte, 1});
  });
  return std::ranges::none_of(text, is_control) && 4 * of_numbers > std::ssize(text) &&
         text.find_first_of(" ,;\t\r\n") != std::string::npos && text.find_first_of("0123456789") != std::string::npos;
}

DataReading read_raw(const Blob& file, const DataRequest& request) {
  std::string doubt;
  for (const auto& [start, ending] : {std::pair{"\x93NUMPY", ".npy"}, {"\x89PNG", ".png"}, {"PK\3\4", ".npz"}}) {
    if (file.view().starts_with(start))
      doubt = fmt::format("{}: this starts as a {} file does, and not as raw values; give it that ending", request.name,
                          ending);
  }
  if (size_of(request.scalar) > 1 && looks_like_text(file))
    doubt = fmt::format("{}: this looks like text, and not like raw values; give it the ending .txt", request.name);
  if (file.size() % size_of(request.scalar) == 0) return {file, doubt};
  if (!doubt.empty()) fail("{}", doubt);
  fail("{}: {} bytes are not a whole number of {} values", request.name, file.size(), name_of(request.scalar));
}

DataReading read_text(const Blob& file, const DataRequest& request, bool has_cells) {
  const std::string text = with_line_feeds(decode_text(file.view(), request.name));
  if (auto list = read_initialiser(text, request.name, request.scalar, request.array)) return std::move(*list);
  if (auto lines = read_indexed_lines(text, request.name, request.scalar, request.array)) return std::move(*lines);
  return read_number_table(text, request.name, request.scalar, has_cells);
}

}  // namespace

DataReading read_data_file(const Blob& file, const DataRequest& request) {
  const std::string& name = request.name;
  const std::string ending = to_lower(fs::path(name).extension().string());
  if (ending == ".npy") return {convert_exactly(read_npy(file, name), request)};
  if (ending == ".npz")
    return {convert_exactly(read_npz(file.view(), name, request.array, request.most_bytes), request)};
  if (ending == ".png") return picture_reading(read_png(file.view(), name, request.most_bytes), request);
  if (has(Strings{".pgm", ".ppm", ".pnm"}, ending)) return picture_reading(read_netpbm(file.view(), name), request);
  if (ending == ".bin" || ending == ".raw" || (ending == ".dat" && !looks_like_text(file)))
    return read_raw(file, request);
  if (has(Strings{".txt", ".csv", ".tsv", ".dat", ".log", ".out", ".h", ".hpp", ".c", ".cpp", ".inc"}, ending))
    return read_text(file, request, ending == ".csv" || ending == ".tsv");
  fail("{}: a data file's name ends in .npy, .npz, .bin, .raw, .dat, .txt, .csv, .tsv, .h, .png, .pgm or .ppm", name);
}

Blob lanes_for(const DataReading& reading, const DataRequest& request, DataRoom room) {
  const std::size_t count = reading.lanes.size() / size_of(request.scalar);
  const bool fills_room = count == room.lanes;
  if (reading.first_index && *reading.first_index != room.start && !(fills_room && *reading.first_index <= 1))
    fail("{}: its lines start at index {}, and the data is to start at {}; make \"offset\" agree with them",
         request.name, *reading.first_index, room.start);
  if (fills_room) return reading.lanes;
  if (reading.other_lanes.size() / size_of(request.scalar) == room.lanes) return reading.other_lanes;
  if (!reading.doubt.empty()) {
    const std::size_t other_count = reading.other_lanes.size() / size_of(request.scalar);
    if (count + other_count == 0) fail("{}", reading.doubt);
    fail("{}. The file gives {}, and there is room for {}", reading.doubt,
         counted(count > 0 ? count : other_count, "value"), room.lanes);
  }
  if (reading.heading_lanes > 0 && count + reading.heading_lanes == room.lanes)
    fail("{}: this is no row of numbers, and without it the file is one row short; if it is a heading, start it with #",
         reading.heading_place);
  return reading.lanes;
}

}  // namespace clrepro

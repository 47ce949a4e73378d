#include "protocol/journal.hpp"

#include "protocol/case_fields.hpp"
#include "protocol/wire.hpp"

namespace clrepro {

// clang-format off
auto fields(DataPlace& v) { return std::tie(v.offset, v.size); }
auto fields(SeenDevice& v) { return std::tie(v.platform, v.name, v.driver_version, v.library); }
auto fields(SeenHeader& v) { return std::tie(v.path, v.text); }
auto fields(SeenFolder& v) { return std::tie(v.use, v.written, v.path, v.headers); }
auto fields(BuildRecord& v) {
  return std::tie(v.id, v.kind, v.code, v.options, v.device, v.folders, v.passed_headers, v.linked, v.specialised,
                  v.application);
}
auto fields(BinaryRecord& v) { return std::tie(v.build, v.hash); }
auto fields(KernelRecord& v) { return std::tie(v.counter, v.build, v.name, v.device, v.first_launch); }
auto fields(SeenMemory& v) {
  return std::tie(v.id, v.root, v.origin, v.size, v.flags, v.root_flags, v.image, v.storage);
}
auto fields(MemoryUse& v) { return std::tie(v.memory, v.offset); }
auto fields(LaunchRecord& v) {
  return std::tie(v.number, v.kernel, v.global, v.local, v.offset, v.arguments, v.memory, v.inputs, v.obstacle);
}
auto fields(LaunchEndRecord& v) { return std::tie(v.number, v.error, v.outputs, v.obstacle); }
auto fields(ErrorRecord& v) { return std::tie(v.call, v.error, v.build, v.first_suspect, v.log); }
auto fields(NoteRecord& v) { return std::tie(v.text); }
// clang-format on

Blob encode_record(JournalRecord record) {
  return to_wire(std::move(record));
}

std::vector<JournalRecord> decode_journal(const Blob& journal) {
  std::vector<JournalRecord> records;
  JournalFrame frame;
  for (std::size_t at = 0; journal.size() - at >= sizeof frame; at += frame.size) {
    std::memcpy(&frame, journal.data() + at, sizeof frame);
    at += sizeof frame;
    if (frame.size > journal.size() - at) break;
    if (frame.is_data == 0) records.push_back(from_wire<JournalRecord>(journal.slice(at, frame.size)));
  }
  return records;
}

std::uint64_t hash_of_bytes(std::string_view bytes) {
  return std::hash<std::string_view>{}(bytes);
}

}  // namespace clrepro

#include "core/protocol/journal.hpp"

#include "core/protocol/case_fields.hpp"
#include "core/protocol/wire.hpp"

namespace clrepro {

// clang-format off
auto fields(DataPlace& v) { return std::tie(v.offset, v.size, v.slot); }
auto fields(SeenDevice& v) { return std::tie(v.platform, v.name, v.driver_version, v.library); }
auto fields(SeenHeader& v) { return std::tie(v.path, v.text); }
auto fields(SeenFolder& v) { return std::tie(v.use, v.written, v.path, v.headers); }
auto fields(BuildRecord& v) {
  return std::tie(v.id, v.kind, v.code, v.options, v.device, v.folders, v.passed_headers, v.linked, v.specialised,
                  v.application, v.switches);
}
auto fields(BinaryRecord& v) { return std::tie(v.build, v.hash); }
auto fields(KernelRecord& v) { return std::tie(v.counter, v.build, v.name, v.device, v.first_launch); }
auto fields(SeenMemory& v) {
  return std::tie(v.id, v.root, v.origin, v.size, v.flags, v.root_flags, v.image, v.storage, v.unwritten,
                  v.was_launched_on, v.root_size, v.site);
}
auto fields(MemoryUse& v) { return std::tie(v.memory, v.offset); }
auto fields(LaunchRecord& v) {
  return std::tie(v.number, v.kernel, v.global, v.local, v.offset, v.arguments, v.memory, v.inputs, v.obstacle, v.site,
                  v.argument_sites, v.may_print, v.has_slots);
}
auto fields(LaunchEndRecord& v) { return std::tie(v.number, v.error, v.outputs, v.obstacle, v.printed, v.is_awaited); }
auto fields(ErrorRecord& v) { return std::tie(v.call, v.error, v.build, v.first_suspect, v.log, v.site, v.launches_before, v.kernel, v.launch,
                                                v.broken_condition); }
auto fields(NoteRecord& v) { return std::tie(v.text); }
auto fields(CodePlace& v) { return std::tie(v.module, v.address); }
auto fields(SourceLine& v) { return std::tie(v.file, v.line); }
auto fields(SiteRecord& v) { return std::tie(v.id, v.frames, v.python); }
auto fields(ApplicationCall& v) { return std::tie(v.name, v.site, v.kernel, v.launch); }
auto fields(MistakeRecord& v) { return std::tie(v.kind, v.call, v.other, v.memory, v.object, v.argument); }
auto fields(SeenPlace& v) { return std::tie(v.memory, v.origin, v.row_pitch, v.slice_pitch); }
auto fields(SeenTransfer& v) { return std::tie(v.from, v.to, v.region, v.is_rectangular); }
auto fields(SeenFill& v) { return std::tie(v.to, v.size, v.pattern); }
auto fields(SeenMap& v) { return std::tie(v.place, v.region, v.flags); }
auto fields(SeenUnmap& v) { return std::tie(v.map, v.mapping); }
auto fields(SeenLaunch& v) { return std::tie(v.number); }
auto fields(SeenSetEvent& v) { return std::tie(v.status); }
auto fields(SeenSync& v) { return std::tie(v.kind); }
auto fields(SeenOther& v) { return std::tie(v.call); }
auto fields(CommandRecord& v) { return std::tie(v.id, v.queue, v.is_in_order, v.waits, v.is_blocking, v.action, v.device); }
auto fields(ContentRecord& v) { return std::tie(v.command, v.memory, v.bytes); }
// clang-format on

Blob encode_record(JournalRecord record) {
  return to_wire(std::move(record));
}

JournalRecord decode_record(const Blob& bytes) {
  return from_wire<JournalRecord>(bytes);
}

std::optional<JournalRecord> next_record(const Blob& journal, std::size_t& position) {
  for (JournalFrame frame; journal.size() >= position + sizeof frame;) {
    std::memcpy(&frame, journal.data() + position, sizeof frame);
    const std::size_t start = position + sizeof frame;
    if (frame.size > journal.size() - start) break;
    position = start + frame.size;
    if (frame.is_data == 0) return decode_record(journal.slice(start, frame.size));
  }
  return std::nullopt;
}

std::uint64_t hash_of_bytes(std::string_view bytes) {
  return std::hash<std::string_view>{}(bytes);
}

}  // namespace clrepro

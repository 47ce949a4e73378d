#include "standalone/c_round.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include "standalone/c_steps.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

std::string c_flags(const Memory& memory) {
  std::uint64_t flags = memory.flags;
  if (memory.sub_buffer() == nullptr && (flags & CL_MEM_USE_HOST_PTR) == 0) flags |= CL_MEM_COPY_HOST_PTR;
  if (memory.sub_buffer() == nullptr && (flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) == 0)
    flags |= CL_MEM_READ_WRITE;
  return flags == 0 ? "0" : "CL_MEM_" + join(kMemoryFlags.names_in(flags), " | CL_MEM_");
}

class RoundTranslator {
 public:
  RoundTranslator(const Variant& variant, CPool& pool) : variant_(variant), pool_(pool) {}

  Strings translate() {
    const bool checks = !variant_.expected.error;
    Strings work = steps_in_c(variant_, pool_);
    if (checks && variant_.expected.printed_lines) {
      pool_.need({"printf"});
      work.insert(work.begin(), "capture_printf();");
    }
    if (checks) add_checks(work);

    Strings lines;
    if (!kernel_names(variant_.steps).empty()) lines.emplace_back("cl_kernel kernel;");
    const std::string uses = join(work, "\n");
    for (const bool sub_buffers : {false, true}) {
      for (const Memory& memory : variant_.memory) {
        if ((memory.sub_buffer() != nullptr) != sub_buffers) continue;
        lines.push_back(fmt::format("memory mem_{} = {};", memory.name, memory_creation(memory)));
        if (!contains_word(uses, "mem_" + memory.name)) lines.push_back(fmt::format("(void)mem_{};", memory.name));
      }
    }
    lines.push_back(uses);
    return lines;
  }

 private:
  std::string initial_data(const Memory& memory) {
    return memory.init ? pool_.data(*memory.init, memory.type.scalar, memory.lane_count(), "initial_" + memory.name)
                       : "NULL";
  }

  std::string allocation(const Memory& memory, Storage storage, const std::string& declaration) {
    pool_.need({"pointers"});
    if (is_svm(storage)) pool_.need({"svm"});
    if (is_usm(storage)) pool_.need({"usm", "require_extension"});
    if (const SubBuffer* part = memory.sub_buffer()) {
      pool_.need({"part"});
      return fmt::format("part_of({}, mem_{}, {})", declaration, part->parent, part->offset);
    }
    return fmt::format("allocation({}, {},{}{})", declaration,
                       to_upper(kStorageNames[static_cast<std::size_t>(storage)]), memory.init ? "\n    " : " ",
                       initial_data(memory));
  }

  std::string memory_creation(const Memory& memory) {
    pool_.need({"memory"});
    const std::string declaration =
        fmt::format("declare(\"{}\", {}, {}, {}, {})", memory.name, c_scalar_name(memory.type.scalar),
                    memory.type.lanes, memory.count, c_flags(memory));
    if (const Storage storage = storage_of(variant_.memory, memory); storage != Storage::object)
      return allocation(memory, storage, declaration);
    if (const SubBuffer* part = memory.sub_buffer()) {
      pool_.need({"sub_buffer"});
      return fmt::format("sub_buffer({}, mem_{}, {})", declaration, part->parent, part->offset);
    }
    const std::string init = initial_data(memory);
    const Image* image = memory.image();
    if (image == nullptr) {
      pool_.need({"buffer", "create_buffer"});
      return fmt::format("buffer({},{}{})", declaration, memory.init ? "\n    " : " ", init);
    }
    pool_.need({"image"});
    if (image->kind == CL_MEM_OBJECT_IMAGE1D_BUFFER) pool_.need({"buffer_image", "create_buffer"});
    Sizes size = image->size;
    size.resize(3);
    return fmt::format("image({},\n    {}, {}, {}, {}, {})", declaration, kImageKinds.full_name_of(image->kind),
                       kChannelOrders.full_name_of(image->order), kChannelTypes.full_name_of(image->channel),
                       c_sizes(size), init);
  }

  void add_checks(Strings& lines) {
    const Expectation& expected = variant_.expected;
    if (expected.printed_lines) {
      CArray texts{"char *const"};
      for (const std::string& line : *expected.printed_lines) texts.items.push_back(c_string(line));
      texts.items.emplace_back("NULL");
      lines.push_back(fmt::format("expect_printf({});", pool_.array("printed_lines", texts, true)));
    }
    for (const std::string& name : memory_to_read(variant_)) {
      const Memory& memory = memory_named(variant_.memory, name);
      pool_.need({"read_back"});
      if (is_hidden_from_host(variant_.memory, memory)) pool_.need({"staging", "create_buffer", "copy_call"});
      const ExpectedMemory* part = find_by(expected.memory, &ExpectedMemory::name, name);
      if (part == nullptr) {
        lines.push_back(fmt::format("read_back(mem_{});", name));
        continue;
      }
      pool_.need({"expect"});
      if (!part->equals.empty()) pool_.need({"equals"});
      const Tolerance& allowed = part->tolerance;
      lines.push_back(fmt::format(
          "expect(mem_{}, {}, {}, {}, {});", name, part->offset, part->count,
          !part->equals.empty() ? fmt::format("lanes_of(mem_{}, {}, {})", part->equals, part->offset, part->count)
                                : pool_.data(part->data, memory.type.scalar, part->count, "expected_" + name),
          allowed.is_exact()
              ? "EXACT"
              : fmt::format("(tolerance){{{}, {}, {}, {:d}}}", allowed.ulp.value_or(-1), allowed.absolute.value_or(-1),
                            allowed.relative.value_or(-1), allowed.finite_only)));
    }
  }

  const Variant& variant_;
  CPool& pool_;
};

}  // namespace

Strings round_in_c(const Variant& variant, CPool& pool) {
  return RoundTranslator(variant, pool).translate();
}

}  // namespace clrepro

#include "report/c_case.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include <numeric>

#include "case/spirv.hpp"
#include "report/c_pool.hpp"
#include "util/lookup.hpp"
#include "util/overloaded.hpp"
#include "util/sha256.hpp"
#include "util/table.hpp"

namespace clrepro {
namespace {

std::string c_sizes(const Sizes& sizes) {
  return sizes.empty() ? "NULL" : fmt::format("(size_t[]){{{}}}", fmt::join(sizes, ", "));
}

std::string c_flags(const Memory& memory) {
  std::uint64_t flags = memory.flags;
  if (memory.sub_buffer() == nullptr && (flags & CL_MEM_USE_HOST_PTR) == 0) flags |= CL_MEM_COPY_HOST_PTR;
  if (memory.sub_buffer() == nullptr && (flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) == 0)
    flags |= CL_MEM_READ_WRITE;
  return flags == 0 ? "0" : "CL_MEM_" + join(kMemoryFlags.names_in(flags), " | CL_MEM_");
}

class Translator {
 public:
  explicit Translator(const Case& subject) : subject_(subject) {}

  CaseInC translate() {
    for (const Variant& variant : subject_.variants) {
      variant_ = &variant;
      const Expectation& expected = variant.expected;
      const bool has_round = !expected.build_error && (!variant.steps.empty() || !expected.memory.empty() ||
                                                       expected.printed_lines || expected.error);
      pool_.code.variants.push_back(
          {{"name", c_string(variant.name)},
           {"changes", c_comment(shorten(variant.changes, 110))},
           {"hash", program_hash(subject_, variant.program)},
           {"build", pool_.function("build_of_" + c_name_part(variant.name), build_code(has_round))},
           {"round", has_round ? pool_.function("round_of_" + c_name_part(variant.name), round_code()) : "NULL"},
           {"rounds", variant.repeat},
           {"timeout", fmt::format("{}", variant.timeout_seconds)}});
    }
    return std::move(pool_.code);
  }

 private:
  std::string program_creation() {
    const Program& program = variant_->program;
    const Blob code = program_code(subject_, program);
    const std::string wish = "source_" + c_name_part(program.file);
    if (program.language == Language::binary) {
      pool_.need({"binary"});
      return fmt::format("create_binary_program({}, {});", pool_.file(wish, ".bin", code), code.size());
    }
    if (program.is_il()) {
      pool_.need({"il"});
      Version version = describe_spirv(code.view()).value_or(SpirvModule{}).version;
      version.resize(2);
      return fmt::format("create_il_program(\"SPIR-V_{}.{}\", {}, {});", version[0], version[1],
                         pool_.file(wish, ".spv", code), code.size());
    }
    pool_.need({"source"});
    pool_.code.files.merge(build_folder(subject_, program));
    return "create_program(" + pool_.source(wish, code) + ");";
  }

  void add_requirements(Strings& lines) {
    Strings extensions = variant_->requirements.extensions;
    if (passes_doubles(*variant_) && !has(extensions, "cl_khr_fp64")) extensions.emplace_back("cl_khr_fp64");
    for (const std::string& extension : extensions) {
      pool_.need({"require_extension"});
      if (extension.starts_with("__")) pool_.need({"features", "named_versions"});
      lines.push_back(fmt::format("require_extension({});", c_string(extension)));
    }
    const Requirements& wanted = variant_->requirements;
    if (Version least = version_in(wanted.opencl_c); !least.empty()) {
      pool_.need({"require_language"});
      least.resize(2);
      lines.push_back(fmt::format("require_language(\"OpenCL C {}.{}\");", least[0], least[1]));
    }
    for (const auto& [name, pattern] : {std::pair("platform_text(CL_PLATFORM_NAME)", wanted.platform),
                                        std::pair("device_text(CL_DEVICE_NAME)", wanted.device)}) {
      if (pattern.empty()) continue;
      pool_.need({"require_name"});
      lines.push_back(fmt::format("require_name({}, {});", name, c_string(pattern)));
    }
    std::map<std::string, std::size_t> needs;
    const auto at_least = [&](const std::string& limit, std::size_t needed, std::size_t always_there) {
      if (needed > always_there) needs[limit] = std::max(needs[limit], needed);
    };
    at_least("IMAGE_SUPPORT", variant_->requirements.images ? 1 : 0, 0);
    for (const Memory& memory : variant_->memory) {
      at_least("MAX_MEM_ALLOC_SIZE", memory.byte_size(), 1 << 20);
      const Image* image = memory.image();
      if (image != nullptr) at_least("IMAGE_SUPPORT", 1, 0);
      for (std::size_t axis = 0; image != nullptr && axis < image->size.size(); ++axis) {
        at_least(image_limits(image->kind)[axis], image->size[axis], 256);
      }
    }
    for (const Step& step : variant_->steps) {
      if (const Launch* launch = step.launch()) {
        at_least("MAX_WORK_GROUP_SIZE",
                 std::accumulate(launch->local.begin(), launch->local.end(), std::size_t{1}, std::multiplies()), 1);
        at_least("LOCAL_MEM_SIZE", static_cast<std::size_t>(local_argument_bytes(*launch)), 1024);
      }
    }
    // A case that expects an error may well go past a limit on purpose.
    for (const auto& [limit, needed] : needs) {
      if (variant_->expected.error && limit != "IMAGE_SUPPORT") continue;
      pool_.need({"require_limit"});
      lines.push_back(fmt::format("REQUIRE(CL_DEVICE_{}, {});", limit, needed));
    }
  }

  Strings build_code(bool has_round) {
    Strings lines;
    add_requirements(lines);
    const Expectation& expected = variant_->expected;
    if (expected.error) lines.push_back(fmt::format("expected_error = {};", kErrorCodes.full_name_of(*expected.error)));
    if (expected.build_error) lines.emplace_back("expects_build_error = 1;");
    const std::string options = build_options(variant_->program);
    if (contains(options, "-cl-std=CL2") || contains(options, "-cl-std=CL3"))
      pool_.need({"language", "named_versions"});
    lines.push_back(program_creation());
    lines.push_back(fmt::format("build({});", c_string(options)));
    for (const std::string& kernel : has_round ? kernel_names(variant_->steps) : Strings{})
      lines.push_back(fmt::format("find_kernel({});", c_string(kernel)));
    return lines;
  }

  std::string memory_creation(const Memory& memory) {
    pool_.need({"memory"});
    const std::string declaration =
        fmt::format("declare(\"{}\", {}, {}, {}, {})", memory.name, c_scalar_name(memory.type.scalar),
                    memory.type.lanes, memory.count, c_flags(memory));
    if (const SubBuffer* part = memory.sub_buffer()) {
      pool_.need({"sub_buffer"});
      return fmt::format("sub_buffer({}, mem_{}, {})", declaration, part->parent, part->offset);
    }
    const std::string init =
        memory.init ? pool_.data(*memory.init, memory.type.scalar, memory.lane_count(), "initial_" + memory.name)
                    : "NULL";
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

  std::string argument_code(std::size_t index, const Argument& argument) {
    const auto set = [&](const std::string& size, const std::string& value) {
      return fmt::format("CALL(clSetKernelArg, kernel, {}, {}, {});", index, size, value);
    };
    return std::visit(
        Overloaded{
            [&](const MemoryArgument& memory) { return set("sizeof(cl_mem)", "&mem_" + memory.name + ".handle"); },
            [&](const NullArgument&) { return set("sizeof(cl_mem)", "(cl_mem[]){NULL}"); },
            [&](const LocalArgument& local) { return set(std::to_string(local.bytes), "NULL"); },
            [&](const ValueArgument& value) {
              return set(std::to_string(value.bytes.size()),
                         value.type ? c_literal(value.type->scalar, value.bytes)
                                    : pool_.array("struct_bytes", c_array({Scalar::u8, value.bytes})));
            },
            [&](const SamplerArgument& sampler) {
              pool_.need({"sampler"});
              return fmt::format("set_sampler(kernel, {}, {}, {}, {});", index, int{sampler.normalized},
                                 kAddressingModes.full_name_of(sampler.addressing),
                                 kFilterModes.full_name_of(sampler.filter));
            }},
        argument);
  }

  void add_step(const Step& step, Strings& lines) {
    const auto type_of = [&](const std::string& name) { return memory_named(variant_->memory, name).type; };
    std::visit(
        Overloaded{
            [&](const Launch& launch) {
              pool_.need({"launch", "require_limit"});
              lines.push_back(fmt::format("kernel = find_kernel({});", c_string(launch.kernel)));
              for (std::size_t index = 0; index < launch.arguments.size(); ++index)
                lines.push_back(argument_code(index, launch.arguments[index]));
              lines.push_back(fmt::format("launch(kernel, {}, /* global */ {}, /* local */ {}, /* offset */ {});",
                                          launch.global.size(), c_sizes(launch.global), c_sizes(launch.local),
                                          c_sizes(launch.offset)));
            },
            [&](const Write& write) {
              pool_.need({"write"});
              lines.push_back(fmt::format(
                  "write_lanes(mem_{}, {}, {}, {}, {});", write.memory, int{step.finish}, write.offset,
                  write.lane_count,
                  pool_.data(write.data, type_of(write.memory).scalar, write.lane_count, "written_" + write.memory)));
            },
            [&](const Fill& fill) {
              pool_.need({"fill"});
              lines.push_back(fmt::format(
                  "CALL(clEnqueueFillBuffer, queue, mem_{0}.handle, {1}, {2}, {3} * {2}, {4} * {2}, 0, NULL, NULL);",
                  fill.memory, c_literal(type_of(fill.memory).scalar, fill.pattern), fill.pattern.size(), fill.offset,
                  fill.count));
            },
            [&](const Copy& copy) {
              pool_.need({"copy_call"});
              const std::size_t size = type_of(copy.from).size();
              lines.push_back(fmt::format(
                  "CALL(clEnqueueCopyBuffer, queue, mem_{}.handle, mem_{}.handle, {}, {}, {}, 0, NULL, NULL);",
                  copy.from, copy.to, copy.from_offset * size, copy.to_offset * size, copy.count * size));
            }},
        step.action);
  }

  void add_checks(Strings& lines) {
    const Expectation& expected = variant_->expected;
    if (expected.printed_lines) {
      CArray texts{"char *const"};
      for (const std::string& line : *expected.printed_lines) texts.items.push_back(c_string(line));
      texts.items.emplace_back("NULL");
      lines.push_back(fmt::format("expect_printf({});", pool_.array("printed_lines", texts, true)));
    }
    for (const std::string& name : memory_to_read(*variant_)) {
      const Memory& memory = memory_named(variant_->memory, name);
      pool_.need({"read_back"});
      if (is_hidden_from_host(variant_->memory, memory)) pool_.need({"staging", "create_buffer", "copy_call"});
      const ExpectedMemory* part = find_by(expected.memory, &ExpectedMemory::name, name);
      if (part == nullptr) {
        lines.push_back(fmt::format("read_back(mem_{});", name));
        continue;
      }
      pool_.need({"expect"});
      const Tolerance& allowed = part->tolerance;
      lines.push_back(fmt::format(
          "expect(mem_{}, {}, {}, {}, {});", name, part->offset, part->count,
          pool_.data(part->data, memory.type.scalar, part->count, "expected_" + name),
          allowed.is_exact()
              ? "EXACT"
              : fmt::format("(tolerance){{{}, {}, {}, {:d}}}", allowed.ulp.value_or(-1), allowed.absolute.value_or(-1),
                            allowed.relative.value_or(-1), allowed.finite_only)));
    }
  }

  Strings round_code() {
    const std::vector<Step>& steps = variant_->steps;
    const bool checks = !variant_->expected.error;
    Strings work;
    if (checks && variant_->expected.printed_lines) {
      pool_.need({"printf"});
      work.emplace_back("capture_printf();");
    }
    for (std::size_t index = 0; index < steps.size(); ++index) {
      work.push_back(
          fmt::format("\nenter(\"{}\", {});", steps[index].launch() != nullptr ? "launch" : "transfer", index));
      add_step(steps[index], work);
      if (steps[index].finish || index + 1 == steps.size()) work.emplace_back("CALL(clFinish, queue);");
    }
    work.emplace_back("\nenter(\"read\", -1);");
    if (checks) add_checks(work);

    Strings lines;
    if (!kernel_names(steps).empty()) lines.emplace_back("cl_kernel kernel;");
    const std::string uses = join(work, "\n");
    for (const bool sub_buffers : {false, true}) {
      for (const Memory& memory : variant_->memory) {
        if ((memory.sub_buffer() != nullptr) != sub_buffers) continue;
        lines.push_back(fmt::format("memory mem_{} = {};", memory.name, memory_creation(memory)));
        if (!contains_word(uses, "mem_" + memory.name)) lines.push_back(fmt::format("(void)mem_{};", memory.name));
      }
    }
    lines.push_back(uses);
    return lines;
  }

  const Case& subject_;
  const Variant* variant_ = nullptr;
  CPool pool_;
};

}  // namespace

CaseInC translate_to_c(const Case& subject) {
  return Translator(subject).translate();
}

std::string program_hash(const Case& subject, const Program& program) {
  return sha256(subject.files.at(program.file).text() + '\0' + program.options + '\0' + program.optimize).substr(0, 12);
}

}  // namespace clrepro

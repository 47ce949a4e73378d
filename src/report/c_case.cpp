#include "report/c_case.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include <array>
#include <numeric>

#include "case/spirv.hpp"
#include "report/c_text.hpp"
#include "util/lookup.hpp"
#include "util/overloaded.hpp"
#include "util/sha256.hpp"
#include "util/table.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kMostLanesInC = 256;
constexpr std::size_t kLongestSourceInC = 64 << 10;
/// C99 promises string literals of only 4095 characters.
constexpr std::size_t kLongestLiteral = 2000;
constexpr std::array<std::string_view, 11> kScalarConstants{"I8",  "U8",  "I16", "U16", "I32", "U32",
                                                            "I64", "U64", "F16", "F32", "F64"};

std::string c_sizes(const Sizes& sizes) {
  return sizes.empty() ? "NULL" : fmt::format("(size_t[]){{{}}}", fmt::join(sizes, ", "));
}

std::string c_literal(Scalar scalar, std::string_view bytes) {
  const CArray array = c_array({scalar, bytes});
  return fmt::format("({}[]){{{}}}", array.type, join(array.items, ", "));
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
      out_.variants.push_back({{"name", c_string(variant.name)},
                               {"changes", c_comment(shorten(variant.changes, 110))},
                               {"hash", program_hash(subject_, variant.program)},
                               {"build", function("build_", build_code(has_round))},
                               {"round", has_round ? function("round_", round_code()) : "NULL"},
                               {"rounds", variant.repeat},
                               {"timeout", fmt::format("{}", variant.timeout_seconds)}});
    }
    return std::move(out_);
  }

 private:
  void need(std::initializer_list<const char*> helpers) { out_.helpers.insert(helpers.begin(), helpers.end()); }

  /// The name of what was defined with this content before, or else a new name, for which `define` is called.
  template <typename Define>
  std::string define_once(const std::string& wish, const std::string& content, Define define) {
    std::string& name = names_[content];
    if (!name.empty()) return name;
    name = wish;
    for (int number = 2; !taken_.insert(name).second; ++number) name = fmt::format("{}_{}", wish, number);
    define(name);
    return name;
  }

  std::string function(const std::string& prefix, const Strings& lines) {
    const std::string body = indent(join(lines, "\n"), "    ");
    return define_once(prefix + "of_" + c_name_part(variant_->name), body, [&](const std::string& name) {
      out_.definitions.push_back(fmt::format("static void {}(void)\n{{\n{}\n}}", name, body));
    });
  }

  std::string array(const std::string& wish, const CArray& values, bool one_a_line = false) {
    const std::string items = one_a_line ? join(values.items, ",\n") : join(wrap(join(values.items, ", "), 112), "\n");
    return define_once(wish, values.type + items, [&](const std::string& name) {
      const std::string shown = items.size() < 60 && !one_a_line ? items : "\n" + indent(items, "    ");
      out_.definitions.push_back(fmt::format("static const {} {}[] = {{{}}};", values.type, name, shown));
    });
  }

  std::string file(const std::string& wish, const std::string& ending, const Blob& content) {
    need({"from_file"});
    const std::string name = define_once(wish, ending + sha256(content.view()), [&](const std::string& unique) {
      out_.files["data/" + unique + ending] = content;
    });
    return fmt::format("from_file(\"data/{}{}\", {})", name, ending, content.size());
  }

  std::string data(const Data& values, Scalar scalar, std::size_t count, const std::string& wish) {
    if (scalar == Scalar::f16) need({"half"});
    const std::string_view type = kScalarConstants[static_cast<std::size_t>(scalar)];
    const auto bound = [&](std::uint64_t bits, Scalar wide) {
      const std::string number = c_number(wide, bits);
      return wide == Scalar::i64 && signed_value(wide, bits) < 0 ? "(uint64_t)" + number : number;
    };
    const Scalar wide = wide_scalar(scalar);
    const auto generator = [&](const char* for_floats, const char* for_integers) {
      if (is_float(scalar)) need({"float_bits"});
      need({is_float(scalar) ? for_floats : for_integers});
      return fmt::format("{}({}, {}", is_float(scalar) ? for_floats : for_integers, type, count);
    };
    return std::visit(Overloaded{[&](const ListedValues& listed) {
                                   return count > kMostLanesInC ? file(wish, ".bin", listed.lanes)
                                                                : array(wish, c_array({scalar, listed.lanes.view()}));
                                 },
                                 [&](const FillValue&) {
                                   need({"repeated"});
                                   return fmt::format("repeated({}, {}, {})", type, count,
                                                      c_literal(scalar, generate(values, scalar, 1).view()));
                                 },
                                 [&](const RangeValues& range) {
                                   return fmt::format("{}, {}, {})", generator("float_range", "int_range"),
                                                      bound(range.start, wide),
                                                      bound(range.step, is_float(scalar) ? wide : Scalar::i64));
                                 },
                                 [&](const RandomValues& random) {
                                   need({"random"});
                                   return fmt::format("{}, {}, {}, {})", generator("float_random", "int_random"),
                                                      c_number(Scalar::u64, random.seed), bound(random.least, wide),
                                                      bound(random.most, wide));
                                 }},
                      values);
  }

  std::string program_creation() {
    const Program& program = variant_->program;
    const Blob code = program_code(subject_, program);
    const std::string wish = "source_" + c_name_part(program.file);
    if (program.language == Language::binary) {
      need({"binary"});
      return fmt::format("create_binary_program({}, {});", file(wish, ".bin", code), code.size());
    }
    if (program.is_il()) {
      need({"il"});
      Version version = describe_spirv(code.view()).value_or(SpirvModule{}).version;
      version.resize(2);
      return fmt::format("create_il_program(\"SPIR-V_{}.{}\", {}, {});", version[0], version[1],
                         file(wish, ".spv", code), code.size());
    }
    need({"source"});
    out_.files.merge(build_folder(subject_, program));
    if (code.size() > kLongestSourceInC) {
      return fmt::format("create_program((const char *[]){{{}, NULL}});", file(wish, ".cl", Blob(code.text() + '\0')));
    }
    return "create_program(" +
           define_once(wish, "source" + code.text(),
                       [&](const std::string& name) {
                         Strings lines;
                         for (std::string_view rest = code.view(); !rest.empty();) {
                           const std::string_view piece =
                               rest.substr(0, std::min(rest.find('\n'), kLongestLiteral) + 1);
                           lines.push_back("    " + c_string(piece) + ",");
                           rest.remove_prefix(piece.size());
                         }
                         out_.sources.push_back({{"name", name}, {"lines", join(lines, "\n")}});
                       }) +
           ");";
  }

  void add_requirements(Strings& lines) {
    Strings extensions = variant_->requirements.extensions;
    if (passes_doubles(*variant_) && !has(extensions, "cl_khr_fp64")) extensions.emplace_back("cl_khr_fp64");
    for (const std::string& extension : extensions) {
      need({"require_extension"});
      if (extension.starts_with("__")) need({"features", "named_versions"});
      lines.push_back(fmt::format("require_extension({});", c_string(extension)));
    }
    const Requirements& wanted = variant_->requirements;
    if (Version least = version_in(wanted.opencl_c); !least.empty()) {
      need({"require_language"});
      least.resize(2);
      lines.push_back(fmt::format("require_language(\"OpenCL C {}.{}\");", least[0], least[1]));
    }
    for (const auto& [name, pattern] : {std::pair("platform_text(CL_PLATFORM_NAME)", wanted.platform),
                                        std::pair("device_text(CL_DEVICE_NAME)", wanted.device)}) {
      if (pattern.empty()) continue;
      need({"require_name"});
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
      need({"require_limit"});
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
    if (contains(options, "-cl-std=CL2") || contains(options, "-cl-std=CL3")) need({"language", "named_versions"});
    lines.push_back(program_creation());
    lines.push_back(fmt::format("build({});", c_string(options)));
    for (const std::string& kernel : has_round ? kernel_names(variant_->steps) : Strings{})
      lines.push_back(fmt::format("find_kernel({});", c_string(kernel)));
    return lines;
  }

  std::string memory_creation(const Memory& memory) {
    need({"memory"});
    const std::string declaration = fmt::format("declare(\"{}\", {}, {}, {}, {})", memory.name,
                                                kScalarConstants[static_cast<std::size_t>(memory.type.scalar)],
                                                memory.type.lanes, memory.count, c_flags(memory));
    if (const SubBuffer* part = memory.sub_buffer()) {
      need({"sub_buffer"});
      return fmt::format("sub_buffer({}, mem_{}, {})", declaration, part->parent, part->offset);
    }
    const std::string init =
        memory.init ? data(*memory.init, memory.type.scalar, memory.lane_count(), "initial_" + memory.name) : "NULL";
    const Image* image = memory.image();
    if (image == nullptr) {
      need({"buffer", "create_buffer"});
      return fmt::format("buffer({},{}{})", declaration, memory.init ? "\n    " : " ", init);
    }
    need({"image"});
    if (image->kind == CL_MEM_OBJECT_IMAGE1D_BUFFER) need({"buffer_image", "create_buffer"});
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
                                    : array("struct_bytes", c_array({Scalar::u8, value.bytes})));
            },
            [&](const SamplerArgument& sampler) {
              need({"sampler"});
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
              need({"launch", "require_limit"});
              lines.push_back(fmt::format("kernel = find_kernel({});", c_string(launch.kernel)));
              for (std::size_t index = 0; index < launch.arguments.size(); ++index)
                lines.push_back(argument_code(index, launch.arguments[index]));
              lines.push_back(fmt::format("launch(kernel, {}, /* global */ {}, /* local */ {}, /* offset */ {});",
                                          launch.global.size(), c_sizes(launch.global), c_sizes(launch.local),
                                          c_sizes(launch.offset)));
            },
            [&](const Write& write) {
              need({"write"});
              lines.push_back(fmt::format(
                  "write_lanes(mem_{}, {}, {}, {}, {});", write.memory, int{step.finish}, write.offset,
                  write.lane_count,
                  data(write.data, type_of(write.memory).scalar, write.lane_count, "written_" + write.memory)));
            },
            [&](const Fill& fill) {
              need({"fill"});
              lines.push_back(fmt::format(
                  "CALL(clEnqueueFillBuffer, queue, mem_{0}.handle, {1}, {2}, {3} * {2}, {4} * {2}, 0, NULL, NULL);",
                  fill.memory, c_literal(type_of(fill.memory).scalar, fill.pattern), fill.pattern.size(), fill.offset,
                  fill.count));
            },
            [&](const Copy& copy) {
              need({"copy_call"});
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
      lines.push_back(fmt::format("expect_printf({});", array("printed_lines", texts, true)));
    }
    for (const std::string& name : memory_to_read(*variant_)) {
      const Memory& memory = memory_named(variant_->memory, name);
      need({"read_back"});
      if (is_hidden_from_host(variant_->memory, memory)) need({"staging", "create_buffer", "copy_call"});
      const ExpectedMemory* part = find_by(expected.memory, &ExpectedMemory::name, name);
      if (part == nullptr) {
        lines.push_back(fmt::format("read_back(mem_{});", name));
        continue;
      }
      need({"expect"});
      const Tolerance& allowed = part->tolerance;
      lines.push_back(fmt::format(
          "expect(mem_{}, {}, {}, {}, {});", name, part->offset, part->count,
          data(part->data, memory.type.scalar, part->count, "expected_" + name),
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
      need({"printf"});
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
  CaseInC out_;
  std::map<std::string, std::string> names_;
  std::set<std::string> taken_;
};

}  // namespace

CaseInC translate_to_c(const Case& subject) {
  return Translator(subject).translate();
}

std::string program_hash(const Case& subject, const Program& program) {
  return sha256(subject.files.at(program.file).text() + '\0' + program.options + '\0' + program.optimize).substr(0, 12);
}

}  // namespace clrepro

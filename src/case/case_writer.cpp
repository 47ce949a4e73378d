#include "case/case_writer.hpp"

#include <cmath>

#include "case/case_reader.hpp"
#include "case/literal.hpp"
#include "case/npy.hpp"
#include "case/opencl_names.hpp"
#include "util/error.hpp"
#include "util/overloaded.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kMostLanesInJson = 256;

/// Unlike a report, a case must keep a NaN's bits.
Json exact_json(Scalar scalar, Lane lane) {
  if (std::isnan(real_value(scalar, lane)) && parse_lane("nan", scalar) != lane) {
    return "bits:" + format_lane_bits(scalar, lane);
  }
  return lane_to_json(scalar, lane);
}

Json lanes_json(LaneView lanes, std::size_t count) {
  Json list = Json::array();
  for (std::size_t index = 0; index < count; ++index) list.push_back(exact_json(lanes.scalar(), lanes[index]));
  return list;
}

Json element_json(const ElementType& type, const std::string& bytes) {
  const Json lanes = lanes_json({type.scalar, bytes}, type.lanes);
  return type.lanes == 1 ? lanes[0] : lanes;
}

Json argument_json(const Argument& argument) {
  return std::visit(Overloaded{[](const MemoryArgument& memory) { return Json(memory.name); },
                               [](const NullArgument&) { return Json(); },
                               [](const LocalArgument& local) {
                                 return Json{{"local", local.bytes}};
                               },
                               [](const ValueArgument& value) {
                                 if (!value.type) return Json{{"bytes", to_hex(value.bytes)}};
                                 return Json{{value.type->name(), element_json(*value.type, value.bytes)}};
                               },
                               [](const SamplerArgument& sampler) {
                                 return Json{{"sampler",
                                              {{"normalized", sampler.normalized},
                                               {"addressing", kAddressingModes.name_of(sampler.addressing)},
                                               {"filter", kFilterModes.name_of(sampler.filter)}}}};
                               }},
                    argument);
}

/// Leaves out what is the default, so that the result reads like a written case.
template <typename Value>
void set_unless(Json& object, const char* key, const Value& value, const Value& fallback = {}) {
  // Compared as JSON, because GCC 12 warns falsely about a vector that is compared with an empty one.
  if (Json written = value; written != Json(fallback)) object[key] = std::move(written);
}

class CaseWriter {
 public:
  explicit CaseWriter(FileTree files) : files_(std::move(files)) {}

  FileTree write(const Case& draft) {
    files_.erase("expected.json");
    Json host{{"format", kFormat}, {"title", draft.title}};
    Json reported = Json::object();
    set_unless(reported, "device", draft.reported_on.device);
    set_unless(reported, "driver", draft.reported_on.driver);
    set_unless(reported, "os", draft.reported_on.os);
    set_unless(host, "reported_on", reported, Json::object());
    set_unless(host, "links", draft.links);
    set_unless(host, "tags", draft.tags);
    const Json base = variant_json(draft.variants.at(0));
    for (const auto& [key, value] : base.items()) {
      if (!value.is_null() && !(key == "expected" && value == "expected.json")) host[key] = value;
    }
    for (std::size_t index = 1; index < draft.variants.size(); ++index) {
      Json& changes = host["variants"][draft.variants[index].name] = Json::object();
      add_differences(base, variant_json(draft.variants[index]), "", changes);
    }
    files_["host.json"] = Blob(pretty_json(host));
    return std::move(files_);
  }

 private:
  static void add_differences(const Json& base, const Json& other, const std::string& pointer, Json& changes) {
    if (base.dump() == other.dump()) return;  // as text, for 0.0 and -0.0 compare equal
    bool same_keys = base.is_structured() && base.type() == other.type() && base.size() == other.size();
    for (auto left = base.begin(), right = other.begin(); same_keys && left != base.end(); ++left, ++right) {
      same_keys = base.is_object() ? left.key() == right.key() : !left->is_number() && !right->is_number();
    }
    if (!same_keys) {
      changes[pointer] = other;
      return;
    }
    auto right = other.begin();
    for (const auto& left : base.items())
      add_differences(left.value(), *right++, pointer + pointer_part(left.key()), changes);
  }

  /// Equal content is stored once.
  std::string store(const std::string& stem, const std::string& ending, const Blob& content) {
    for (const std::string& name : stored_) {
      if (name.ends_with(ending) && files_.at(name) == content) return name;
    }
    std::string name = stem + ending;
    for (int number = 2; std::count(stored_.begin(), stored_.end(), name) > 0; ++number) {
      name = fmt::format("{}-{}{}", stem, number, ending);
    }
    files_[name] = content;
    return stored_.emplace_back(name);
  }

  Json data_json(const Data& data, Scalar scalar, const std::string& stem) {
    const Scalar wide = wide_scalar(scalar);
    return std::visit(
        Overloaded{[&](const ListedValues& listed) {
                     const LaneView lanes(scalar, listed.lanes.view());
                     if (lanes.size() <= kMostLanesInJson) return Json{{"values", lanes_json(lanes, lanes.size())}};
                     return Json{{"file", store("data/" + stem, ".npy", write_npy(lanes, {lanes.size()}))}};
                   },
                   [&](const FillValue& fill) {
                     return Json{{"fill", exact_json(scalar, fill.value)}};
                   },
                   [&](const RangeValues& range) {
                     const Json step = lane_to_json(is_float(scalar) ? wide : Scalar::i64, range.step);
                     return Json{{"range", Json::array({lane_to_json(wide, range.start), step})}};
                   },
                   [&](const RandomValues& random) {
                     return Json{{"random",
                                  {{"seed", lane_to_json(Scalar::u64, random.seed)},
                                   {"min", lane_to_json(wide, random.least)},
                                   {"max", lane_to_json(wide, random.most)}}}};
                   }},
        data);
  }

  Json memory_json(const Memory& memory) {
    Json object = Json::object();
    if (const Image* image = memory.image()) {
      object = {{"image", kImageKinds.name_of(image->kind)},
                {"size", image->size},
                {"order", kChannelOrders.name_of(image->order)},
                {"channel", kChannelTypes.name_of(image->channel)}};
    } else {
      if (const SubBuffer* part = memory.sub_buffer()) object = {{"parent", part->parent}, {"offset", part->offset}};
      object["type"] = memory.type.name();
      object["count"] = memory.count;
    }
    set_unless(object, "flags", kMemoryFlags.names_in(memory.flags));
    if (memory.init) object["init"] = data_json(*memory.init, memory.type.scalar, memory.name);
    return object;
  }

  Json step_json(const Step& step, const std::vector<Memory>& memory) {
    Json object;
    std::visit(Overloaded{[&](const Launch& launch) {
                            object = {{"kernel", launch.kernel}, {"global", launch.global}};
                            set_unless(object, "local", launch.local);
                            set_unless(object, "offset", launch.offset);
                            for (const Argument& argument : launch.arguments)
                              object["args"].push_back(argument_json(argument));
                          },
                          [&](const Write& write) {
                            object["write"] = write.memory;
                            set_unless(object, "offset", write.offset);
                            const Scalar scalar = memory_named(memory, write.memory).type.scalar;
                            object["data"] = data_json(write.data, scalar, write.memory + "-written");
                          },
                          [&](const Fill& fill) {
                            object = {{"fill", fill.memory},
                                      {"value", element_json(memory_named(memory, fill.memory).type, fill.pattern)}};
                            set_unless(object, "offset", fill.offset);
                            object["count"] = fill.count;
                          },
                          [&](const Copy& copy) {
                            object = {{"copy", copy.from}, {"to", copy.to}};
                            set_unless(object, "from_offset", copy.from_offset);
                            set_unless(object, "to_offset", copy.to_offset);
                            object["count"] = copy.count;
                          }},
               step.action);
    set_unless(object, "finish", step.finish, true);
    return object;
  }

  Json expectation_json(const Variant& variant) {
    const Expectation& expected = variant.expected;
    Json object = Json::object();
    if (expected.origin != Origin::stated) object["origin"] = kOriginNames[static_cast<std::size_t>(expected.origin)];
    for (const ExpectedMemory& part : expected.memory) {
      const Memory& memory = memory_named(variant.memory, part.name);
      Json& entry = object["memory"][part.name] = data_json(part.data, memory.type.scalar, part.name + "-expected");
      set_unless(entry, "offset", part.offset);
      if (!std::holds_alternative<ListedValues>(part.data)) {
        set_unless(entry, "count", part.count, memory.lane_count() - part.offset);
      }
      if (part.tolerance.ulp) entry["ulp"] = *part.tolerance.ulp;
      if (part.tolerance.absolute) entry["abs"] = *part.tolerance.absolute;
      if (part.tolerance.relative) entry["rel"] = *part.tolerance.relative;
      set_unless(entry, "finite_only", part.tolerance.finite_only);
    }
    if (expected.printed_lines) object["printf"] = *expected.printed_lines;
    if (expected.build_error) object["build"] = "error";
    if (expected.error) object["error"] = kErrorCodes.full_name_of(*expected.error);
    return object;
  }

  /// Every key is there, null when unused, so that two variants compare key by key.
  Json variant_json(const Variant& variant) {
    Json object;
    for (const char* key : {"requires", "program", "memory", "steps", "expected", "timeout_s", "repeat"}) {
      object[key] = nullptr;
    }
    set_unless(object["requires"], "extensions", variant.requirements.extensions);
    set_unless(object["requires"], "images", variant.requirements.images);
    set_unless(object["requires"], "opencl_c", variant.requirements.opencl_c);
    set_unless(object["requires"], "platform", variant.requirements.platform);
    set_unless(object["requires"], "device", variant.requirements.device);
    const char* not_il = variant.program.language == Language::binary ? "binary" : "source";
    object["program"][variant.program.is_il() ? "il" : not_il] = variant.program.file;
    object["program"]["options"] = variant.program.options;
    set_unless(object["program"], "optimize", variant.program.optimize);
    for (const Memory& memory : variant.memory) object["memory"][memory.name] = memory_json(memory);
    for (const Step& step : variant.steps) object["steps"].push_back(step_json(step, variant.memory));
    if (const Json expected = expectation_json(variant); !expected.empty()) {
      const std::string stem = variant.name == "base" ? "expected" : "expected-" + variant.name;
      object["expected"] = store(stem, ".json", Blob(pretty_json(expected)));
    }
    set_unless(object, "timeout_s", variant.timeout_seconds, kDefaultTimeoutSeconds);
    set_unless(object, "repeat", variant.repeat, std::size_t{1});
    return object;
  }

  FileTree files_;
  Strings stored_;
};

}  // namespace

Case regenerate_case(const Case& draft) {
  return read_case(CaseSource(CaseWriter(draft.files).write(draft), draft.name), draft.name);
}

void write_case_directory(const Case& subject, const fs::path& directory) {
  if (is_file(directory) || !list_folder(directory).empty()) {
    fail("cannot write the case to {}: it exists already; name a new folder", directory.string());
  }
  write_folder(directory, subject.files);
}

}  // namespace clrepro

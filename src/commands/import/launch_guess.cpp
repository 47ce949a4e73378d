#include "commands/import/launch_guess.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "model/opencl_names.hpp"
#include "util/lookup.hpp"
#include "util/pattern.hpp"

namespace clrepro {
namespace {

/// Elements for a buffer whose indices are not known: enough for the square of any size that is guessed.
constexpr std::size_t kRoomyCount = 16384;
/// Half of what every device has, since the kernel may declare some itself.
constexpr std::size_t kRoomyLocalBytes = 16384;
constexpr std::size_t kLeastConstantBytes = 65536;
constexpr std::size_t kWidestGroup = 8192;

std::size_t product_of(const Sizes& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies());
}

/// What a kernel's body shows of its needs.
class KernelUse {
 public:
  explicit KernelUse(CTokenSpan body) : body_(body) {
    for (std::size_t at = 0; at < body.size(); ++at) places_[body[at].text].push_back(at);
  }

  bool mentions(const std::string& word) const { return places_.contains(word); }

  std::size_t dimensions() const {
    std::size_t most = 1;
    for (const char* call : {"get_global_id", "get_local_id", "get_group_id"}) {
      for (const std::size_t at : places_of(call)) {
        most = std::max<std::size_t>(most, word(at + 2) == "2" ? 3 : word(at + 2) == "1" ? 2 : 1);
      }
    }
    return most;
  }

  /// Whether the pointer is used only as `name[i]`, where i is `call(0)`.
  bool is_indexed_by(const std::string& name, const std::string& call) const {
    const Sizes& uses = places_of(name);
    return !body_.empty() && std::all_of(uses.begin(), uses.end(), [&](std::size_t at) {
      if (word(at + 1) != "[" || word(at - 1) == "&") return false;
      return word(at + 3) == "]" ? always_holds(word(at + 2), call) : is_call(at + 2, call) && word(at + 6) == "]";
    });
  }

  bool is_only_written(const std::string& name) const {
    const Sizes& uses = places_of(name);
    return !uses.empty() && std::all_of(uses.begin(), uses.end(), [&](std::size_t at) {
      return word(at + 1) == "[" ? word(after_brackets(body_, at + 1)) == "="
                                 : word(at - 1) == "*" && word(at + 1) == "=";
    });
  }

  const char* channel_of(const std::string& image) const {
    for (const std::size_t at : places_of(image)) {
      if (word(at - 2).ends_with("_imageui")) return "UNSIGNED_INT32";
      if (word(at - 2).ends_with("_imagei")) return "SIGNED_INT32";
    }
    return "FLOAT";
  }

 private:
  std::string word(std::size_t at) const { return at < body_.size() ? body_[at].text : ""; }
  bool is_call(std::size_t at, const std::string& call) const { return word(at) == call && word(at + 2) == "0"; }

  const Sizes& places_of(const std::string& name) const {
    static const Sizes kNowhere;
    return places_.contains(name) ? places_.at(name) : kNowhere;
  }

  bool always_holds(const std::string& variable, const std::string& call) const {
    bool is_set = false;
    for (const std::size_t at : places_of(variable)) {
      const std::string next = word(at + 1);
      const bool is_comparison = has(Strings{"==", "!=", "<=", ">="}, next);
      if (next == "=" && is_call(at + 2, call) && contains(";,", word(at + 6))) {
        is_set = true;
      } else if ((next.ends_with('=') && !is_comparison) || next == "++" || next == "--" || word(at - 1) == "++") {
        return false;
      }
    }
    return is_set;
  }

  CTokenSpan body_;
  std::map<std::string, Sizes> places_;
};

class LaunchGuesser {
 public:
  LaunchGuesser(const KernelSignature& kernel, HostGuess& host) : kernel_(kernel), use_(kernel.body), host_(host) {}

  GuessedLaunch guess(const Sizes& global, const Sizes& local) {
    launch_ = {kernel_.name, global, local};
    choose_sizes();
    Strings values;
    for (const KernelParameter& parameter : kernel_.parameters) {
      const Json& value =
          launch_.arguments.emplace_back(CommentedValue{"", argument_for(parameter), parameter.declaration}).value;
      if (parameter.type && parameter.type->scalar == Scalar::f64 && host_.extensions.empty()) {
        host_.extensions = {"cl_khr_fp64"};
      }
      if (!value.is_object() || !value.front().is_number()) continue;
      values.push_back(fmt::format("{} = {}{}", parameter.name, compact_json(value.front()),
                                   value.contains("local") ? " bytes" : ""));
    }
    if (!values.empty()) host_.guesses.push_back(fmt::format("arguments of {}: {}", kernel_.name, join(values, ", ")));
    return launch_;
  }

 private:
  void choose_sizes() {
    Sizes& global = launch_.global;
    Sizes& local = launch_.local;
    const Sizes& required = kernel_.required_local;
    if (local.empty() && !required.empty() && *std::max_element(required.begin(), required.end()) <= kWidestGroup) {
      local = required;
      while (local.size() > (global.empty() ? use_.dimensions() : global.size()) && local.back() == 1) local.pop_back();
    }
    if (!global.empty()) {
      global.resize(std::max(global.size(), local.size()), 1);
      if (!local.empty()) local.resize(global.size(), 1);
      return;
    }
    if (local.empty()) {
      const std::size_t dimensions = use_.dimensions();
      global.assign(dimensions, dimensions == 1 ? 64 : dimensions == 2 ? 16 : 8);
      const bool has_groups = use_.mentions("get_local_id") || use_.mentions("get_group_id") ||
                              find_by(kernel_.parameters, &KernelParameter::kind, ParameterKind::local) != nullptr;
      if (has_groups) local.assign(dimensions, dimensions == 1 ? 16 : dimensions == 2 ? 8 : 4);
    } else {
      global = local;
      global[0] *= 2;
    }
    host_.guesses.push_back(fmt::format("work size of {}: global {}{}", kernel_.name, fmt::join(global, "x"),
                                        local.empty() ? "" : fmt::format(", local {}", fmt::join(local, "x"))));
  }

  Json argument_for(const KernelParameter& parameter) {
    switch (parameter.kind) {
      case ParameterKind::buffer: return add_memory(parameter, buffer_for(parameter));
      case ParameterKind::image: return add_memory(parameter, image_for(parameter));
      case ParameterKind::local: return {{"local", local_bytes(parameter)}};
      case ParameterKind::sampler:
        return {{"sampler", {{"normalized", false}, {"addressing", "CLAMP_TO_EDGE"}, {"filter", "NEAREST"}}}};
      default: break;
    }
    if (parameter.type) return {{parameter.type->name(), value_for(parameter)}};
    if (parameter.size > 0 && parameter.size <= kLeastConstantBytes)
      return {{"bytes", std::string(2 * parameter.size, '0')}};
    host_.missing.push_back(fmt::format("the type of \"{}\" in {} is not known; an int stands in for it in \"args\"",
                                        parameter.declaration, kernel_.name));
    return {{"int", 1}};
  }

  /// A name that sounds like a size gets the launch's, and one that sounds like a place gets 0. All else gets a number
  /// that is safe to divide by and to step with.
  std::size_t value_for(const KernelParameter& parameter) const {
    if (is_float(parameter.type->scalar)) return 2;
    const auto sounds_like = [&](const char* pattern) { return *matches_pattern(to_lower(parameter.name), pattern); };
    if (sounds_like("off|start|begin|first|base|shift|index|idx")) return 0;
    const bool is_height = sounds_like("height|rows|^_?(h|ht|ny)$");
    if (!is_height &&
        !sounds_like("count|size|len|num|width|cols|stride|pitch|dim|elem|^_?(n_.*|[nmkw]|wd|n[xz]|ld.)$"))
      return 1;
    const std::size_t extent = launch_.global[is_height && launch_.global.size() > 1 ? 1 : 0];
    return std::min<std::size_t>(extent, lane_mask(parameter.type->scalar) / 2);
  }

  std::size_t local_bytes(const KernelParameter& parameter) const {
    const std::size_t each_item = product_of(launch_.local) * parameter.size;
    if (each_item > 0 && use_.is_indexed_by(parameter.name, "get_local_id")) return each_item;
    const auto sharing = std::count_if(kernel_.parameters.begin(), kernel_.parameters.end(),
                                       [](const KernelParameter& other) { return other.kind == ParameterKind::local; });
    return std::max(each_item,
                    std::max<std::size_t>(kRoomyLocalBytes / static_cast<std::size_t>(sharing) / 128, 1) * 128);
  }

  /// Integers stay small, for they may be indices, and above 0, for they may be divisors.
  Json random_data(bool is_real) const {
    return {{"random", {{"seed", host_.memory.size() + 1}, {"min", is_real ? 0 : 1}, {"max", is_real ? 1 : 7}}}};
  }

  CommentedValue buffer_for(const KernelParameter& parameter) const {
    const std::size_t items = product_of(launch_.global);
    const bool is_one_each = parameter.size > 0 && use_.is_indexed_by(parameter.name, "get_global_id");
    const std::size_t size = parameter.size > 0 ? parameter.size : 16;
    std::size_t count = is_one_each ? items : std::max(std::min(kRoomyCount, (64 << 20) / size), 4 * items);
    if (!is_one_each && contains(parameter.declaration, "constant ")) {
      count = std::min(count, std::max<std::size_t>(kLeastConstantBytes / size, 1));
    }
    CommentedValue buffer{"",
                          {{"type", parameter.type ? parameter.type->name() : "uchar"},
                           {"count", parameter.type ? count : count * size}}};
    buffer.comment = is_one_each ? "one element for each work-item" : "a roomy guess";
    if (!parameter.type) buffer.comment += fmt::format("; as bytes, {} an element", size);
    if (use_.is_only_written(parameter.name)) return buffer;
    if (!parameter.type) {
      buffer.value["init"] = {{"fill", 0}};
    } else if (is_one_each && items * parameter.type->lanes <= 2048) {
      buffer.value["init"] = {{"range", {1, 1}}};
    } else {
      buffer.value["init"] = random_data(is_float(parameter.type->scalar));
    }
    return buffer;
  }

  CommentedValue image_for(const KernelParameter& parameter) {
    host_.has_images = true;
    Sizes size = launch_.global;
    size.resize(image_dimensions(parameter.image_kind), 4);
    const std::string channel = use_.channel_of(parameter.name);
    CommentedValue image{"",
                         {{"image", kImageKinds.name_of(parameter.image_kind)},
                          {"size", size},
                          {"order", "RGBA"},
                          {"channel", channel}}};
    if (parameter.is_read_only || parameter.is_write_only) {
      image.value["flags"] = Strings{parameter.is_read_only ? "READ_ONLY" : "WRITE_ONLY"};
    }
    if (!parameter.is_write_only) image.value["init"] = random_data(channel == "FLOAT");
    return image;
  }

  std::string add_memory(const KernelParameter& parameter, CommentedValue memory) {
    const std::string stem =
        is_identifier(parameter.name) ? parameter.name : fmt::format("arg{}", launch_.arguments.size());
    memory.key = stem;
    for (int number = 2; find_by(host_.memory, &CommentedValue::key, memory.key) != nullptr; ++number) {
      memory.key = fmt::format("{}_{}", stem, number);
    }
    return host_.memory.emplace_back(std::move(memory)).key;
  }

  const KernelSignature& kernel_;
  KernelUse use_;
  HostGuess& host_;
  GuessedLaunch launch_;
};

}  // namespace

void guess_launch(const KernelSignature& kernel, const Sizes& global, const Sizes& local, HostGuess& host) {
  host.launches.push_back(LaunchGuesser(kernel, host).guess(global, local));
}

}  // namespace clrepro

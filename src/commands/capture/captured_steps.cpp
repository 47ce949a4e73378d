#include "commands/capture/captured_steps.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include "util/lookup.hpp"
#include "util/overloaded.hpp"

namespace clrepro {
namespace {

constexpr std::uint64_t kAccessFlags = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr std::uint64_t kHostAccessFlags = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY;
constexpr std::uint64_t kPlacementFlags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR;
/// A sub-buffer that starts at a multiple of this suits any device.
constexpr std::uint64_t kSafeAlignment = 512;

/// The part of a root that an argument gives to a kernel.
struct View {
  SeenMemory seen;  ///< with the origin and size of this part
  std::string name;
  ElementType type;
  bool is_compared = false;
  Blob last_output;  ///< only if the last launch had it
};

/// Memory of its own: a buffer with its sub-buffers, an image or an allocation.
struct Root {
  std::uint64_t base = 0;  ///< the case leaves out what lies before it
  std::uint64_t end = 0;
  std::size_t memory = 0;  ///< in the case
  std::vector<View> views;
  Blob content;  ///< as the steps so far leave it
};

void overlay(Root& root, const SeenMemory& seen, const Blob& bytes) {
  const Blob piece = bytes.slice(root.base - std::min(root.base, seen.origin));
  const std::size_t size = root.end - root.base;
  if (piece.size() == size) {
    root.content = piece;
    return;
  }
  std::string content = root.content.text();
  content.resize(size);
  content.replace(seen.origin - std::min(root.base, seen.origin), piece.size(), piece.view());
  root.content = Blob(std::move(content));
}

Data data_as(const Blob& bytes, const ElementType& type) {
  return data_of(strip_padding(bytes, type), type.scalar);
}

class StepWriter {
 public:
  StepWriter(CaseDraft& draft, const Signatures& signatures)
      : draft_(draft), variant_(draft.variant()), signatures_(signatures) {}

  void write(const SavedLaunches& launches) {
    for (const SavedLaunch* launch : launches) gather_views(*launch);
    for (auto& [id, root] : roots_) declare(root);
    // Backwards, so that each byte starts as the first launch to see it found it.
    for (auto launch = launches.rbegin(); launch != launches.rend(); ++launch) apply(**launch, (*launch)->inputs);
    for (auto& [id, root] : roots_) {
      Memory& memory = variant_.memory[root.memory];
      if (!root.content.empty()) memory.init = data_as(root.content, memory.type);
    }
    for (const SavedLaunch* launch : launches) {
      for (std::size_t index = 0; index < launch->inputs.size(); ++index) {
        catch_up(launch->record.memory[index], launch->inputs[index]);
      }
      add_step(launch->record);
      apply(*launch, launch->outputs);
    }
    if (std::all_of(launches.begin(), launches.end(), std::mem_fn(&SavedLaunch::has_outputs))) {
      expect_content(*launches.back());
    }
  }

 private:
  const Parameter* parameter_of(const LaunchRecord& launch, std::size_t index) const {
    const auto found = signatures_.find(draft_.name_in_case(launch.kernel));
    return found != signatures_.end() && index < found->second.size() ? &found->second[index] : nullptr;
  }

  std::string unused_name(const std::string& wanted) {
    std::string name = wanted;
    for (int number = 2; !names_.insert(to_lower(name)).second; ++number) name = fmt::format("{}_{}", wanted, number);
    return name;
  }

  View& view_of(const LaunchRecord& launch, const MemoryUse& use) {
    SeenMemory seen = launch.memory.at(use.memory);
    seen.origin += use.offset;
    seen.size -= use.offset;
    std::vector<View>& views = roots_[seen.root].views;
    for (View& view : views) {
      if (view.seen.id == seen.id && view.seen.origin == seen.origin) return view;
    }
    return views.emplace_back(View{seen});
  }

  void gather_views(const SavedLaunch& saved) {
    const LaunchRecord& launch = saved.record;
    for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
      const auto* use = std::get_if<MemoryUse>(&launch.arguments[index]);
      if (use == nullptr) continue;
      View& view = view_of(launch, *use);
      const Parameter* parameter = parameter_of(launch, index);
      if (view.name.empty()) {
        const bool is_named = parameter != nullptr && is_identifier(parameter->name);
        view.name = unused_name(is_named ? parameter->name : fmt::format("arg{}", index));
        if (parameter != nullptr && parameter->type && view.seen.size % parameter->type->size() == 0) {
          view.type = *parameter->type;
        }
      }
      const bool is_writable =
          (view.seen.flags & CL_MEM_READ_ONLY) == 0 && (parameter == nullptr || !parameter->is_const);
      view.is_compared |=
          is_writable || (saved.has_outputs() && saved.inputs[use->memory] != saved.outputs[use->memory]);
    }
  }

  void declare_image(Root& root) {
    View& view = root.views[0];
    const Image& image = *view.seen.image;
    view.type = pixel_type(image.order, image.channel);
    const auto region = image.region();
    const std::size_t pixels = region[0] * region[1] * region[2];
    if (pixels * view.type.size() != view.seen.size)
      throw NotCapturable("a case cannot hold the format of " + view.name);
    variant_.memory.push_back(
        {view.name, view.type, pixels, view.seen.flags & (kAccessFlags | kHostAccessFlags | kPlacementFlags), image});
    variant_.requirements.images = true;
  }

  void declare(Root& root) {
    root.memory = variant_.memory.size();
    const SeenMemory& first = root.views[0].seen;
    std::uint64_t lowest = first.origin;
    bool is_aligned = true;
    for (const View& view : root.views) {
      root.end = std::max(root.end, view.seen.origin + view.seen.size);
      lowest = std::min(lowest, view.seen.origin);
      is_aligned &= view.seen.origin % kSafeAlignment == 0;
    }
    if (first.image) return declare_image(root);
    if (first.storage != Storage::object) root.base = is_aligned ? 0 : lowest;
    const auto is_whole = [&](const View& view) {
      return view.seen.id == view.seen.root && view.seen.origin == root.base;
    };
    const auto whole = std::find_if(root.views.begin(), root.views.end(), is_whole);
    const std::uint64_t size = root.end - root.base;
    ElementType type = (whole != root.views.end() ? *whole : root.views[0]).type;
    for (const View& view : root.views) {
      const bool fits = size % type.size() == 0 && (view.seen.origin - root.base) % type.size() == 0;
      if (!fits || (!is_whole(view) && type.lanes != type.stored_lanes)) type = {};
    }
    if (whole != root.views.end()) whole->type = type;
    const std::string name = whole != root.views.end() ? whole->name : unused_name(root.views[0].name + "_parent");
    variant_.memory.push_back(
        {name, type, size / type.size(), first.root_flags & (kAccessFlags | kHostAccessFlags | kPlacementFlags)});
    if (first.storage != Storage::object) variant_.memory.back().kind = Allocation{first.storage};
    for (const View& view : root.views) {
      if (is_whole(view)) continue;
      variant_.memory.push_back({view.name, view.type, view.seen.size / view.type.size(),
                                 view.seen.flags & ~first.root_flags & (kAccessFlags | kHostAccessFlags),
                                 SubBuffer{name, (view.seen.origin - root.base) / type.size()}});
    }
  }

  void apply(const SavedLaunch& launch, const std::vector<Blob>& contents) {
    for (std::size_t index = 0; index < contents.size(); ++index) {
      const SeenMemory& seen = launch.record.memory.at(index);
      overlay(roots_.at(seen.root), seen, contents[index]);
    }
  }

  /// Makes the case's memory hold what the application's held before a launch.
  void catch_up(const SeenMemory& seen, const Blob& bytes) {
    Root& root = roots_.at(seen.root);
    const Blob before = root.content;
    overlay(root, seen, bytes);
    if (before == root.content) return;
    if (seen.image) {  // no step writes to an image, so a second one takes over
      Memory next = variant_.memory[root.memory];
      root.views[0].name = next.name = unused_name(next.name);
      next.init = data_as(root.content, next.type);
      root.memory = variant_.memory.size();
      return variant_.memory.push_back(next);
    }
    Memory& memory = variant_.memory[root.memory];
    memory.flags &= ~std::uint64_t{CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY};
    const std::size_t width = memory.type.size();
    const auto is_same = [&](std::size_t at) {
      return before.view().substr(at * width, width) == root.content.view().substr(at * width, width);
    };
    std::size_t start = 0;
    std::size_t end = memory.count;
    while (is_same(start)) ++start;
    while (is_same(end - 1)) --end;
    const Blob lanes = strip_padding(root.content.slice(start * width, (end - start) * width), memory.type);
    variant_.steps.push_back({Write{memory.name, start, (end - start) * memory.type.lanes, ListedValues{lanes}}});
  }

  static Argument value_argument(ValueArgument value, const Parameter* parameter, bool was_refused) {
    if (parameter == nullptr) return value;
    if (parameter->is_memory || parameter->type_name == "sampler_t" || parameter->type_name == "queue_t") {
      if (value.bytes == std::string(sizeof(cl_mem), '\0')) return NullArgument{};
      if (was_refused && value.bytes.size() != sizeof(cl_mem)) return value;
      throw NotCapturable(fmt::format(
          "its argument {} is an object that was released, or is of a kind that a case cannot hold", parameter->name));
    }
    if (parameter->type && parameter->type->size() == value.bytes.size()) value.type = parameter->type;
    return value;
  }

  /// For what the application had yet to set when the driver refused an argument.
  static Argument placeholder(const Parameter* parameter) {
    if (parameter == nullptr || parameter->is_memory) return NullArgument{};
    if (parameter->is_local) return LocalArgument{16};
    if (parameter->type_name == "sampler_t") return SamplerArgument{false, CL_ADDRESS_NONE, CL_FILTER_NEAREST};
    return ValueArgument{parameter->type, std::string(parameter->type.value_or(ElementType{}).size(), '\0')};
  }

  void add_step(const LaunchRecord& seen) {
    Launch launch{draft_.name_in_case(seen.kernel), seen.global, seen.local, seen.offset};
    if (launch.offset == Sizes(launch.offset.size(), 0)) launch.offset.clear();
    const bool was_refused = seen.number == 0;
    for (std::size_t index = 0; index < seen.arguments.size(); ++index) {
      const Parameter* parameter = parameter_of(seen, index);
      launch.arguments.push_back(std::visit(
          Overloaded{[&](const UnsetArgument&) {
                       if (!was_refused)
                         throw NotCapturable(fmt::format("the application never set its argument {}", index));
                       return placeholder(parameter);
                     },
                     [&](const MemoryUse& use) { return Argument(MemoryArgument{view_of(seen, use).name}); },
                     [&](const LocalArgument& local) {
                       const bool is_null =
                           parameter != nullptr && parameter->is_memory && local.bytes == sizeof(cl_mem);
                       return is_null ? Argument(NullArgument{}) : Argument(local);
                     },
                     [&](const ValueArgument& value) { return value_argument(value, parameter, was_refused); },
                     [](const auto& same) { return Argument(same); }},
          seen.arguments[index]));
    }
    variant_.steps.push_back({launch});
  }

  void expect_content(const SavedLaunch& last) {
    // Some drivers give overlapping sub-buffers a copy each, so what was read from each counts, not their sum.
    for (const SeenArgument& argument : last.record.arguments) {
      const auto* use = std::get_if<MemoryUse>(&argument);
      if (use != nullptr) view_of(last.record, *use).last_output = last.outputs[use->memory].slice(use->offset);
    }
    variant_.expected.origin = Origin::observed;
    for (const auto& [id, root] : roots_) {
      for (const View& view : root.views) {
        if (!view.is_compared) continue;
        const Blob bytes = view.last_output.empty() ? root.content.slice(view.seen.origin - root.base, view.seen.size)
                                                    : view.last_output;
        variant_.expected.memory.push_back(
            {view.name, 0, memory_named(variant_.memory, view.name).lane_count(), data_as(bytes, view.type)});
      }
    }
  }

  CaseDraft& draft_;
  Variant& variant_;
  const Signatures& signatures_;
  std::map<std::uint64_t, Root> roots_;
  std::set<std::string> names_;
};

}  // namespace

void add_launches(CaseDraft& draft, const SavedLaunches& launches, const Signatures& signatures) {
  StepWriter(draft, signatures).write(launches);
}

Data data_of(const Blob& lanes, Scalar scalar) {
  const std::string_view bytes = lanes.view();
  const std::size_t width = size_of(scalar);
  if (bytes.size() > width && bytes.starts_with(bytes.substr(width))) return FillValue{LaneView(scalar, bytes)[0]};
  return ListedValues{lanes};
}

}  // namespace clrepro

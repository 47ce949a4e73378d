#include "protocol/messages.hpp"

#include <cstring>
#include <stdexcept>
#include <tuple>
#include <type_traits>

namespace clrepro {
namespace {

// Both ends are one build on one machine, so a message is just its fields' bytes in order.
// A struct's fields are listed once, here. Data is left out: it travels as bulk parts.
// clang-format off
auto fields(ElementType& v) { return std::tie(v.scalar, v.lanes, v.stored_lanes); }
auto fields(SubBuffer& v) { return std::tie(v.parent, v.offset); }
auto fields(Image& v) { return std::tie(v.kind, v.order, v.channel, v.size); }
auto fields(Memory& v) { return std::tie(v.name, v.type, v.count, v.flags, v.kind); }
auto fields(MemoryArgument& v) { return std::tie(v.name); }
auto fields(LocalArgument& v) { return std::tie(v.bytes); }
auto fields(ValueArgument& v) { return std::tie(v.type, v.bytes); }
auto fields(SamplerArgument& v) { return std::tie(v.normalized, v.addressing, v.filter); }
auto fields(Launch& v) { return std::tie(v.kernel, v.global, v.local, v.offset, v.arguments); }
auto fields(Write& v) { return std::tie(v.memory, v.offset); }
auto fields(Fill& v) { return std::tie(v.memory, v.offset, v.count, v.pattern); }
auto fields(Copy& v) { return std::tie(v.from, v.to, v.from_offset, v.to_offset, v.count); }
auto fields(Step& v) { return std::tie(v.action, v.finish); }
auto fields(Property& v) { return std::tie(v.name, v.value); }
auto fields(KernelInfo& v) { return std::tie(v.name, v.properties); }
auto fields(CallSite& v) { return std::tie(v.stage, v.call, v.step); }
auto fields(LoadRequest& v) { return std::tie(v.library, v.report_own_stacks); }
auto fields(OpenRequest& v) { return std::tie(v.platform, v.device, v.directory, v.memory); }
auto fields(BuildRequest& v) { return std::tie(v.is_il, v.options); }
auto fields(KernelsRequest& v) { return std::tie(v.names); }
auto fields(RoundRequest& v) { return std::tie(v.memory, v.steps, v.read_back, v.fill_byte); }
auto fields(ReleaseRequest& v) { return std::tie(v.memory_only, v.keep_program, v.stay_warm); }
auto fields(PlatformListing& v) { return std::tie(v.properties, v.devices, v.listing_error); }
auto fields(Inventory& v) { return std::tie(v.load_error, v.library_path, v.loader_path, v.loader, v.platforms); }
auto fields(Opened& v) { return std::tie(v.unsupported_images); }
auto fields(Built& v) { return std::tie(v.error, v.log); }
auto fields(Kernels& v) { return std::tie(v.kernels); }
auto fields(Refused& v) { return std::tie(v.error); }
auto fields(WorkerFault& v) { return std::tie(v.message); }
// clang-format on

/// Walks a value once, either writing its bytes or filling it from them.
class Wire {
 public:
  Wire() = default;
  explicit Wire(std::string_view input) : input_(input) {}

  std::string output;

  template <typename Value>
  void pass(Value& value) {
    if constexpr (std::is_scalar_v<Value>) {
      pass_bytes(&value, sizeof value);
    } else if constexpr (!std::is_empty_v<Value>) {
      std::apply([this](auto&... field) { (this->pass(field), ...); }, fields(value));
    }
  }
  void pass(Stage& stage) {
    stage = static_cast<Stage>(pass_count(static_cast<std::size_t>(stage), kStageNames.size()));
  }
  void pass(std::string& text) {
    text.resize(pass_count(text.size(), room()));
    pass_bytes(text.data(), text.size());
  }
  template <typename Item>
  void pass(std::vector<Item>& items) {
    items.resize(pass_count(items.size(), room()));
    for (Item& item : items) pass(item);
  }
  template <typename Value>
  void pass(std::optional<Value>& value) {
    if (pass_count(value ? 1 : 0, 2) == 1) pass(value ? *value : value.emplace());
  }
  template <typename... Kinds>
  void pass(std::variant<Kinds...>& value) {
    const std::size_t chosen = pass_count(value.index(), sizeof...(Kinds));
    std::size_t index = 0;
    if (input_) ((index++ == chosen ? void(value.template emplace<Kinds>()) : void()), ...);
    std::visit([this](auto& held) { this->pass(held); }, value);
  }

 private:
  std::size_t room() const { return input_ ? input_->size() : SIZE_MAX; }

  std::size_t pass_count(std::size_t count, std::size_t limit) {
    pass_bytes(&count, sizeof count);
    if (count >= limit) throw std::invalid_argument("a message is garbled");
    return count;
  }

  void pass_bytes(void* bytes, std::size_t size) {
    if (size > room()) throw std::invalid_argument("a message is cut short");
    if (input_) {
      std::memcpy(bytes, input_->data(), size);
      input_->remove_prefix(size);
    } else {
      output.append(static_cast<const char*>(bytes), size);
    }
  }

  std::optional<std::string_view> input_;
};

template <typename Message>
Blob to_wire(Message message) {
  Wire wire;
  wire.pass(message);
  return Blob(std::move(wire.output));
}

template <typename Message>
Message from_wire(const Blob& bytes) {
  Message message;
  Wire(bytes.view()).pass(message);
  return message;
}

}  // namespace

Blob encode(const Request& request) {
  return to_wire(request);
}

Blob encode(const Reply& reply) {
  return to_wire(reply);
}

Request decode_request(const Blob& bytes) {
  return from_wire<Request>(bytes);
}

Reply decode_reply(const Blob& bytes) {
  return from_wire<Reply>(bytes);
}

}  // namespace clrepro

#include <CL/cl.h>

#include <map>

#include "source/kernel_signature.hpp"

namespace clrepro {
namespace {

/// The numbers that the SPIR-V specification gives them.
enum class SpirvOp : std::uint32_t {
  name = 5,
  entry_point = 15,
  execution_mode = 16,
  integer = 21,
  floating = 22,
  vector = 23,
  image = 25,
  sampler = 26,
  pointer = 32,
  function = 54,
  parameter = 55
};
enum class SpirvStorage : std::uint32_t { constant = 0, local = 4, global = 5 };

std::uint32_t spirv_image_kind(Lane dimensions, bool is_array) {
  switch (dimensions) {
    case 0: return is_array ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE1D;
    case 1: return is_array ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE2D;
    case 2: return CL_MEM_OBJECT_IMAGE3D;
    default: return CL_MEM_OBJECT_IMAGE1D_BUFFER;
  }
}

KernelParameter spirv_value(const std::string& type_name) {
  const auto type = element_type_named(type_name);
  if (!type) return {};
  return {"", type_name, ParameterKind::value, type, type->size()};
}

class SpirvSignatures {
 public:
  void read(SpirvOp operation, std::string_view operands) {
    const LaneView words(Scalar::u32, operands);
    const auto word = [&](std::size_t index) { return index < words.size() ? words[index] : 0; };
    const auto text = [&](std::size_t index) {
      const std::string_view rest = operands.substr(std::min(4 * index, operands.size()));
      return std::string(rest.substr(0, rest.find('\0')));
    };
    const auto by_width = [&](const std::map<Lane, std::string>& names) {
      return names.contains(word(1)) ? spirv_value(names.at(word(1))) : KernelParameter{};
    };
    switch (operation) {
      case SpirvOp::name: names_[word(0)] = text(1); break;
      case SpirvOp::entry_point: kernels_[word(1)].name = text(2); break;
      case SpirvOp::execution_mode:
        if (word(1) == kLocalSizeMode && word(2) > 0 && word(3) > 0 && word(4) > 0 && kernels_.contains(word(0))) {
          kernels_[word(0)].required_local = {word(2), word(3), word(4)};
        }
        break;
      case SpirvOp::integer: types_[word(0)] = by_width({{8, "char"}, {16, "short"}, {32, "int"}, {64, "long"}}); break;
      case SpirvOp::floating: types_[word(0)] = by_width({{16, "half"}, {32, "float"}, {64, "double"}}); break;
      case SpirvOp::vector: types_[word(0)] = spirv_value(types_[word(1)].declaration + std::to_string(word(2))); break;
      case SpirvOp::sampler: types_[word(0)] = {"", "sampler_t", ParameterKind::sampler}; break;
      case SpirvOp::image:
        types_[word(0)] = {"",           "image",     ParameterKind::image,
                           {},           0,           spirv_image_kind(word(2), word(4) != 0),
                           word(8) == 0, word(8) == 1};
        break;
      case SpirvOp::pointer: types_[word(0)] = pointer_to(types_[word(2)], static_cast<SpirvStorage>(word(1))); break;
      case SpirvOp::function: function_ = word(1); break;
      case SpirvOp::parameter:
        if (kernels_.contains(function_)) {
          KernelParameter& parameter = kernels_[function_].parameters.emplace_back(types_[word(0)]);
          parameter.name = names_[word(1)];
          parameter.declaration = trim(replace_all(parameter.declaration + " " + parameter.name, "* ", "*"));
          parameter.sure = true;
        }
        break;
    }
  }

  std::vector<KernelSignature> kernels() const {
    std::vector<KernelSignature> all;
    all.reserve(kernels_.size());
    for (const auto& [id, kernel] : kernels_) all.push_back(kernel);
    return all;
  }

 private:
  static constexpr Lane kLocalSizeMode = 17;

  /// A struct that is passed by value is a pointer of another class, and stays unknown.
  static KernelParameter pointer_to(const KernelParameter& target, SpirvStorage storage) {
    const bool is_local = storage == SpirvStorage::local;
    if (!is_local && storage != SpirvStorage::global && storage != SpirvStorage::constant) return {};
    return {"",
            (is_local ? "local " : "global ") + (target.type ? target.type->name() : "void") + " *",
            is_local ? ParameterKind::local : ParameterKind::buffer,
            target.type,
            target.size,
            0,
            storage == SpirvStorage::constant};
  }

  std::map<Lane, std::string> names_;
  std::map<Lane, KernelParameter> types_;
  std::map<Lane, KernelSignature> kernels_;
  Lane function_ = 0;
};

}  // namespace

std::vector<KernelSignature> spirv_signatures(std::string_view module) {
  constexpr std::size_t kHeaderWords = 5;
  const LaneView words(Scalar::u32, module);
  if (words.size() < kHeaderWords || words[0] != 0x07230203) return {};
  SpirvSignatures signatures;
  for (std::size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16U) {
    const std::size_t length = words[at] >> 16U;
    if (length == 0) return {};
    signatures.read(static_cast<SpirvOp>(words[at] & 0xFFFFU), module.substr(4 * at + 4, 4 * length - 4));
  }
  return signatures.kernels();
}

}  // namespace clrepro

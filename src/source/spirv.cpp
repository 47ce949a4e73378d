#include "source/spirv.hpp"

#include <fmt/format.h>
#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "model/element_type.hpp"

namespace clrepro {
namespace {

constexpr std::array<std::uint32_t, 5> kPlainHeader{spv::MagicNumber, 0x00010000, 0, UINT32_MAX, 0};

bool has_spirv_header(std::string_view bytes) {
  const LaneView words(Scalar::u32, bytes);
  return words.size() >= kPlainHeader.size() && words[0] == spv::MagicNumber;
}

struct SpirvReader {
  std::string_view bytes;
  std::size_t next_word = kPlainHeader.size();
  std::vector<SpirvInstruction> instructions;

  void take(std::uint32_t opcode, std::size_t words) {
    instructions.push_back({static_cast<spv::Op>(opcode), bytes.substr(4 * (next_word + 1), 4 * (words - 1))});
    next_word += words;
  }
};

}  // namespace

std::vector<SpirvInstruction> spirv_instructions(std::string_view bytes) {
  if (!has_spirv_header(bytes)) return {};
  std::vector<std::uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), 4 * words.size());
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_6),
                                                                             &spvContextDestroy);
  const auto on_instruction = [](void* state, const spv_parsed_instruction_t* instruction) {
    static_cast<SpirvReader*>(state)->take(instruction->opcode, instruction->num_words);
    return SPV_SUCCESS;
  };
  // The parser stops at whatever it does not know, which a driver may know well. So that instruction is taken as it
  // is, and the rest is parsed as a module of its own.
  SpirvReader reader{bytes};
  while (reader.next_word < words.size()) {
    const std::size_t start = reader.next_word - kPlainHeader.size();
    std::ranges::copy(kPlainHeader, &words[start]);
    spvBinaryParse(context.get(), &reader, &words[start], words.size() - start, nullptr, on_instruction, nullptr);
    if (reader.next_word >= words.size()) break;
    const std::uint32_t first_word = words[reader.next_word];
    if (first_word >> spv::WordCountShift == 0) return {};
    reader.take(first_word & spv::OpCodeMask, first_word >> spv::WordCountShift);
  }
  return std::move(reader.instructions);
}

bool is_known_spirv(std::string_view bytes) {
  std::vector<std::uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), 4 * words.size());
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_6),
                                                                             &spvContextDestroy);
  return spvBinaryParse(context.get(), nullptr, words.data(), words.size(), nullptr, nullptr, nullptr) == SPV_SUCCESS;
}

std::optional<SpirvModule> describe_spirv(std::string_view bytes) {
  if (bytes.size() % 4 != 0 || !has_spirv_header(bytes)) return std::nullopt;
  const Lane version = LaneView(Scalar::u32, bytes)[1];
  SpirvModule module{version_in(fmt::format("{}.{}", version >> 16U & 0xFFU, version >> 8U & 0xFFU))};
  for (const auto& [operation, operands] : spirv_instructions(bytes)) {
    if (operands.empty()) continue;
    const Lane first = LaneView(Scalar::u32, operands)[0];
    if (operation == spv::Op::OpCapability) module.capabilities.push_back(static_cast<spv::Capability>(first));
    if (operation != spv::Op::OpMemoryModel) continue;
    if (static_cast<spv::AddressingModel>(first) == spv::AddressingModel::Physical32) module.address_bits = 32;
    if (static_cast<spv::AddressingModel>(first) == spv::AddressingModel::Physical64) module.address_bits = 64;
    break;
  }
  return module;
}

}  // namespace clrepro

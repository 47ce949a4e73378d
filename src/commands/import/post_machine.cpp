#include "commands/import/post_machine.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "commands/import/post_code.hpp"
#include "commands/import/post_stance.hpp"
#include "util/pattern.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kLongestStatement = 2000;
constexpr auto kAnyLetterCase = Pattern::Letters::any_case;

std::string tidy_name(const std::string& value) {
  return shorten(join(split(value.substr(0, value.find_last_not_of(" .,*`|") + 1)), " "), 100);
}

std::string first_known(const Strings& values) {
  const auto known = std::ranges::find_if(values, [](const std::string& value) { return !value.empty(); });
  return known == values.end() ? "" : *known;
}

/// The first group of the first pattern that is found anywhere.
std::string first_named(const Strings& clauses, std::initializer_list<const Pattern*> patterns) {
  for (const Pattern* pattern : patterns) {
    for (const std::string& clause : clauses) {
      if (pattern->is_in(clause, kLongestStatement))
        return tidy_name(pattern->find(clause, kLongestStatement)->groups[1]);
    }
  }
  return "";
}

const Pattern& clinfo_property() {
  static const Pattern kProperty(
      R"(^\s*(\[\S+\]\s*)?((CL_)?Device[ _](Name|Type|Board Name \(AMD\))|(CL_)?Driver[ _]Version|Board name|Name)(:?\s{2,}|:?\t)\s*(\S.*))",
      kAnyLetterCase);
  return kProperty;
}

bool is_clinfo_line(const std::string& line) {
  static const Pattern kColumns(R"(^\s+\S.*\S(\s{4,}|\t)\S)");
  return clinfo_property().is_in(line) || kColumns.is_in(line);
}

/// A label with its value after a colon, in a table's next cell, or under it as in an issue form.
class Field {
 public:
  explicit Field(const std::string& label)
      : beside_("^[-*|+ ]*(" + label + R"()[* ]*[:|][*` ]*(\w[^|]*))", kAnyLetterCase),
        above_("^(#+ |\\*\\*)?(" + label + R"()[*:? ]*$)", kAnyLetterCase) {}

  std::string value_in(const Strings& lines) const {
    for (std::size_t index = 0; index < lines.size(); ++index) {
      std::string label;
      std::string value;
      if (const auto match = beside_.is_in(lines[index]) ? beside_.find(lines[index]) : std::nullopt) {
        std::tie(label, value) = std::pair(match->groups[1], match->groups.back());
      } else if (const auto heading = above_.find(lines[index])) {
        std::tie(label, value) = std::pair(heading->groups[2], line_under(lines, index));
      }
      if (!is_answer(value) || is_clinfo_line(lines[index])) continue;
      // "ROCm Version: 6.1" names the driver in its label.
      const std::string maker = label.substr(0, label.find(' '));
      const bool lacks_maker = to_lower(label).ends_with(" version") && !contains(to_lower(label), "driver") &&
                               maker.size() > 2 && !contains(to_lower(value), to_lower(maker));
      return tidy_name(lacks_maker ? maker + " " + value : value);
    }
    return "";
  }

 private:
  static std::string line_under(const Strings& lines, std::size_t index) {
    for (std::size_t next = index + 1; next < std::min(index + 5, lines.size()); ++next) {
      if (!trim(lines[next]).empty() && !is_fence(lines[next])) return std::string(trim(lines[next]));
    }
    return "";
  }

  /// "GPU: 0.54, -0.41" gives a result, and a form's field may be left empty.
  static bool is_answer(const std::string& value) {
    static const Pattern kNone(
        R"(^(#|[_*]*no response|n/?a\b|none\b|unknown\b|other\b|[-+]?[0-9.]+(e[-+]?[0-9]+)?f?([, ]+[-+]?[0-9.]+(e[-+]?[0-9]+)?f?)+[,. ]*$|)"
        R"([-+]?(0\.[0-9]{4,}|[0-9]{1,2}|[0-9.]+ ?(m?s|us|sec\w*))$|(nan|inf|0x[0-9a-f]{8})\b|\w+\[))",
        kAnyLetterCase);
    return !value.empty() && !kNone.is_in(value) && stance_of(value) == Stance::none && !value.ends_with(';');
  }

  Pattern beside_;
  Pattern above_;
};

struct ListedDevice {
  std::string name;
  std::string driver;
  std::string board;
  bool is_processor = false;
};

/// Of clinfo as distributions ship it, AMD's own, and `clinfo --raw`.
std::vector<ListedDevice> listed_devices(const Strings& lines) {
  static const Pattern kProcessorName(R"(^(pthread|cpu|basic)-|llvmpipe|\bCPU\b|FPGA Emulation)");
  std::vector<ListedDevice> devices;
  ListedDevice next;  // AMD's clinfo gives the type and the board before the name
  bool is_in_device = false;
  for (const std::string& line : lines) {
    const auto match = clinfo_property().is_in(line) ? clinfo_property().find(line) : std::nullopt;
    if (!match) continue;
    const std::string key = to_lower(replace_all(match->groups[2], "_", " "));
    const std::string value = tidy_name(match->groups.back());
    if (key.ends_with("device name") || (key == "name" && std::exchange(is_in_device, false))) {
      devices.push_back({value, "", next.board, next.is_processor || kProcessorName.is_in(value)});
      next = {};
    } else if (key == "board name") {
      next.board = value;
    } else if (key == "device type" && value.starts_with("CL_")) {
      next.is_processor = contains(value, "CPU");
      is_in_device = true;
    } else if (!devices.empty() && key.ends_with("driver version") && devices.back().driver.empty()) {
      devices.back().driver = value;
    } else if (!devices.empty() && key.starts_with("device board name")) {
      devices.back().board = value;
    }
  }
  return devices;
}

/// One that the prose names, or else the first GPU.
ListedDevice likeliest_device(const std::vector<ListedDevice>& devices, const Strings& clauses,
                              const std::string& product) {
  constexpr std::size_t kMostDevices = 32;
  if (devices.empty()) return {};
  const Strings words = split(product, " -");
  for (const ListedDevice& device : std::span(devices).first(std::min(devices.size(), kMostDevices))) {
    const auto names_it = [&](const std::string& clause) { return contains(clause, device.name); };
    if (std::ranges::any_of(clauses, names_it) ||
        (!words.empty() && contains(device.name + device.board, words.back())))
      return device;
  }
  const auto card = std::ranges::find(devices, false, &ListedDevice::is_processor);
  return card == devices.end() ? devices[0] : *card;
}

}  // namespace

ReportedOn find_machine(const Strings& lines) {
  static const Field kDevice(
      "gpu( hardware| model| name|s)?|graphics( card| processor)?|video card|(opencl )?device( name)?|card|hardware");
  static const Field kDriver(
      "((gpu|graphics|opencl|video) )?drivers?( version)?|(rocm|mesa|pocl|neo|compute[- ]runtime|adrenalin) version");
  static const Field kSystem("os( version)?|operating system|linux distribution|distro|distribution");
  static const Pattern kProduct(
      R"(\b((Intel(\(R\))? |NVIDIA |Nvidia |nVidia |AMD |ATI |Qualcomm |QUALCOMM |ARM |Arm )?(U?HD Graphics|UHD|Iris|Arc|Data Center GPU|GeForce|Geforce|Quadro|)"
      R"(Tesla|Titan|TITAN|Jetson|[RG]TX|Radeon|FirePro|Instinct|Adreno|Mali|Immortalis|PowerVR|Vivante|VideoCore|Apple M[0-9]|RX ?[0-9]{3,4}|)"
      R"(R[579] [0-9]{3}X?|Vega|Navi|MI[0-9]{2,3}X?|[AHVL][124]0{1,2}|gfx[0-9]{2,3}[0-9a-f])\b(\((R|TM)\))?([- ]([A-HJ-Z][[:alnum:]]*|[0-9][[:alnum:]]*|\(TM\)|\[0x\w+\]))*))");
  static const Pattern kProcessor(
      R"(\b((Intel(\(R\))? |AMD |Qualcomm )?(Snapdragon|Xeon|Ryzen|EPYC|Core(\(TM\))? i[3579])(\((R|TM)\))?([- ]([A-HJ-Z][[:alnum:]]*|[0-9][[:alnum:]]*))*))");
  static const Pattern kBoard(R"(\bon an? ([A-Z][[:alnum:]-]*( [[:alnum:]-]+)? (board|phone|tablet|card|GPU)))");
  static const Pattern kOwnBoard(R"(\bon my ([A-Z][[:alnum:]-]*( [[:alnum:]-]+)? (board|phone|tablet|card|GPU)))");
  static const Pattern kVersion(R"(\bdrivers?[ version:(]{0,13}([0-9]+\.[0-9][[:alnum:].-]*))", kAnyLetterCase);
  static const Pattern kVersionFirst(R"(\b([0-9]+\.[0-9][[:alnum:].-]*) drivers?\b)", kAnyLetterCase);
  static const Pattern kRelease(
      R"(\b((catalyst|adrenalin|mesa|rocm|pocl|beignet|neo|compute-runtime|fglrx|amdgpu-pro|intel-opencl-icd)[ -](version |v)?[0-9]+\.[0-9][[:alnum:].-]*))",
      kAnyLetterCase);
  static const Pattern kDriverName(R"(\b(beignet|rusticl|clover|clvk|compute-runtime)\b)", kAnyLetterCase);
  static const Pattern kSystemName(
      R"(\b((ubuntu|debian|fedora|centos|opensuse|arch linux|android|macos|mac os x)( [0-9][0-9.]*)?|windows (xp|vista|[0-9][0-9.]*))\b)",
      kAnyLetterCase);

  // What the poster calls fine is another machine than the failing one.
  Strings clauses;
  for (const std::string& line : lines) {
    for (std::string& clause : clauses_of(line)) {
      if (clause.size() > 3 && !is_clinfo_line(line) && stance_of(clause) != Stance::works)
        clauses.push_back(std::move(clause));
    }
  }
  const std::string product = first_named(clauses, {&kProduct});
  const ListedDevice listed = likeliest_device(listed_devices(lines), clauses, product);
  return {first_known({kDevice.value_in(lines), listed.name, product,
                       first_named(clauses, {&kProcessor, &kBoard, &kOwnBoard})}),
          first_known({kDriver.value_in(lines), listed.driver,
                       first_named(clauses, {&kVersion, &kRelease, &kVersionFirst, &kDriverName})}),
          first_known({kSystem.value_in(lines), first_named(clauses, {&kSystemName})})};
}

}  // namespace clrepro

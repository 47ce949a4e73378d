#include "commands/import/post_facts.hpp"

#include "util/lookup.hpp"
#include "util/pattern.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kLongestParagraph = 2000;
constexpr auto kAnyCase = Pattern::Letters::any_case;

/// The first group of the first pattern that is found anywhere.
std::string first_stated(const Strings& lines, std::initializer_list<const Pattern*> patterns) {
  for (const Pattern* pattern : patterns) {
    for (const std::string& line : lines) {
      const auto match =
          pattern->is_in(line, kLongestParagraph) ? pattern->find(line, kLongestParagraph) : std::nullopt;
      if (!match) continue;
      const std::string value = match->groups.back().empty() ? match->groups[1] : match->groups.back();
      return shorten(join(split(value.substr(0, value.find_last_not_of(" .,*`") + 1)), " "), 100);
    }
  }
  return "";
}

std::string stated_device(const Strings& lines) {
  static const Pattern kLabelled(R"(^[-* ]*(device|device name|gpu|gpu model|graphics card)[* ]*:[* ]*(\w.*))",
                                 kAnyCase);
  static const Pattern kModel(
      R"(\b((Intel(\(R\))? |NVIDIA |AMD |ATI |Qualcomm |ARM )?(U?HD Graphics|Iris|Arc|GeForce|Quadro|Tesla|[RG]TX|Radeon|FirePro|Instinct|)"
      R"(Adreno|Mali|PowerVR|Vivante|Snapdragon|Xeon|Ryzen|Apple M[0-9])\b(\((R|TM)\))?([- ]([A-HJ-Z][[:alnum:]]*|[0-9][[:alnum:]]*|\(TM\)|\[0x\w+\]))*)())");
  static const Pattern kBoard(
      R"(\bon (an?|my|the) ([A-Z][[:alnum:]-]*( [[:alnum:]-]+)? (board|phone|tablet|card|GPU))())");
  std::string device = first_stated(lines, {&kLabelled, &kModel});
  for (const std::string& line : lines) {
    const auto board = device.empty() ? kBoard.find(line, kLongestParagraph) : std::nullopt;
    if (board) device = board->groups[2];
  }
  return device;
}

std::string stated_driver(const Strings& lines) {
  static const Pattern kLabelled(R"(^[-* ]*(driver|driver version)[* ]*:[* ]*(\w.*))", kAnyCase);
  static const Pattern kVersion(R"(\bdrivers?( version| is|:| v)* *([0-9]+\.[0-9][[:alnum:].-]*))", kAnyCase);
  static const Pattern kProduct(
      R"(\b((catalyst|adrenalin|mesa|rocm|pocl|beignet|neo|compute-runtime|fglrx|amdgpu-pro) v?[0-9]+\.[0-9][[:alnum:].-]*)())",
      kAnyCase);
  static const Pattern kName(R"(\b(beignet|rusticl|clover|clvk|compute-runtime)\b)", kAnyCase);
  return first_stated(lines, {&kLabelled, &kVersion, &kProduct, &kName});
}

std::string stated_system(const Strings& lines) {
  static const Pattern kLabelled(R"(^[-* ]*(os|operating system)[* ]*:[* ]*(\w.*))", kAnyCase);
  static const Pattern kName(
      R"(\b((ubuntu|debian|fedora|centos|opensuse|arch linux|android|macos|mac os x)( [0-9][0-9.]*)?|windows (xp|vista|[0-9][0-9.]*))\b())",
      kAnyCase);
  return first_stated(lines, {&kLabelled, &kName});
}

Sizes stated_size(const Strings& lines, const std::string& subject) {
  constexpr long double kMostStatedItems = 0x1p26L;
  const Pattern pattern("\\b(" + subject +
                            R"()(\[[0-9]?\])?( *(is|of|to|was|are|=|:))* *(cl::NDRange)?[{(["`]* *)"
                            "(([0-9]+ *(x|\\*|,|by|\u00D7) *)*[0-9]+)\\b()",
                        kAnyCase);
  for (const std::string& line : lines) {
    const auto match = pattern.is_in(line, kLongestParagraph) ? pattern.find(line, kLongestParagraph) : std::nullopt;
    if (!match) continue;
    Sizes sizes;
    long double items = 1;
    for (const std::string& number : split(to_lower(match->groups[match->groups.size() - 4]), " x*,by\u00D7")) {
      items *= sizes.emplace_back(parse_unsigned(number).value_or(0));
    }
    if (sizes.size() <= 3 && items > 0 && items <= kMostStatedItems) return sizes;
  }
  return {};
}

std::string stated_options(const Strings& lines) {
  static const Pattern kOptions(R"((^|[ "`'(])((-cl-[[:alnum:]=.-]*[[:alnum:]] *|-D ?\w+(=\w+(\.\w+)?)? *)+))");
  static const Pattern kAboutBuilding("option|flag|build|built|compil", kAnyCase);
  // What makes the bug go away is no part of the case that shows it.
  static const Pattern kAboutCures("work|goes away|disappear|fix|without|try|tried|help|cmake|gcc|g\\+\\+", kAnyCase);
  for (const std::string& line : lines) {
    const auto match = contains(line, "-") ? kOptions.find(line, kLongestParagraph) : std::nullopt;
    if (!match) continue;
    const std::size_t stop = line.rfind(". ", match->start);
    const std::size_t start = stop == std::string::npos ? 0 : stop;
    const std::string sentence = line.substr(start, line.find(". ", match->end) - start);
    if (kAboutBuilding.is_in(sentence) && !kAboutCures.is_in(sentence)) return std::string(trim(match->groups[2]));
  }
  return "";
}

}  // namespace

PostFacts find_facts(const Strings& lines) {
  constexpr std::size_t kMostLinks = 10;
  static const Pattern kLink(R"(https?://[[:alnum:].-]+/[[:alnum:]_./?=&%#~+-]*[[:alnum:]/])");
  PostFacts facts{{stated_device(lines), stated_driver(lines), stated_system(lines)},
                  stated_size(lines, "global[ _-]?(work[ _-]?)?(sizes?|range|threads)?|gws|ndrange size"),
                  stated_size(lines, "local[ _-]?(work[ _-]?)?(sizes?|range|threads)?|lws|work[ _-]?group[ _-]?size"),
                  stated_options(lines)};
  for (const std::string& line : lines) {
    const auto link = contains(line, "://") ? kLink.find(line, kLongestParagraph) : std::nullopt;
    if (link && facts.links.size() < kMostLinks && !has(facts.links, link->groups[0]))
      facts.links.push_back(link->groups[0]);
  }
  return facts;
}

std::string find_title(const std::string& prose) {
  for (const std::string& line : split_lines(prose)) {
    const std::string_view text =
        trim(std::string_view(line).substr(std::min(line.find_first_not_of("#*> "), line.size())));
    const bool is_greeting = text.ends_with(',') || text.ends_with("wrote:");
    if (!line.starts_with("# ") && (split(text).size() < 3 || is_greeting || text.starts_with("(See "))) continue;
    const std::string_view sentence = text.substr(0, text.find(". "));
    return std::string(sentence.substr(0, sentence.find_last_not_of(".:*") + 1));
  }
  return "";
}

}  // namespace clrepro

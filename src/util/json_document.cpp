#include "util/json_document.hpp"

#include <algorithm>
#include <sstream>
#include <utility>
#include <vector>

#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace clrepro {
namespace {

/// Past this, numbers in a list are data: they are located by their list, to keep large files cheap.
constexpr std::size_t kLocatedListItems = 1024;

std::size_t line_at(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return 1 + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n'));
}

/// A hash (FNV-1a) that stands for a JSON Pointer. Whole pointers would hold a long key once for each value below it.
constexpr std::uint64_t kRootPlace = 0xCBF29CE484222325;

std::uint64_t place_below(std::uint64_t place, std::string_view pointer) {
  for (const char letter : pointer) place = (place ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
  return place;
}

/// The parser takes comments but not trailing commas. Blanking them keeps every offset.
std::string blank_trailing_commas(std::string text) {
  std::size_t comma = std::string::npos;
  char previous = '[';
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '/' && (text[at + 1] == '/' || text[at + 1] == '*')) {
      const std::string_view end = text[at + 1] == '/' ? "\n" : "*/";
      at = std::min(text.find(end, at + 2), text.size()) + end.size() - 1;
    } else if (letter != ' ' && letter != '\t' && letter != '\r' && letter != '\n') {
      if ((letter == ']' || letter == '}') && comma != std::string::npos) text[comma] = ' ';
      comma = letter == ',' && previous != '[' && previous != '{' ? at : std::string::npos;
      previous = letter;
      if (letter != '"') continue;
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1U : 0U;
    }
  }
  return text;
}

/// Builds the tree from the parser's events, noting how far the input had been read at each value.
class LocatingBuilder : public nlohmann::json_sax<Json> {
 public:
  LocatingBuilder(const std::string& name, const std::string& text, std::size_t most_depth,
                  std::map<std::uint64_t, std::size_t>& end_offsets)
      : name_(name),
        text_(text),
        most_depth_(most_depth),
        input_(blank_trailing_commas(text)),
        end_offsets_(end_offsets) {}

  Json parse() {
    Json::sax_parse(input_, this, Json::input_format_t::json, true, true);
    return std::move(root_);
  }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  // Only numbers with a minus sign come here, so 0 was written "-0".
  bool number_integer(std::int64_t value) override { return value == 0 ? add(-0.0) : add(value); }
  bool number_unsigned(std::uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(value); }
  bool binary(Json::binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return add(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return add(Json::array()); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    open_.pop_back();
    return true;
  }
  bool key(std::string& name) override {
    key_place_ = place_below(open_.back().place, pointer_part(name));
    if (end_offsets_.contains(key_place_)) {
      fail("{}:{}: the key \"{}\" is given twice; remove one", name_, line_at(text_, offset()), name);
    }
    key_ = name;
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& error) override {
    const std::string_view message = error.what();
    const auto detail = message.find(" - ");
    const std::size_t at = std::min(position == 0 ? 0 : position - 1, text_.size());
    if (trim(text_).empty()) fail("{}:1: the file is empty; it needs at least {{}}", name_);
    if (contains(message, "UTF-8")) fail("{}:{}: this is not UTF-8; save the file as UTF-8", name_, line_at(text_, at));
    if (at < text_.size() && static_cast<unsigned char>(text_[at]) >= 0x80) {
      fail("{}:{}: a curly quote, a no-break space or the like stands outside a string; type the line again", name_,
           line_at(text_, at));
    }
    // Python's json module writes these.
    if (text_.compare(at, 3, "NaN") == 0 || text_.compare(at, 8, "Infinity") == 0) {
      fail(R"({}:{}: JSON has no NaN or Infinity; write "nan", "inf" or "-inf", in quotes)", name_, line_at(text_, at));
    }
    fail("{}:{}: not valid JSON: {}", name_, line_at(text_, at),
         shorten(message.substr(detail == std::string_view::npos ? message.find("] ") + 2 : detail + 3), 200));
  }

 private:
  struct Container {
    Json* value;
    std::uint64_t place;
  };

  std::size_t offset() { return static_cast<std::size_t>(input_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in)); }

  bool add(Json value) {
    Json* slot = &root_;
    std::uint64_t place = kRootPlace;
    if (!open_.empty()) {
      Json& parent = *open_.back().value;
      if (parent.is_array() && !value.is_structured() && parent.size() >= kLocatedListItems) {
        parent.push_back(std::move(value));
        return true;
      }
      place = parent.is_array() ? place_below(open_.back().place, "/" + std::to_string(parent.size())) : key_place_;
      // The key is known to be new, and looking for it would go through all the others.
      slot = parent.is_array() ? &parent.emplace_back()
                               : &parent.get_ref<Json::object_t&>().emplace_back(key_, nullptr).second;
    }
    end_offsets_[place] = offset();
    *slot = std::move(value);
    if (slot->is_structured()) open_.push_back({slot, place});
    if (open_.size() > most_depth_) {
      fail("{}:{}: nested deeper than {} levels; --max-json-depth raises that limit", name_, line_at(text_, offset()),
           most_depth_);
    }
    return true;
  }

  const std::string& name_;
  const std::string& text_;
  std::size_t most_depth_;
  std::istringstream input_;
  std::map<std::uint64_t, std::size_t>& end_offsets_;
  Json root_;
  std::vector<Container> open_;
  std::string key_;
  std::uint64_t key_place_ = 0;
};

std::size_t opening_quote(std::string_view text, std::size_t end_of_string) {
  std::size_t at = end_of_string - 1;
  do {
    at = text.rfind('"', at - 1);
  } while (at > 0 && text[at - 1] == '\\');
  return at;
}

}  // namespace

JsonDocument::JsonDocument(std::string name, std::string_view bytes, std::size_t most_depth)
    : name_(std::move(name)), text_(with_line_feeds(decode_text(bytes, name_))) {
  root_ = LocatingBuilder(name_, text_, most_depth, end_offsets_).parse();
  for (auto at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) line_ends_.push_back(at);
}

std::size_t JsonDocument::line_of(std::string pointer) const {
  while (!end_offsets_.contains(place_below(kRootPlace, pointer))) pointer.resize(pointer.rfind('/'));
  // A number is known to have ended only after the next character, which may be a line break.
  const std::size_t offset = end_offsets_.at(place_below(kRootPlace, pointer)) - 1;
  return 1 + static_cast<std::size_t>(std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin());
}

std::string JsonDocument::with_strings_replaced(const std::map<std::string, std::string>& by_pointer) const {
  std::map<std::size_t, std::string, std::greater<>> last_first;
  for (const auto& [pointer, value] : by_pointer)
    last_first[end_offsets_.at(place_below(kRootPlace, pointer))] = compact_json(value);
  std::string text = text_;
  for (const auto& [end, literal] : last_first) {
    const std::size_t start = opening_quote(text, end);
    text.replace(start, end - start, literal);
  }
  return text;
}

std::string pointer_part(std::string_view key) {
  std::string part = "/";
  for (const char letter : key) {
    part += letter == '/' ? '~' : letter;
    if (letter == '~' || letter == '/') part += letter == '~' ? '0' : '1';
  }
  return part;
}

}  // namespace clrepro

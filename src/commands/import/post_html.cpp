#include <gumbo.h>

#include <memory_resource>
#include <vector>

#include "commands/import/line_pattern.hpp"
#include "commands/import/post_text.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kLongestTag = 2000;

bool starts_html_tag(std::string_view rest, const std::string& lower_page) {
  static const LinePattern kTag(
      R"(^</?([a-z][a-z0-9:-]*)((\s+[a-z_:@][a-z0-9_:.@-]*(\s*=\s*("[^"]*"|'[^']*'|[^[:space:]"'<>;]+))?)*)\s*/?>)",
      LinePattern::Letters::any_case);
  static const LinePattern kLongTag(R"(^<[a-z][a-z0-9:-]*(\s+[a-z-]+)*\s+[a-z:-]+=["'])",
                                    LinePattern::Letters::any_case);
  if (rest.starts_with("<!") || rest.starts_with("<?") || kLongTag.is_in(rest)) return true;
  const auto tag = kTag.find(rest, kLongestTag);
  if (!tag) return false;
  const std::string name = to_lower(tag->groups[1]);
  return rest[1] == '/' || gumbo_tag_enum(name.c_str()) != GUMBO_TAG_UNKNOWN || contains(tag->groups[0], "=") ||
         tag->groups[0].ends_with("/>") || contains(lower_page, "</" + name + ">");
}

std::string attribute_of(const GumboElement& element, const char* name) {
  const GumboAttribute* found = gumbo_get_attribute(&element.attributes, name);
  return found == nullptr ? "" : to_lower(found->value);
}

/// Writes the text that a browser would show.
class PageText {
 public:
  PostText post;

  /// With a stack of its own, since a page may nest to any depth.
  void walk(const GumboNode* root) {
    std::vector<Visit> stack{{root}};
    while (!stack.empty()) {
      Visit visit = stack.back();
      stack.pop_back();
      if (visit.node->type == GUMBO_NODE_TEXT || visit.node->type == GUMBO_NODE_WHITESPACE)
        write(visit.node->v.text.text, visit);
      if (visit.node->type != GUMBO_NODE_ELEMENT) continue;
      const GumboElement& element = visit.node->v.element;
      if (is_hidden(element)) continue;
      mark_edge(element, visit);
      if (visit.is_leaving) continue;
      stack.push_back({visit.node, visit.keeps_spaces, visit.in_code, true});
      visit.in_code |= element.tag == GUMBO_TAG_PRE || element.tag == GUMBO_TAG_TEXTAREA;
      visit.keeps_spaces |= visit.in_code || element.tag == GUMBO_TAG_CODE ||
                            contains(join(split(attribute_of(element, "style")), ""), "white-space:pre");
      for (unsigned index = element.children.length; index-- > 0;) {
        stack.push_back(
            {static_cast<const GumboNode*>(element.children.data[index]), visit.keeps_spaces, visit.in_code});
      }
    }
  }

 private:
  struct Visit {
    const GumboNode* node;
    bool keeps_spaces = false;
    bool in_code = false;
    bool is_leaving = false;
  };

  bool is_hidden(const GumboElement& element) {
    if (element.tag == GUMBO_TAG_TITLE && element.children.length > 0 && post.title.empty()) {
      const auto* text = static_cast<const GumboNode*>(element.children.data[0]);
      if (text->type == GUMBO_NODE_TEXT) post.title = text->v.text.text;
    }
    const Strings gutters{"gutter",   "linenos",        "lineno", "line-number", "line-numbers-rows",
                          "blob-num", "hljs-ln-numbers"};
    const Strings classes = split(attribute_of(element, "class"));
    return has(std::array{GUMBO_TAG_TITLE, GUMBO_TAG_SCRIPT, GUMBO_TAG_STYLE, GUMBO_TAG_NAV, GUMBO_TAG_BUTTON,
                          GUMBO_TAG_SELECT},
               element.tag) ||
           std::find_first_of(classes.begin(), classes.end(), gutters.begin(), gutters.end()) != classes.end();
  }

  void mark_edge(const GumboElement& element, const Visit& visit) {
    const GumboTag tag = element.tag;
    const bool is_heading = tag >= GUMBO_TAG_H1 && tag <= GUMBO_TAG_H6;
    const bool is_fenced = !visit.in_code && (tag == GUMBO_TAG_PRE || tag == GUMBO_TAG_TEXTAREA);
    const bool is_paragraph = is_heading || is_fenced || tag == GUMBO_TAG_BLOCKQUOTE || tag == GUMBO_TAG_ARTICLE;
    const bool is_line =
        has(std::array{GUMBO_TAG_P, GUMBO_TAG_DIV, GUMBO_TAG_LI, GUMBO_TAG_TR, GUMBO_TAG_DT, GUMBO_TAG_DD, GUMBO_TAG_HR,
                       GUMBO_TAG_SECTION, GUMBO_TAG_HEADER, GUMBO_TAG_FOOTER},
            tag);
    if ((is_paragraph || is_line) && !at_line_start()) post.text += '\n';
    if (is_fenced) post.text += std::string(kCodeFence) + '\n';
    if (visit.is_leaving && (is_paragraph || tag == GUMBO_TAG_P) && !visit.in_code) post.text += '\n';
    if (visit.is_leaving) return;
    if (tag == GUMBO_TAG_BR) post.text += '\n';
    if (tag == GUMBO_TAG_TD && !at_line_start()) post.text += ' ';
  }

  bool at_line_start() const { return post.text.empty() || post.text.ends_with('\n'); }

  void write(std::string_view text, const Visit& visit) {
    for (const char letter : text) {
      const bool folds = !visit.keeps_spaces && contains(" \t\r\n", {&letter, 1});
      if (!folds || (!at_line_start() && !post.text.ends_with(' '))) post.text += folds ? ' ' : letter;
    }
  }
};

PostText page_text(const std::string& page) {
  // Gumbo frees a tree by recursion, which a deep page would overflow. So all of it is dropped at once.
  std::pmr::monotonic_buffer_resource arena;
  GumboOptions options = kGumboDefaultOptions;
  options.userdata = &arena;
  options.allocator = [](void* pool, std::size_t size) {
    return static_cast<std::pmr::monotonic_buffer_resource*>(pool)->allocate(size + 1);
  };
  options.deallocator = [](void* /*pool*/, void* /*memory*/) {};
  options.max_errors = 0;
  PageText text;
  text.walk(gumbo_parse_with_options(&options, page.data(), page.size())->root);
  return std::move(text.post);
}

/// A parser finds `&para` in `&params;` and leaves the rest, semicolon and all.
bool starts_entity(std::string_view rest) {
  static const LinePattern kEntity("^&#?\\w+;");
  for (const char* common : {"&lt;", "&gt;", "&amp;", "&nbsp;", "&quot;", "&#", "&semi;"}) {
    if (rest.starts_with(common)) return true;
  }
  const auto entity = kEntity.find(rest, 40);
  return entity && !page_text(entity->groups[0]).text.ends_with(';');
}

/// Gumbo aborts on some SVG, MathML and templates inside tables, so it gets plain elements in their place.
std::string without_foreign_content(const std::string& tag) {
  static const LinePattern kForeign("^(</?)(svg|math|template|isindex)([^a-z0-9:-]|$)", LinePattern::Letters::any_case);
  const auto foreign = kForeign.find(tag, 16);
  if (!foreign) return tag;
  const std::string name = to_lower(foreign->groups[2]);
  if (tag.ends_with("/>") || name == "isindex") return "";
  return foreign->groups[1] + (name == "math" ? "span" : "nav") + tag.substr(foreign->groups[1].size() + name.size());
}

/// List archives leave the `<` of `i<n` and the `&` of `&params` bare, and a parser would take the code for markup.
std::string escape_bare_markup(std::string_view html) {
  const std::string lower = to_lower(html);
  std::string escaped;
  for (std::size_t at = 0; at < html.size(); ++at) {
    if (html[at] == '<') {
      // An archive that keeps a mail's layout turns every space into a no-break one, also those inside tags.
      const std::string_view near = html.substr(at, kLongestTag);
      const std::string_view written = near.substr(0, std::min(near.find('>'), near.size() - 1) + 1);
      const std::string tag = replace_all(written, "\u00A0", " ");
      const bool is_tag = starts_html_tag(tag, lower);
      escaped += is_tag ? without_foreign_content(tag) : "&lt;";
      at += is_tag ? written.size() - 1 : 0;
    } else if (html[at] == '&' && !starts_entity(html.substr(at))) {
      escaped += "&amp;";
    } else {
      escaped += html[at];
    }
  }
  return escaped;
}

}  // namespace

bool looks_like_html(std::string_view text) {
  static const LinePattern kStart(R"(^<(!doctype html|\?xml|html|head|body|meta|div|table|article)\b)",
                                  LinePattern::Letters::any_case);
  return kStart.is_in(trim(text));
}

PostText read_html_post(std::string_view html) {
  PostText post = page_text(escape_bare_markup(html));
  note_repair(post.repairs, "HTML's tags and entities");
  return post;
}

}  // namespace clrepro

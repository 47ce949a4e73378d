#include <mimetic/mimetic.h>

#include <filesystem>
#include <sstream>

#include "commands/import/line_pattern.hpp"
#include "commands/import/post_text.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

std::string without_transfer_encoding(const std::string& text, const std::string& encoding) {
  std::string decoded;
  if (encoding == "base64") {
    mimetic::Base64::Decoder decoder;
    mimetic::decode(text.begin(), text.end(), decoder, std::back_inserter(decoded));
    return decoded;
  }
  if (encoding != "quoted-printable") return text;
  // Mimetic's decoder drops a line break that follows a blank, which would join code to the comment above it.
  std::string joined;
  for (const std::string& padded : split_lines(text)) {
    const std::string line = padded.substr(0, padded.find_last_not_of(" \t") + 1);
    joined += line.ends_with('=') ? line.substr(0, line.size() - 1) : line + "\n";
  }
  if (!text.ends_with('\n') && joined.ends_with('\n')) joined.pop_back();
  for (std::size_t at = 0; at < joined.size(); ++at) {
    const auto byte = joined[at] == '=' && at + 2 < joined.size() ? from_hex(joined.substr(at + 1, 2)) : std::nullopt;
    decoded += byte ? (*byte)[0] : joined[at];
    at += byte ? 2U : 0U;
  }
  return decoded;
}

/// RFC 3676: a line that ends in a space goes on in the next, and a space in front was added for safety.
std::string without_flowing(std::string_view text, bool drops_space) {
  std::string joined;
  bool goes_on = false;
  for (const std::string& line : split_lines(text)) {
    const std::size_t quotes = std::min(line.find_first_not_of('>'), line.size());
    const std::size_t stuffing = line.compare(quotes, 1, " ") == 0 ? 1 : 0;
    joined += quotes > 0 && !goes_on ? line : line.substr(quotes + stuffing);
    goes_on = line.ends_with(' ') && line != "-- " && line.size() > quotes + stuffing;
    if (goes_on && drops_space) joined.pop_back();
    if (!goes_on) joined += '\n';
  }
  return joined;
}

class MailReader {
 public:
  explicit MailReader(const std::string& file) : file_(file) {}

  PostText post;

  void read_message(const std::string& message) {
    std::istringstream stream(message);
    const mimetic::MimeEntity entity(stream);
    if (post.title.empty()) post.title = header_text(entity.header().subject());
    read_part(entity);
  }

 private:
  /// With RFC 2047's `=?charset?Q?text?=` decoded.
  std::string header_text(std::string_view rest) const {
    static const LinePattern kEncodedWord(R"(=\?([^?]+)\?([bBqQ])\?([^?]*)\?=)");
    std::string text;
    for (auto word = kEncodedWord.find(rest); word; word = kEncodedWord.find(rest)) {
      if (!trim(rest.substr(0, word->start)).empty()) text += rest.substr(0, word->start);
      const std::string bytes =
          to_lower(word->groups[2]) == "b"
              ? without_transfer_encoding(word->groups[3], "base64")
              : without_transfer_encoding(replace_all(word->groups[3], "_", " "), "quoted-printable");
      text += decode_post(bytes, word->groups[1], file_);
      rest.remove_prefix(word->end);
    }
    return text + decode_post(rest, "", file_);
  }

  void read_part(const mimetic::MimeEntity& entity) {
    const mimetic::ContentType& type = entity.header().contentType();
    const std::string kind = to_lower(std::string(type.type()) + "/" + std::string(type.subtype()));
    const mimetic::MimeEntityList& parts = entity.body().parts();
    for (const mimetic::MimeEntity* part : parts) {
      const std::size_t before = post.text.size();
      read_part(*part);
      // The same again in another form, or a saved page's styles and pictures.
      const bool is_enough = kind == "multipart/alternative" ||
                             (kind == "multipart/related" && entity.hasField("Snapshot-Content-Location"));
      if (is_enough && !trim(post.text.substr(before)).empty()) return;
    }
    if (!parts.empty()) return;
    const std::string bytes = without_transfer_encoding(
        entity.body(), to_lower(trim(std::string(entity.header().contentTransferEncoding().mechanism()))));
    std::string name = entity.header().contentDisposition().param("filename");
    if (name.empty()) name = type.param("name");
    if (!name.empty() || (kind != "text/plain" && kind != "text/html" && kind != "/"))
      return enclose(header_text(name), bytes);
    std::string text = decode_post(bytes, type.param("charset"), file_);
    if (to_lower(type.param("format")) == "flowed")
      text = without_flowing(text, to_lower(type.param("delsp")) == "yes");
    post.text += (kind == "text/html" ? read_html_post(text).text : text) + "\n\n";
  }

  void enclose(const std::string& written_name, const std::string& bytes) {
    const std::filesystem::path path = replace_all(written_name, "\\", "/");
    const std::string ending = path.has_extension() ? "." + slug(path.extension().string(), 10) : "";
    const std::string stem =
        is_identifier(path.stem().string()) ? path.stem().string().substr(0, 60) : slug(path.stem().string(), 60);
    std::string name = stem + ending;
    for (int number = 2; post.enclosed.contains(name); ++number) name = fmt::format("{}-{}{}", stem, number, ending);
    post.enclosed[name] = Blob(bytes);
  }

  const std::string& file_;
};

}  // namespace

std::string decode_post(std::string_view bytes, const std::string& charset, const std::string& file) {
  std::string text = decode_text(bytes, file);
  // Mail programs write Windows-1252, and call it Latin-1.
  const bool is_named = !charset.empty() && to_lower(charset) != "iso-8859-1" && !contains(charset, "/");
  if (is_named && to_lower(charset).starts_with("iso-2022")) return to_utf8(text, charset).value_or(text);
  for (const std::string& encoding : Strings{"UTF-8", is_named ? charset : "UTF-8", "WINDOWS-1252", "ISO-8859-1"}) {
    if (auto decoded = to_utf8(text, encoding)) return std::move(*decoded);
  }
  return text;
}

bool looks_like_mail(std::string_view text) {
  static const LinePattern kHeader(R"(^(From \S+ |[A-Za-z][A-Za-z0-9-]*:|[ 	]+\S))");
  std::size_t known = 0;
  for (const std::string& line : split_lines(text.substr(0, 1 << 16))) {
    if (line.empty()) return known >= 2;
    if (!kHeader.is_in(line)) return false;
    for (const char* name : {"from:", "subject:", "date:", "content-type:"})
      known += to_lower(line).starts_with(name) ? 1U : 0U;
  }
  return false;
}

PostText read_mail_post(std::string_view mail, const std::string& file) {
  constexpr std::size_t kMostMailParts = 200;  // Mimetic recurses into each
  MailReader reader(file);
  while (!mail.empty()) {
    const bool is_mbox = mail.starts_with("From ");
    if (is_mbox) mail.remove_prefix(std::min(mail.find('\n'), mail.size() - 1) + 1);
    std::size_t end = is_mbox ? mail.find("\nFrom ") : std::string_view::npos;
    while (end != std::string_view::npos && !looks_like_mail(mail.substr(end + 1))) end = mail.find("\nFrom ", end + 1);
    const std::string message(mail.substr(0, end));
    if (message.size() - replace_all(to_lower(message), "content-type", "content-typ").size() > kMostMailParts) {
      fail("{}: this mail has more than {} parts; save the text of the post alone", file, kMostMailParts);
    }
    reader.read_message(message);
    mail.remove_prefix(std::min(message.size() + 1, mail.size()));
  }
  note_repair(reader.post.repairs, "the mail's headers and encoding");
  return std::move(reader.post);
}

}  // namespace clrepro

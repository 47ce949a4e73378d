#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <cstdint>
#include <span>

#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace clrepro {
namespace {

/// The form of Unicode that ICU finds. Its guesses at other encodings are passed over: they rest on the letters'
/// frequencies, and take English in UTF-8 for Latin-1.
std::string unicode_form_of(std::string_view bytes) {
  constexpr int kMerelyPossible = 25;  // ICU's confidence for ASCII, and for broken Unicode
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), bytes.data(), static_cast<std::int32_t>(bytes.size()), &status);
  std::int32_t count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (const UCharsetMatch* match : std::span(matches, static_cast<std::size_t>(count))) {
    const char* name = ucsdet_getName(match, &status);
    if (contains(name, "UTF-") && ucsdet_getConfidence(match, &status) > kMerelyPossible) return name;
  }
  return "";
}

}  // namespace

std::string decode_text(std::string_view bytes, std::string_view file_name, const std::string& legacy_encoding) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  // The start shows UTF-16 and UTF-32. Only the whole tells UTF-8 from a legacy encoding.
  std::string encoding = unicode_form_of(bytes.substr(0, legacy_encoding.empty() ? 64 : INT32_MAX));
  if (encoding.empty()) encoding = legacy_encoding;
  std::string text;
  if (encoding.empty() || encoding == "UTF-8") {
    text = bytes;
  } else if (bytes.size() > INT32_MAX / 4) {
    fail("{}: this is too much {} to convert; save it as UTF-8", file_name, encoding);
  } else {
    UErrorCode status = U_ZERO_ERROR;
    text.resize(3 * bytes.size() + 1);
    text.resize(static_cast<std::size_t>(ucnv_convert("UTF-8", encoding.c_str(), text.data(),
                                                      static_cast<std::int32_t>(text.size()), bytes.data(),
                                                      static_cast<std::int32_t>(bytes.size()), &status)));
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

std::string legacy_encoding_for(const std::string& charset) {
  UErrorCode status = U_ZERO_ERROR;
  const char* name = ucnv_getStandardName(charset.c_str(), "IANA", &status);
  // As in a browser: programs write Windows-1252, and call it Latin-1 or something else.
  const bool is_windows =
      name == nullptr || contains(name, "UTF-") || contains(name, "ISO_8859-1:") || contains(name, "ANSI_");
  return is_windows ? "windows-1252" : name;
}

}  // namespace clrepro

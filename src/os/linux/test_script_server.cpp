#include "os/test_script_server.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace clrepro {
namespace {

/// A question is the asker's process number in this many digits, so that one read takes one question.
constexpr std::size_t kQuestionDigits = 10;

}  // namespace

TestScriptServer::TestScriptServer(const std::string& default_file) {
  const fs::path pipe = folder_.path() / "questions";
  if (mkfifo(pipe.c_str(), S_IRUSR | S_IWUSR) != 0) fail_with_errno("make " + pipe.string());
  questions_ = Descriptor(open(pipe.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  if (!questions_.is_open()) fail_with_errno("open " + pipe.string());
  write_file(script(), fmt::format(R"sh(#!/bin/sh
me="${{0%/*}}/$((1000000000 + $$))"
cat "${{1:-{}}}" > "$me.file" && mkfifo "$me" && exec 3<> "$me" || exit 2
printf %s "${{me##*/}}" > "${{0%/*}}/questions" && read -r answer <&3 && [ "$answer" = yes ]
)sh",
                                   default_file));
  fs::permissions(script(), fs::perms::owner_all);
}

std::optional<TestScriptServer::Question> TestScriptServer::next(double seconds) {
  std::array awaited{Awaited{questions_.number()}};
  std::string asker(kQuestionDigits, ' ');
  if (!await_any(awaited, deadline_in(seconds)) || read_some(questions_.number(), asker) != kQuestionDigits)
    return std::nullopt;
  if (!parse_unsigned(asker)) return std::nullopt;  // it becomes a file's name, and the asker may be confined
  return Question{asker, read_text_if_any(folder_.path() / (asker + ".file"))};
}

void TestScriptServer::answer(const Question& question, bool yes) {
  const fs::path pipe = folder_.path() / question.asker;
  const Descriptor asker(open(pipe.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  std::error_code ignored;
  fs::remove(pipe, ignored);
  fs::remove(pipe.string() + ".file", ignored);
  const std::string_view word = yes ? "yes\n" : "no\n";
  if (asker.is_open() && write(asker.number(), word.data(), word.size()) < 0 && errno != EPIPE)
    fail_with_errno("write to " + pipe.string());
}

}  // namespace clrepro

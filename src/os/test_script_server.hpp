#pragma once

#include <optional>
#include <string>

#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace clrepro {

/// Gives a reducer such as C-Vise its interestingness test: a shell script that hands us a file and waits for yes or
/// no.
class TestScriptServer {
 public:
  struct Question {
    std::string asker;
    std::string content;
  };

  /// `script()` hands over the file that is its argument, or else `default_file` in its working folder.
  explicit TestScriptServer(const std::string& default_file);

  /// Exits with 0 for yes.
  fs::path script() const { return folder_.path() / "ask"; }
  /// The script writes here, and makes a named pipe.
  const fs::path& folder() const { return folder_.path(); }
  /// Nothing if none comes in this time. Several threads may wait at once.
  std::optional<Question> next(double seconds);
  /// An asker that has gone is passed over.
  void answer(const Question& question, bool yes);

 private:
  ScratchDirectory folder_;
  Descriptor questions_;
};

}  // namespace clrepro

#include <doctest/doctest.h>

#include "cases.hpp"
#include "format/data_file.hpp"
#include "judge/caveats.hpp"
#include "model/literal.hpp"

namespace clrepro {
namespace {

using namespace std::string_literals;

constexpr std::size_t kRoomy = 100;

/// The values with spaces between them, or else the complaint.
std::string values_in(const std::string& name, const std::string& content, std::size_t room = kRoomy,
                      Scalar scalar = Scalar::f32, const std::string& array = "") {
  Strings values;
  const std::string complaint = complaint_of([&] {
    const DataRequest request{name, scalar, array};
    const Blob bytes = lanes_for(read_data_file(Blob(content), request), request, {0, room});
    const LaneView lanes(scalar, bytes.view());
    for (std::size_t index = 0; index < lanes.size(); ++index) values.push_back(format_lane(scalar, lanes[index]));
  });
  return complaint.empty() ? join(values, " ") : complaint;
}

TEST_CASE("numbers are read as programs print them") {
  CHECK(values_in("a.txt", "0.5 1.#INF00 -1.#INF\r\n-1.#IND00 1.#QNAN0 -nan(ind)") == "0.5 inf -inf nan nan nan");
  CHECK(values_in("a.txt", "1.#INF\n1.5f\n2u\n1.0D+01\n0x1f\n3 # note\n") == "inf 1.5 2 10 31 3");
  CHECK(contains(values_in("a.txt", "1.#J\n2\n"), "print more digits"));
}

TEST_CASE("a comma is read in the one way that fills the memory, and is never guessed at") {
  CHECK(values_in("a.csv", "0,5\r\n1,25\r\n3\r\n-2,75\r\n", 4) == "0.5 1.25 3 -2.75");
  CHECK(values_in("a.csv", "x;y\n0,5;1.234,5\n", 2) == "0.5 1234.5");
  CHECK(values_in("a.csv", "0,5\n1,25\n", 4) == "0 5 1 25");
  CHECK(values_in("a.csv", "\"1,234.5\"\n2\n", 2) == "1234.5 2");
  CHECK(values_in("a.csv", "0,5\n1,25\n", kRoomy, Scalar::i32) == "0 5 1 25");
  CHECK(values_in("a.csv", "0.5,1\n2,3\n") == "0.5 1 2 3");
  for (const char* text : {"0,5\n1,25\n", "0,500000 1,250000\n", "1,234\n2,500\n", "1,2;3,4\n"})
    CHECK(contains(values_in("a.txt", text), "comma inside a number"));
  CHECK(contains(values_in("a.csv", "1,234\n2,500\n", 2), "comma inside a number"));
  CHECK(contains(values_in("a.csv", "1,05\n2,50\n", 4), "comma inside a number"));
}

TEST_CASE("no row is dropped so that the rest shifts") {
  for (const char* first : {"#ERROR!", "#WERT!", "#NV", "Err:502", "$1.00", "(1.5)", "O.5", "missing", "####", ""}) {
    CAPTURE(first);
    CHECK(values_in("a.csv", first + "\n2\n3\n"s).starts_with("a.csv:1: "));
  }
  CHECK(values_in("a.csv", "1\n\n3\n4\n").starts_with("a.csv:2: the row is empty"));
  CHECK(values_in("a.csv", "1.5,2\n,\n3,4\n").starts_with("a.csv:2: the row is empty"));
  CHECK(values_in("a.csv", "1.5,2,3\n4,5\n6,7,8\n").starts_with("a.csv:2: this row is shorter"));
  CHECK(values_in("a.csv", "bad,bad,3\n4.5,5,6\n").starts_with("a.csv:1: this may be a row of data"));
  CHECK(values_in("a.csv", "oops\n2\n3\n", 3).starts_with("a.csv:1: this is no row of numbers"));
  CHECK(values_in("a.csv", "1\u00A0234\n2\u00A0500\n").starts_with("a.csv:1: a space may stand"));
  CHECK(values_in("a.csv", "value\n2\n3\n\n") == "2 3");
  CHECK(values_in("a.csv", "1\n\n3\n4\n", 3) == "1 3 4");
  CHECK(values_in("a.csv", "1\r\r\n3\r\r\n4\r\r\n") == "1 3 4");
  CHECK(values_in("a.csv", "i,x\n0,1.5\n1,2.5\n2,3.5\n", 3) == "1.5 2.5 3.5");
}

TEST_CASE("initialisers and printed lists") {
  CHECK(values_in("a.h", "// in\nstatic const float a[2][2] = {\n{1.5f, -2},\n{010, INFINITY}, };\n") ==
        "1.5 -2 8 inf");
  CHECK(values_in("a.txt", "[[1. 2.]\n [3. 4.]]\n") == "1 2 3 4");
  CHECK(values_in("a.txt", "array([1., 2.], dtype=float32)\n") == "1 2");
  CHECK(values_in("a.h", "int a[] = {1};\nint b[] = {2, 3};", kRoomy, Scalar::i32, "b") == "2 3");
  CHECK(contains(values_in("a.h", "int a[] = {1};\nint b[] = {2, 3};"), "holds a, b; choose one"));
  CHECK(contains(values_in("a.h", "int a[8] = {1, 2};"), "declared with 8"));
  CHECK(contains(values_in("a.h", "int a[] = {1 -2};"), "no comma"));
  CHECK(contains(values_in("a.txt", "[1 2 ... 9]"), "left out"));
  CHECK(contains(values_in("a.txt", "{1, 2,\n3"), "not closed"));
}

TEST_CASE("lines that number their values") {
  CHECK(values_in("a.txt", "Device 0\nout[1] = 2.5\nout[0] = 1.5;\nout[2]: -1, out[3]=4\n") == "1.5 2.5 -1 4");
  CHECK(values_in("a.txt", "m[0][0] = 1\nm[1][0] = 3\nm[0][1] = 2\nm[1][1] = 4\n") == "1 2 3 4");
  CHECK(contains(values_in("a.txt", "out[0] = 1\nout[2] = 3\n"), "a.txt:2: the index before"));
  CHECK(contains(values_in("a.txt", "out[0] = 1\nout[0] = 3\n"), "given twice"));
  CHECK(contains(values_in("a.txt", "out[3] = 1.5\n"), "start at index 3"));
  CHECK(contains(values_in("a.txt", "out[0] = 1,5\n"), "follows the value"));
}

TEST_CASE("raw files and PGM") {
  CHECK(values_in("a.RAW", "\1\0\2\0"s, kRoomy, Scalar::u16) == "1 2");
  CHECK(values_in("a.dat", "\1\0\2\0"s, kRoomy, Scalar::u16) == "1 2");
  CHECK(values_in("a.dat", "1 2\n", kRoomy, Scalar::u16) == "1 2");
  CHECK(contains(values_in("a.bin", "1 2\n"), "looks like text"));
  CHECK(values_in("a.pgm", "P2\n# made by hand\n2 1\n15\n3 14\n", 2) == "3 14");
  CHECK(values_in("a.pgm", "P5 2 1 255\n\n\x80", 2, Scalar::u8) == "10 128");
  CHECK(values_in("a.pgm", "P5 1 1 65535\n\1\2", 1) == "258");
  CHECK(values_in("a.ppm", "P6 1 1 255\n\1\2\3", 4) == "1 2 3 255");
  CHECK(contains(values_in("a.pgm", "P5 2 1 255\n\1\2"), "2x1 pixels of 1 channel"));
  CHECK(contains(values_in("a.pgm", "P5 2 2 255\n\1\2", 4), "damaged"));
}

TEST_CASE("variants share the lanes of one file") {
  const Case subject = case_of(R"({"memory": {"a": {"type": "int", "count": 2, "init": {"file": "a.txt"}}},
                                   "variants": {"other": {"/repeat": 2}}})",
                               {{"a.txt", Blob("1 2")}});
  const auto lanes = [&](std::size_t index) {
    return static_cast<const void*>(std::get<ListedValues>(*subject.variants[index].memory[0].init).lanes.data());
  };
  CHECK(lanes(0) == lanes(1));
}

TEST_CASE("a pass says what it leaves unchecked") {
  const std::string host = R"({"memory": {"a": {"type": "int", "count": 8}}, "steps": [{"fill": "a", "value": 1}]})";
  const auto gap = [&](const char* expected) {
    return unchecked_results(case_of(host, {{"expected.json", Blob(expected)}}).variants[0]);
  };
  CHECK(gap(R"({"memory": {"a": {"values": [1, 1, 1]}}})") == "only 3 of the 8 elements of a were checked");
  CHECK(gap(R"({"memory": {"a": {"fill": 1}}})").empty());
  CHECK(contains(gap("{}"), "nothing was checked"));
}

TEST_CASE("a comment that Shift-JIS ends in a backslash gets a caution") {
  const auto cautions = [](const char* kernel) { return case_of("{}", {{"kernel.cl", Blob(kernel)}}).cautions; };
  REQUIRE(cautions("int a;\r\nint b; // \x95\x5c\r\nint c;\r\n").size() == 1);
  CHECK(cautions("int a;\r\nint b; // \x95\x5c\r\nint c;\r\n")[0].starts_with("kernel.cl:2: "));
  CHECK(cautions("// \x95\x5c\n\nint c; // meant \\\nso\n").empty());
}

TEST_CASE("nobody is blamed for what a guess can cause") {
  const auto verdict = [](const char* guessed, const Finding& finding) {
    Triage triage{Blame::kernel_bug, finding.text, {finding}};
    excuse_guesses(triage, case_of(fmt::format(R"({{"guessed": {{"{}": ["that"]}}}})", guessed)), {});
    return triage.verdict;
  };
  const Finding overrun{.rule = "stray-access", .weight = Weight::witness, .memory = "global a (4 bytes), byte 5"};
  const Finding race{.rule = "data-race", .weight = Weight::witness};
  CHECK(verdict("memory_size", overrun) == Blame::inconclusive);
  CHECK(verdict("data", overrun) == Blame::kernel_bug);
  CHECK(verdict("work_size", race) == Blame::inconclusive);
  CHECK(verdict("memory_size", race) == Blame::kernel_bug);
  CHECK(verdict("data", {.rule = "signed-overflow", .weight = Weight::witness}) == Blame::inconclusive);
}

}  // namespace
}  // namespace clrepro

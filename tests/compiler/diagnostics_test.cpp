// Each file in tests/diagnostics states beside a line what brcc must say of it, as in
// `// error: message`. Anything else that brcc says fails the test.
#include "driver/files.h"
#include "frontend/frontend.h"
#include "frontend/scan/limits.h"
#include "support/text.h"

#include <gmock/gmock.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>

#include <sstream>

namespace brook::frontend {
namespace {

using Lines = std::vector<std::string>;

std::string messagesFor(const std::string& text, const Options& options = {}) {
    std::string messages;
    llvm::raw_string_ostream stream(messages);
    const bool succeeded = compile("test.br", text, options, stream).has_value();
    EXPECT_EQ(succeeded, messages.find("error: ") == std::string::npos) << messages;
    return messages;
}

Lines expectedIn(const std::string& text) {
    Lines expected;
    std::istringstream lines(text);
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        llvm::SmallVector<llvm::StringRef> comments;
        llvm::StringRef(line).split(comments, "// ");
        for (const llvm::StringRef comment : comments)
            if (llvm::Regex("^(error|warning|note): ").match(comment))
                expected.push_back(concat(number, ": ", comment.trim()));
    }
    return expected;
}

Lines reportedIn(const std::string& messages) {
    Lines reported;
    std::istringstream lines(messages);
    llvm::SmallVector<llvm::StringRef> parts;
    for (std::string line; std::getline(lines, line);)
        if (llvm::Regex("^test.br:([0-9]+):[0-9]+: (.*)").match(line, &parts))
            reported.push_back(concat(parts[1], ": ", parts[2]));
    return reported;
}

std::vector<driver::Path> annotatedFiles() {
    return {std::filesystem::directory_iterator(BROOK_DIAGNOSTICS_FOLDER), {}};
}

class AnnotatedFile : public testing::TestWithParam<driver::Path> {};

TEST_P(AnnotatedFile, GetsItsMessages) {
    const std::string text = driver::readFile(GetParam());
    ASSERT_THAT(expectedIn(text), testing::Not(testing::IsEmpty()));
    EXPECT_THAT(reportedIn(messagesFor(text)),
                testing::UnorderedElementsAreArray(expectedIn(text)));
}

INSTANTIATE_TEST_SUITE_P(Diagnostics, AnnotatedFile, testing::ValuesIn(annotatedFiles()),
                         [](const auto& file) { return file.param.stem().string(); });

std::string kernelWith(const std::string& body) {
    return concat("kernel void k(float a<>, out float o<>) {\n", body, "\n}\n");
}

std::string repeated(const std::string& text, size_t count) { return join(Lines(count, text), ""); }

TEST(Diagnostics, PointAtTheColumn) {
    EXPECT_EQ(messagesFor(kernelWith("  o = a.q;")),
              "test.br:2:9: error: no member named 'q' in 'float'\n"
              "    2 |   o = a.q;\n"
              "      |         ^\n");
}

TEST(Diagnostics, FollowLineDirectives) {
    EXPECT_THAT(messagesFor("#line 70 \"C:\\\\old\\\\a.br\"\n" + kernelWith("o = b;")),
                testing::StartsWith("C:\\old\\a.br:71:5: error:"));
}

TEST(Diagnostics, WarningsCanBeErrors) {
    Options options;
    options.warningsAreErrors = true;
    EXPECT_THAT(messagesFor(kernelWith("o = float2(a, a);"), options),
                testing::HasSubstr("error: 'float2' is truncated to 'float'"));
}

TEST(Diagnostics, StopAfterTwenty) {
    const std::string messages = messagesFor(kernelWith(repeated("o = a.q;\n", 50)));
    EXPECT_EQ(reportedIn(messages).size(), 20);
    EXPECT_THAT(messages, testing::HasSubstr("too many errors"));
}

TEST(Limits, AreNamedWhenPassed) {
    std::string doubling = "kernel float f0(float x) { return x * x; }\n";
    for (int level = 1; level <= 40; ++level)
        append(doubling, "kernel float f", level, "(float x) { return f", level - 1, "(f",
               level - 1, "(x)); }\n");
    std::string parameters;
    for (size_t index = 0; index < limits::parameters; ++index)
        append(parameters, "float p", index, ", ");
    const std::pair<std::string, const char*> cases[] = {
        {kernelWith("o = " + repeated("(", 100'000) + 'a' + repeated(")", 100'000) + ';'),
         "brackets may nest at most 200 deep"},
        {kernelWith("o = a" + repeated(" + a", 100'000) + ';'),
         "a statement may have at most 20000 tokens"},
        {kernelWith(repeated("if (a) ", 300) + "o = a;"), "statements may nest at most 200 deep"},
        {kernelWith(repeated("if (a) o = 1; else ", 20'000) + ';'), "at most 10000 else branches"},
        {kernelWith("float big[40000]; o = big[a];"), "more than 131072 bytes of local arrays"},
        {doubling, "more than 1000000 operations"},
        {"kernel void k(" + parameters + "out float o<>) {}", "at most 120 parameters"}};
    for (const auto& [text, message] : cases)
        EXPECT_THAT(reportedIn(messagesFor(text)), testing::Contains(testing::HasSubstr(message)));
}

TEST(Limits, LeaveRoomForLongKernels) {
    EXPECT_EQ(messagesFor(kernelWith("o = a" + repeated(" + a", 9000) + ';')), "");
    EXPECT_EQ(messagesFor(kernelWith(repeated("if (a) o = 1; else ", 5000) + ';')), "");
}

} // namespace
} // namespace brook::frontend

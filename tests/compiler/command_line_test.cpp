#include "driver/command_line.h"

#include <gmock/gmock.h>

namespace brook::driver {
namespace {

using testing::ElementsAre;

CommandLine parse(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "brcc");
    return parseCommandLine(arguments);
}

TEST(CommandLine, TakesValuesWithOrWithoutASpace) {
    const CommandLine line =
        parse({"-oout/a", "a.br", "-I", "one", "-Itwo", "-DN=3", "-D", "FAST", "-Werror"});
    EXPECT_EQ(line.mode, Mode::Translate);
    EXPECT_EQ(line.output, "out/a");
    EXPECT_THAT(line.inputs, ElementsAre("a.br"));
    EXPECT_THAT(line.frontend.includeFolders, ElementsAre("one", "two"));
    EXPECT_THAT(line.frontend.macros, ElementsAre("N=3", "FAST"));
    EXPECT_TRUE(line.frontend.warningsAreErrors);
}

TEST(CommandLine, LeavesTheProgramsArgumentsAlone) {
    const CommandLine line = parse({"--run", "a.br", "b.cpp", "--", "-o", "--help"});
    EXPECT_EQ(line.mode, Mode::Run);
    EXPECT_THAT(line.inputs, ElementsAre("a.br", "b.cpp"));
    EXPECT_THAT(line.programArguments, ElementsAre("-o", "--help"));
}

TEST(CommandLine, IgnoresTheOriginalsOptions) {
    const std::vector<std::string> lines[] = {
        {"brcc", "-k", "-p", "ps20", "-pcpu", "-A", "-N", "-S", "-ty", "-f", "cgc", "a.br"},
        {"brcc", "-a", "x800", "-w", "512", "a.br"},
        {"brcc", "-r", "-pp", "-n", "l", "-f", "-a", "a.br"}};
    for (const auto& line : lines) EXPECT_THAT(parseCommandLine(line).inputs, ElementsAre("a.br"));
    const CommandLine line = parse({"-x", "-i", "folder", "a.br"});
    EXPECT_TRUE(line.frontend.warningsAreErrors);
    EXPECT_THAT(line.frontend.includeFolders, ElementsAre("folder"));
}

TEST(CommandLine, SaysWhatIsWrong) {
    const std::pair<std::vector<std::string>, const char*> cases[] = {
        {{}, "no input file"},
        {{"a.br", "-o"}, "-o needs a value"},
        {{"--frobnicate", "a.br"}, "unknown option '--frobnicate'"},
        {{"-fast", "a.br"}, "unknown option '-fast'"},
        {{"-release", "a.br"}, "unknown option '-release'"},
        {{"-std", "a.br"}, "unknown option '-std'"},
        {{"-isystem", "a.br"}, "unknown option '-isystem'"},
        {{"--emit=spirv", "a.br"},
         "--emit takes one of ir, cuda, ptx, opencl, llvm, cpp, generics, not 'spirv'"},
        {{"--exe", "--run", "a.br"}, "choose one of"},
        {{"a.br", "b.br"}, "only --exe and --run take several files"},
        {{"-D", "3x", "a.br"}, "-D needs the name of a macro, not '3x'"}};
    for (const auto& [arguments, message] : cases)
        EXPECT_THAT(std::bind_front(parse, arguments),
                    testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(message)));
}

} // namespace
} // namespace brook::driver

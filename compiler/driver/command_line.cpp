#include "driver/command_line.h"

#include "support/text.h"

#include <algorithm>
#include <array>
#include <getopt.h>

namespace brook::driver {

const std::string_view usage = R"(Usage:
  brcc [options] [-o prefix] foo.br        write foo.cpp, foo.h and foo_gpu.h
  brcc [options] --exe -o program files    build a program from .br, C++, C and object files
  brcc [options] --run files [-- args]     build a program and run it
  brcc [options] --emit=form foo.br        print the kernels: ir, cuda, ptx, opencl, llvm or cpp

Options:
  -I folder        look there for #include files
  -D name[=value]  define a macro, for kernels and host code
  -L folder        with --exe or --run: look there for libraries
  -l name          with --exe or --run: link that library
  -Werror          treat warnings in kernels as errors
  --fast-math      allow fused and approximate arithmetic, so that devices may differ
  --help           print this text
  --version        print the version

--exe and --run compile host code with $CXX, or else c++, and add $CXXFLAGS.
)";

namespace {

enum LongOption : uint16_t { Input = 1, Exe = 256, Run, Emit, FastMath, Version };

constexpr std::array<option, 7> longOptions{{
    {"exe", no_argument, nullptr, Exe},
    {"run", no_argument, nullptr, Run},
    {"emit", required_argument, nullptr, Emit},
    {"fast-math", no_argument, nullptr, FastMath},
    {"help", no_argument, nullptr, 'h'},
    {"version", no_argument, nullptr, Version},
    {},
}};

template <typename... Pieces> [[noreturn]] void refuse(const Pieces&... pieces) {
    throw std::runtime_error(concat(pieces..., "; see brcc --help"));
}

void setMode(CommandLine& line, Mode mode) {
    if (line.mode >= Mode::Help) return;
    if (mode < Mode::Help && line.mode != Mode::Translate && line.mode != mode)
        refuse("choose one of --exe, --run and --emit");
    line.mode = mode;
}

/// Returns false for an option that it does not know.
bool take(CommandLine& line, int option, const std::string& value) {
    switch (option) {
    case Input: line.inputs.push_back(value); break;
    case 'o': line.output = value; break;
    case 'I': line.frontend.includeFolders.push_back(value); break;
    case 'D': line.frontend.macros.push_back(value); break;
    case 'L':
    case 'l': line.linkOptions.push_back(concat('-', static_cast<char>(option), value)); break;
    case 'W': return line.frontend.warningsAreErrors = value == "error";
    case FastMath: line.fastMath = true; break;
    case Exe: setMode(line, Mode::Build); break;
    case Run: setMode(line, Mode::Run); break;
    case 'h': setMode(line, Mode::Help); break;
    case Version: setMode(line, Mode::Version); break;
    case Emit:
        setMode(line, Mode::Emit);
        line.form = value;
        break;
    default: return false;
    }
    return true;
}

void check(const CommandLine& line) {
    if (line.mode >= Mode::Help) return;
    if (line.inputs.empty()) refuse("no input file");
    constexpr std::array<std::string_view, 6> forms{"ir", "cuda", "ptx", "opencl", "llvm", "cpp"};
    if (line.mode == Mode::Emit && std::ranges::find(forms, line.form) == forms.end())
        refuse("--emit takes one of ", join(forms, ", "), ", not '", line.form, '\'');
    const bool links = line.mode == Mode::Build || line.mode == Mode::Run;
    if (!links && line.inputs.size() > 1) refuse("only --exe and --run take several files");
    if (!links && !line.linkOptions.empty())
        refuse("only --exe and --run take ", line.linkOptions[0]);
    if (line.mode == Mode::Run && !line.output.empty())
        refuse("--run keeps no file, so it takes no -o");
    for (const std::string& macro : line.frontend.macros)
        if (const std::string name = macro.substr(0, macro.find_first_of("=("));
            name.empty() || identifierFor(name) != name || name[0] <= '9')
            refuse("-D needs the name of a macro, not '", macro, '\'');
}

} // namespace

CommandLine parseCommandLine(std::vector<std::string> arguments) {
    std::vector<char*> words;
    for (std::string& argument : arguments) words.push_back(argument.data());
    const int count = static_cast<int>(words.size());
    CommandLine line;
    optind = 0;
    for (int position = 1, option = 0; (option = getopt_long(count, words.data(), "-:o:I:D:L:l:W:h",
                                                             longOptions.data(), nullptr)) != -1;
         position = optind) {
        if (option == ':') refuse(arguments[position], " needs a value");
        if (!take(line, option, optarg ? optarg : ""))
            refuse("unknown option '", arguments[position], '\'');
    }
    std::vector<std::string>& rest = line.mode == Mode::Run ? line.programArguments : line.inputs;
    rest.insert(rest.end(), arguments.begin() + optind, arguments.end());
    check(line);
    return line;
}

} // namespace brook::driver

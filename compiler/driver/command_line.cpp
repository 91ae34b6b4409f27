#include "driver/command_line.h"

#include "passes/pipeline.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>
#include <getopt.h>
#include <map>
#include <span>

namespace brook::driver {

const std::string_view usage = R"(Usage:
  brcc [options] [-o prefix] foo.br        write foo.cpp, foo.h and foo_gpu.h
  brcc [options] [-o prefix] foo.brh       write foo.hpp
  brcc [options] --module foo.br           write foo.brm, which programs load at run time
  brcc [options] --exe -o program files    build a program from .br, C++, C and object files
  brcc [options] --run files [-- args]     build a program and run it
  brcc [options] --emit=form foo.br        print the kernels: ir, cuda, ptx, opencl, llvm or cpp
  brcc [options] --emit=generics foo.br    print the generic kernels' parameters, as JSON
  brcc [options] --explain foo.br          say how each kernel runs, and what holds it back

Options:
  -I folder        look there for #include files
  -D name[=value]  define a macro, for kernels and host code
  -L folder        with --exe or --run: look there for libraries
  -l name          with --exe or --run: link that library
  -g               with --exe or --run: build for a debugger
  -MD              also write foo.d, a makefile rule that names the included files
  -MF file         write that rule there instead
  -Werror          treat warnings in kernels as errors
  --fast-math      allow fused and approximate arithmetic, so that devices may differ
  --instance=kernel<types>
                   with --module: make that instance, and leave the other kernels out
  --print-after=pass
                   print the IR after that pass to stderr; an unknown name lists them all
  --help           print this text
  --version        print the version

--exe and --run compile host code with $CXX, or else c++, and add $CXXFLAGS.
The options of BrookGPU's and Brook+'s brcc are accepted too.
)";

namespace {

enum LongOption : uint16_t {
    Input = 1,
    Exe = 256,
    Run,
    Module,
    Emit,
    Explain,
    FastMath,
    Instance,
    PrintAfter,
    Version
};

constexpr std::array<option, 11> longOptions{{
    {"exe", no_argument, nullptr, Exe},
    {"run", no_argument, nullptr, Run},
    {"module", no_argument, nullptr, Module},
    {"emit", required_argument, nullptr, Emit},
    {"explain", no_argument, nullptr, Explain},
    {"fast-math", no_argument, nullptr, FastMath},
    {"instance", required_argument, nullptr, Instance},
    {"print-after", required_argument, nullptr, PrintAfter},
    {"help", no_argument, nullptr, 'h'},
    {"version", no_argument, nullptr, Version},
    {},
}};

template <typename... Pieces> [[noreturn]] void refuse(const Pieces&... pieces) {
    throw std::runtime_error(concat(pieces..., "; see brcc --help"));
}

bool onlyInforms(Mode mode) { return mode == Mode::Help || mode == Mode::Version; }

void setMode(CommandLine& line, Mode mode) {
    if (onlyInforms(line.mode)) return;
    if (!onlyInforms(mode) && line.mode != Mode::Translate && line.mode != mode)
        refuse("choose one of --module, --exe, --run, --emit and --explain");
    line.mode = mode;
}

/// The text becomes a part of a declaration, so it may hold only names, numbers and brackets.
bool namesInstance(std::string_view text) {
    const auto isPlain = [](unsigned char letter) {
        return std::isalnum(letter) || letter > 127 || llvm::StringRef("_:<>,- ").contains(letter);
    };
    return text.ends_with('>') && text.find('<') != std::string::npos && text[0] != '<' &&
           std::ranges::all_of(text, isPlain);
}

/// Returns false for an option that it does not know.
bool take(CommandLine& line, int option, const std::string& value) {
    switch (option) {
    case Input: line.inputs.push_back(value); break;
    case 'o': line.output = value; break;
    case 'x': line.frontend.warningsAreErrors = true; break;
    case 'i':
    case 'I': line.frontend.includeFolders.push_back(value); break;
    case 'D': line.frontend.macros.push_back(value); break;
    case 'L':
    case 'l': line.linkOptions.push_back(concat('-', static_cast<char>(option), value)); break;
    case 'g': line.isForDebugger = true; break;
    case 'M': return line.writesDependencies = value == "D";
    case 'W': return line.frontend.warningsAreErrors = value == "error";
    case FastMath: line.fastMath = true; break;
    case Instance:
        if (!namesInstance(value))
            refuse("--instance needs a kernel with its arguments, as in 'add<float>', not '", value,
                   '\'');
        line.instance = value;
        break;
    case PrintAfter:
        if (!llvm::is_contained(passes::passNames(), value))
            refuse("--print-after takes one of ", join(passes::passNames(), ", "), ", not '", value,
                   '\'');
        line.printAfter.push_back(value);
        break;
    case Module: setMode(line, Mode::Module); break;
    case Exe: setMode(line, Mode::Build); break;
    case Run: setMode(line, Mode::Run); break;
    case 'h': setMode(line, Mode::Help); break;
    case Version: setMode(line, Mode::Version); break;
    case Explain: setMode(line, Mode::Explain); break;
    case Emit:
        setMode(line, Mode::Emit);
        line.form = value;
        break;
    default: return false;
    }
    return true;
}

/// How many of these words make an option of an original brcc that has no meaning here. The two
/// disagree on which letters take a value, so one is taken if it is a value that either knew.
size_t obsoleteWordsAt(std::span<const std::string> words, bool links) {
    const std::string& word = words[0];
    const auto isNumber = [](std::string_view text) {
        return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
    };
    const auto isValueOf = [&](char letter, const std::string& value) {
        static const std::map<char, std::string_view> values{
            {'a', " default x800 6800 "},
            {'f', " cgc fxc default "},
            {'n', " l "},
            {'p', " p cpu cpumt cal ps20 ps2a ps2b ps30 fp30 fp40 arb ctm glsl gles legacy "}};
        if (letter == 'w' || letter == 'd') return isNumber(value);
        return values.contains(letter) &&
               values.at(letter).find(concat(' ', llvm::StringRef(value).lower(), ' ')) !=
                   std::string::npos;
    };
    if (word.size() < 2 || word[0] != '-' || (links && word[1] == 'l')) return 0;
    if (isValueOf(word[1], word.substr(2))) return 1;
    if (word.size() == 2 && words.size() > 1 && isValueOf(word[1], words[1])) return 2;
    // Each let several letters share a dash. Without the vowels, no word such as -fast passes.
    const auto isOnlyOf = [&](std::string_view letters) {
        return word.find_first_not_of(letters, 1) == std::string::npos;
    };
    return isOnlyOf("dkntvyzANRS") || isOnlyOf("bcfklrsv") || (word.size() == 2 && isOnlyOf("aew"))
               ? 1
               : 0;
}

void check(const CommandLine& line) {
    if (onlyInforms(line.mode)) return;
    if (line.inputs.empty()) refuse("no input file");
    constexpr std::array<std::string_view, 7> forms{"ir",   "cuda", "ptx",     "opencl",
                                                    "llvm", "cpp",  "generics"};
    if (line.mode == Mode::Emit && std::ranges::find(forms, line.form) == forms.end())
        refuse("--emit takes one of ", join(forms, ", "), ", not '", line.form, '\'');
    if (!line.instance.empty() && line.mode != Mode::Module)
        refuse("only --module takes --instance");
    const bool links = line.mode == Mode::Build || line.mode == Mode::Run;
    if (!links && line.inputs.size() > 1) refuse("only --exe and --run take several files");
    if (!links && !line.linkOptions.empty())
        refuse("only --exe and --run take ", line.linkOptions[0]);
    if (line.writesDependencies && line.mode != Mode::Translate && line.mode != Mode::Module)
        refuse("-MD and -MF go with none of --exe, --run, --emit and --explain");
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
    const bool links =
        std::ranges::count(arguments, "--exe") + std::ranges::count(arguments, "--run") > 0;
    const auto nextOption = [&](int wordCount) {
        return getopt_long(wordCount, words.data(), "-:o:I:i:D:L:l:M:W:ghx", longOptions.data(),
                           nullptr);
    };
    optind = 0;
    nextOption(1); // Starts getopt afresh.
    while (optind < count) {
        const int position = optind;
        optind += static_cast<int>(obsoleteWordsAt(std::span(arguments).subspan(position), links));
        if (optind > position) continue;
        if (arguments[position] == "-MF") {
            if (++optind == count) refuse("-MF needs a value");
            line.dependencyFile = arguments[optind++];
            line.writesDependencies = true;
            continue;
        }
        // These of a C compiler would pass for Brook+'s -i with a folder.
        if (llvm::is_contained({"-include", "-isystem", "-iquote", "-idirafter", "-imacros"},
                               llvm::StringRef(arguments[position])))
            refuse("unknown option '", arguments[position], '\'');
        const int option = nextOption(count);
        if (option == -1) break;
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

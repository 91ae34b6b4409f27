#include "driver/build.h"

#include "driver/interrupts.h"
#include "driver/ownership.h"
#include "driver/translate.h"
#include "support/text.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/StringSaver.h>

#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace brook::driver {
namespace {

using Words = std::vector<std::string>;

void add(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

Words wordsOfVariable(const char* name) {
    llvm::BumpPtrAllocator allocator;
    llvm::StringSaver saver(allocator);
    llvm::SmallVector<const char*> words;
    llvm::cl::TokenizeGNUCommandLine(llvm::sys::Process::GetEnv(name).value_or(""), saver, words);
    return {words.begin(), words.end()};
}

/// Keeps the compiler from taking a file's name for an option.
std::string asOperand(const Path& path) {
    return path.string().find_first_of("-@") == 0 ? "." / path : path;
}

/// As `exec` takes them.
std::vector<char*> pointersTo(Words& words) {
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

/// The compiler keeps its own temporary files in `work`, so that they go when that does.
bool runCompiler(Words command, const Path& work) {
    Words variables{"TMPDIR=" + work.string()};
    for (char** variable = environ; *variable; ++variable)
        if (!llvm::StringRef(*variable).starts_with("TMPDIR=")) variables.emplace_back(*variable);
    posix_spawnattr_t settings;
    posix_spawnattr_init(&settings);
    posix_spawnattr_setsigmask(&settings, &originalSignalMask());
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    int error = 0;
    {
        const Uninterrupted leftovers;
        error = posix_spawnp(&child, command[0].c_str(), nullptr, &settings,
                             pointersTo(command).data(), pointersTo(variables).data());
        leftovers->child = child;
    }
    posix_spawnattr_destroy(&settings);
    int status = 0;
    if (error == 0 && waitpid(child, &status, 0) < 0) error = errno;
    Uninterrupted()->child = 0;
    if (error != 0 || WIFSIGNALED(status))
        throw std::runtime_error(
            concat("cannot run the C++ compiler '", command[0],
                   "': ", error != 0 ? std::strerror(error) : strsignal(WTERMSIG(status)),
                   "; name another in CXX"));
    return status == 0;
}

bool build(const CommandLine& line, const Path& work, const Path& program) {
    Words command = wordsOfVariable("CXX");
    if (command.empty()) command = {"c++"};
    add(command, line.isForDebugger ? Words{"-O0", "-g"} : Words{"-O2"});
    add(command, {"-ffp-contract=off"});
    add(command, wordsOfVariable("CXXFLAGS"));
    bool isTranslated = true;
    for (size_t index = 0; index < line.inputs.size(); ++index) {
        const Path input = line.inputs[index];
        if (input.extension() == ".c") {
            add(command, {"-xc", asOperand(input), "-xnone"});
        } else if (input.extension() != ".br") {
            add(command, {asOperand(input)});
        } else {
            const Path folder = work / std::to_string(index);
            std::filesystem::create_directory(folder);
            isTranslated &= translate(line, input, folder / input.stem());
            add(command, {(folder / input.stem()).string() + ".cpp", "-iquote",
                          asOperand("." / input.parent_path()), "-I", folder});
        }
    }
    for (const std::string& folder : line.frontend.includeFolders)
        add(command, {"-I", asOperand(folder)});
    for (const std::string& macro : line.frontend.macros) add(command, {"-D" + macro});
    add(command, line.linkOptions);
    const Path libraries = installation() / "lib";
    add(command, {"-I", installation() / "include", "-o", asOperand(program), "-L", libraries});
    if (std::filesystem::exists(libraries / "libbrook_algorithms.so"))
        add(command, {"-Wl,--push-state,--as-needed", "-lbrook_algorithms", "-Wl,--pop-state"});
    add(command, {"-lbrook", "-lm", "-pthread", "-Xlinker", "-rpath", "-Xlinker", libraries});
    return isTranslated && runCompiler(command, work);
}

} // namespace

bool buildProgram(const CommandLine& line) {
    const Path program = line.output.empty() ? Path(line.inputs[0]).stem() : Path(line.output);
    std::error_code isMissing;
    for (const std::string& input : line.inputs)
        if (std::filesystem::equivalent(input, program, isMissing))
            throw std::runtime_error(concat("the program would replace its source '", input,
                                            "'; choose another name with -o"));
    requireReplaceable(program, OutputKind::Program);
    const TemporaryFolder work;
    Outputs outputs;
    const Path draft = outputs.reserve(program);
    // A linker that outlived an interrupt would make the draft anew.
    const Path linked = work.path() / "program";
    if (!build(line, work.path(), linked)) return false;
    {
        const Uninterrupted whole;
        std::filesystem::copy_file(linked, draft,
                                   std::filesystem::copy_options::overwrite_existing);
    }
    outputs.commit();
    return true;
}

void runProgram(const CommandLine& line) {
    Words arguments{Path(line.inputs[0]).stem()};
    add(arguments, line.programArguments);
    int program = -1;
    {
        const TemporaryFolder work;
        if (!build(line, work.path(), work.path() / "program")) return;
        program = open((work.path() / "program").c_str(), O_RDONLY | O_CLOEXEC);
    }
    pthread_sigmask(SIG_SETMASK, &originalSignalMask(), nullptr);
    if (program >= 0) fexecve(program, pointersTo(arguments).data(), environ);
    throw std::runtime_error(concat("cannot run the program: ", std::strerror(errno)));
}

} // namespace brook::driver

#include "driver/translate.h"

#include "driver/dependencies.h"
#include "driver/ownership.h"
#include "driver/pass_listing.h"
#include "host/device_code.h"
#include "host/generated_files.h"
#include "host/generics_listing.h"
#include "host/module_file.h"
#include "support/text.h"

#include <llvm/Support/raw_ostream.h>

#include <algorithm>

namespace brook::driver {
namespace {

std::optional<frontend::Program> compile(const CommandLine& line, const std::string& input,
                                         const std::string& stem, PassListing& listing) {
    frontend::Options options = line.frontend;
    options.brookFolder = installation() / "include";
    options.observer = listing.observer();
    options.macros.push_back(host::insideMacro(stem));
    std::string text = readFile(input);
    // The first line break may be spent on a backslash at the file's end.
    if (!line.instance.empty())
        append(text, "\n\ntemplate kernel void ", line.instance, "(...);\n");
    auto program = frontend::compile(input, text, options, llvm::errs());
    if (program)
        for (ir::Kernel& kernel : program->kernels) kernel.fastMath = line.fastMath;
    return program;
}

/// Whether the file, or one that it includes, is at `path` and is the user's own.
bool reads(const frontend::SourceFile& file, const Path& path) {
    std::error_code isMissing;
    if (!file.isRepeat && std::filesystem::equivalent(file.path, path, isMissing))
        return !file.text.starts_with(host::banner);
    return std::ranges::any_of(
        file.includes, [&](const frontend::SourceFile& included) { return reads(included, path); });
}

void requireNoSource(const frontend::Program& program, const Path& path) {
    if (reads(program.source, path))
        throw std::runtime_error(
            concat("the output '", path.string(),
                   "' would replace a source file; choose another name with -o"));
}

void addOutput(Outputs& outputs, const frontend::Program& program, const Path& path,
               std::string_view bytes, OutputKind kind) {
    requireNoSource(program, path);
    requireReplaceable(path, kind);
    outputs.add(path, bytes);
}

/// For -MD. The rule makes `target`, and lies beside that unless -MF names a place.
void addDependencies(Outputs& outputs, const frontend::Program& program, const CommandLine& line,
                     Path target) {
    if (!line.writesDependencies) return;
    const std::string rule = dependencyRule(target, program.source);
    addOutput(outputs, program,
              line.dependencyFile.empty() ? target.replace_extension(".d")
                                          : Path(line.dependencyFile),
              rule, OutputKind::Dependencies);
}

} // namespace

bool translate(const CommandLine& line, const std::string& input, const Path& prefix) {
    const std::string stem = prefix.filename();
    if (stem.empty())
        throw std::runtime_error(
            concat("-o needs the start of a file name, not the folder '", prefix.string(), '\''));
    PassListing listing(line.printAfter);
    const auto program = compile(line, input, stem, listing);
    if (!program) return false;
    Outputs outputs;
    const auto add = [&](const Path& path, const std::string& text) {
        addOutput(outputs, *program, path, text, OutputKind::Code);
    };
    const bool isHeader = Path(input).extension() == ".brh";
    addDependencies(outputs, *program, line, prefix.string() + (isHeader ? ".hpp" : ".cpp"));
    if (isHeader) {
        add(prefix.string() + ".hpp", host::generateHeader(*program, stem));
        outputs.commit();
        return true;
    }
    const host::GeneratedFiles files =
        host::generateFiles(*program, stem, line.frontend.macros, TemporaryFolder().path());
    // BrookGPU wrote no header, so its programs may have their own of that name.
    // Ours would replace it, or hide it from the generated code.
    const Path header = prefix.string() + ".h";
    const Path own = Path(input).replace_filename(header.filename());
    if (reads(program->source, header) || reads(program->source, own) ||
        !mayReplace(header, OutputKind::Code))
        llvm::errs() << "brcc: warning: '" << header.filename().string()
                     << "' is a source file, so no header is written\n";
    else
        add(header, files.header);
    add(prefix.string() + "_gpu.h", files.deviceHeader);
    add(prefix.string() + ".cpp", files.source);
    outputs.commit();
    return true;
}

bool writeModule(const CommandLine& line) {
    const Path input = line.inputs[0];
    PassListing listing(line.printAfter);
    const auto program = compile(line, input, input.stem(), listing);
    if (!program) return false;
    const Path path =
        line.output.empty() ? Path(input).replace_extension(".brm") : Path(line.output);
    Outputs outputs;
    addDependencies(outputs, *program, line, path);
    const std::string generic = line.instance.substr(0, line.instance.find_first_of("< "));
    addOutput(outputs, *program, path,
              host::moduleFileOf(*program, TemporaryFolder().path(), generic), OutputKind::Module);
    outputs.commit();
    return true;
}

bool emit(const CommandLine& line) {
    PassListing listing(line.printAfter);
    const auto program = compile(line, line.inputs[0], Path(line.inputs[0]).stem(), listing);
    if (!program) return false;
    const host::DeviceCode code(line.inputs[0], program->kernels);
    std::string text;
    if (line.mode == Mode::Explain) text = code.explanation();
    if (line.form == "ir") text = code.ir();
    if (line.form == "cuda") text = code.cuda();
    if (line.form == "ptx") text = code.ptx();
    if (line.form == "opencl") text = code.openCl();
    if (line.form == "llvm") text = code.llvm(cpu::isas.back());
    if (line.form == "cpp") text = code.scalarCpp();
    if (line.form == "generics") text = host::listingOfGenerics(*program);
    if (line.output.empty()) {
        llvm::outs() << text;
        return true;
    }
    requireNoSource(*program, line.output);
    requireReplaceable(line.output, OutputKind::Listing);
    if (line.form == "cuda" || line.form == "opencl" || line.form == "cpp")
        text.insert(0, host::banner);
    Outputs outputs;
    outputs.add(line.output, text);
    outputs.commit();
    return true;
}

} // namespace brook::driver

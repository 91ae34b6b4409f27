#include "driver/build.h"
#include "driver/interrupts.h"
#include "driver/translate.h"

#include <llvm/Support/raw_ostream.h>

namespace {

using namespace brook::driver;

bool run(const CommandLine& line) {
    switch (line.mode) {
    case Mode::Help: llvm::outs() << usage; return true;
    case Mode::Version: llvm::outs() << "brcc " BROOK_VERSION "\n"; return true;
    case Mode::Emit:
    case Mode::Explain: return emit(line);
    case Mode::Module: return writeModule(line);
    case Mode::Build: return buildProgram(line);
    case Mode::Run: runProgram(line); return false;
    case Mode::Translate: break;
    }
    return translate(line, line.inputs[0],
                     line.output.empty() ? Path(line.inputs[0]).replace_extension()
                                         : Path(line.output));
}

} // namespace

int main(int count, char** words) {
    try {
        cleanUpOnInterrupts();
        return run(parseCommandLine({words, words + count})) ? 0 : 1;
    } catch (const brook::ir::InternalError& error) {
        llvm::errs() << "brcc: internal error, which is a fault in brcc: " << error.what() << '\n';
    } catch (const std::exception& error) {
        llvm::errs() << "brcc: error: " << error.what() << '\n';
    }
    return 1;
}

#include "codegen/cpu/llvm/codegen.h"

#include "codegen/cpu/llvm/narrow_integers.h"
#include "codegen/cpu/llvm/vectorize.h"
#include "support/text.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <llvm-c/Transforms/PassBuilder.h>

#include <mutex>

namespace brook::cpu {
namespace {

constexpr const char* triple = "x86_64-pc-linux-gnu";

// The code is already vectorised and simplified. LLVM's full pipeline takes several times as long.
// Integers are narrowed between the two parts, once variables have become values.
constexpr const char* firstPasses =
    "function(simplifycfg,sroa,dce,early-cse<memssa>,instsimplify,simplifycfg)";
constexpr const char* lastPasses =
    "function(loop-mssa(loop-rotate,licm),early-cse,sink,adce,simplifycfg)";

std::unique_ptr<llvm::TargetMachine> machineFor(const Isa& isa) {
    static std::once_flag initialized;
    std::call_once(initialized, [] {
        LLVMInitializeX86TargetInfo();
        LLVMInitializeX86Target();
        LLVMInitializeX86TargetMC();
        LLVMInitializeX86AsmPrinter();
    });
    std::string problem;
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
    if (!target) throw ir::InternalError(problem);
    return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
        triple, isa.name, isa.hasAvx2() ? "+fast-gather" : "", {}, llvm::Reloc::PIC_));
}

llvm::Function& declare(llvm::Module& module, const std::string& name, const Isa& isa) {
    llvm::LLVMContext& context = module.getContext();
    llvm::Type* pointer = llvm::PointerType::getUnqual(context);
    llvm::Type* item = llvm::Type::getInt64Ty(context);
    auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context),
                                         {pointer, pointer, item, item}, false);
    llvm::Function& function =
        *llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, name, module);
    function.setVisibility(llvm::GlobalValue::HiddenVisibility);
    function.setDoesNotThrow();
    function.setUWTableKind(llvm::UWTableKind::Async);
    function.addFnAttr("prefer-vector-width", concat(isa.registerBits));
    function.addFnAttr("min-legal-vector-width", concat(isa.registerBits));
    function.addFnAttr("probe-stack", "inline-asm");
    return function;
}

struct Compilation {
    llvm::LLVMContext context;
    llvm::Module module{"brook", context};
    std::unique_ptr<llvm::TargetMachine> machine;

    explicit Compilation(const Unit& source) : machine(machineFor(source.isa)) {
        context.setDiscardValueNames(true);
        module.setTargetTriple(triple);
        module.setDataLayout(machine->createDataLayout());
        module.addModuleFlag(llvm::Module::Min, "cf-protection-branch", 1);
        for (const codegen::Entry& entry : source.entries)
            vectorize(entry, source.isa, source.fastMath,
                      declare(module, symbolOf(entry.name, source.isa), source.isa));
        std::string problems;
        llvm::raw_string_ostream stream(problems);
        if (llvm::verifyModule(module, &stream))
            throw ir::InternalError(concat("bad LLVM IR: ", problems));
        optimize(firstPasses);
        for (llvm::Function& function : module)
            if (!function.isDeclaration()) narrowIntegers(function);
        optimize(lastPasses);
    }

    // LLVM's C interface to its passes compiles in a fraction of the time of the C++ one.
    void optimize(const char* pipeline) {
        LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
        LLVMErrorRef error =
            LLVMRunPasses(llvm::wrap(&module), pipeline,
                          reinterpret_cast<LLVMTargetMachineRef>(machine.get()), options);
        LLVMDisposePassBuilderOptions(options);
        if (error) throw ir::InternalError(llvm::toString(llvm::unwrap(error)));
    }
};

} // namespace

std::string symbolOf(const std::string& entryName, const Isa& isa) {
    return concat(entryName, '_', isa.registerBits);
}

std::string toLlvm(const Unit& unit) {
    std::string text;
    llvm::raw_string_ostream(text) << Compilation(unit).module;
    return text;
}

std::string toObject(const Unit& unit) {
    Compilation compilation(unit);
    llvm::SmallString<0> object;
    llvm::raw_svector_ostream stream(object);
    llvm::legacy::PassManager passes;
    if (compilation.machine->addPassesToEmitFile(passes, stream, nullptr,
                                                 llvm::CodeGenFileType::ObjectFile))
        throw ir::InternalError("LLVM cannot write x86-64 objects");
    passes.run(compilation.module);
    return std::string(object);
}

} // namespace brook::cpu

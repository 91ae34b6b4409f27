// A module: all that brcc tells libbrook of one source file, as plain data.
//
// Every struct that a Module holds is written member by member, in the order of declaration. So any
// change to one of them changes the format, and must raise BROOK_FORMAT.
#pragma once

#include "module/compressed.h"
#include "module/plan.h"
#include "module/signature.h"

namespace brook::module {

/// A kernel's code for one of the CPU's instruction sets.
struct VectorCode {
    std::string isa; ///< "x86-64-v3"
    CpuPlan plan;
    std::vector<uint32_t> entries; ///< For each variant, its offset in the machine code.
};

struct Kernel {
    Signature signature;
    Compressed ir; ///< Simplified, in the text form.
    Traits traits;
    Layout layout;
    /// The index of the PTX that has its entry points, which follow `cuda`; -1 if there is none.
    int ptx = -1;
    GpuPlan cuda{};
    std::vector<VectorCode> vectorCode{}; ///< The oldest instruction set first.
    /// Of the scalar C++ that lies beside an embedded module. A module in a file has no variants
    /// here.
    CpuPlan scalar{};
};

struct Generic {
    struct Instance {
        int kernel = 0; ///< Its index among the module's kernels.
        std::vector<Type> types;
    };

    /// A parameter of a generic type has a stand-in for that type.
    Signature signature;
    /// For each parameter, an index into an instance's types; -1 if it is not generic.
    std::vector<int> typeOfParameter;
    std::vector<Instance> instances; ///< At least one.
};

/// Linked x86-64 code with its constants. It runs at any address that has `alignment`, and writes
/// none of its own bytes.
struct MachineCode {
    static constexpr size_t alignment = 64;
    /// Whoever loads the code appends a stub of this size for each import, which jumps to it.
    static constexpr size_t stubBytes = 16;

    /// Empty in an embedded module, where the host's linker places them.
    std::string bytes;
    std::vector<std::string> imports; ///< Functions of libm and libc.
};

struct Module {
    std::string name; ///< Of the source file.
    std::vector<Kernel> kernels{};
    std::vector<Generic> generics{};
    /// Of the NVRTC that made the PTX, in the form of CUDA_VERSION. Zero if brcc found none.
    int cudaVersion = 0;
    int cudaArchitecture = 0; ///< The oldest compute capability that runs it: 75 is 7.5.
    std::vector<Compressed> ptx{};
    MachineCode machineCode{};
};

} // namespace brook::module

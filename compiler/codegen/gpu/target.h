#pragma once

#include "codegen/common/language.h"

#include <algorithm>
#include <bit>

namespace brook::gpu {

/// The threads of a group, unless the device allows fewer. Groups are one-dimensional.
constexpr int preferredGroupSize = 256;

/// How many bits it takes to number `count` things, or `available` if those are fewer.
inline int bitsFor(int64_t count, int available) {
    return std::min(static_cast<int>(std::bit_width(static_cast<uint64_t>(count - 1))), available);
}

struct Target {
    codegen::Language language = codegen::Language::Cuda;
    int groupSize = preferredGroupSize; ///< A power of two.
    int maxParameterBytes = 4096;
    bool emulatesThreads = false; ///< A CPU runs the threads of a group in a loop.
    // What fits in constant memory. A kernel with more reads its tables from a buffer.
    size_t maxTableBytes = SIZE_MAX;
    size_t maxTables = SIZE_MAX;
    /// The device's compiler would rewrite `x * 0` or `x + 0` against IEEE's rules.
    bool hidesConstants = false;
    int processors = 128; ///< Each runs whole groups. Only launches and specialised code go by it.

    static Target cuda() { return {}; }
    /// What the OpenCL standard promises of a desktop GPU.
    static Target openCl() {
        return {.language = codegen::Language::OpenCl,
                .maxParameterBytes = 1024,
                .maxTableBytes = 64 << 10,
                .maxTables = 8};
    }

    int groupBits() const { return std::countr_zero(static_cast<unsigned>(groupSize)); }

    /// Otherwise the argument block is a parameter of the entry point.
    bool passesArgumentsInMemory(int argumentBytes, size_t bufferCount) const {
        return argumentBytes + 8 * static_cast<int>(bufferCount) > maxParameterBytes;
    }
};

} // namespace brook::gpu

#pragma once

#include "emit/c_printer.h"

namespace brook::gpu {

/// The threads of a group, unless the device allows fewer. Groups are one-dimensional.
constexpr int preferredGroupSize = 256;

struct Target {
    emit::Language language = emit::Language::Cuda;
    int groupSize = preferredGroupSize; ///< A power of two.
    int maxParameterBytes = 4096;
    bool emulatesThreads = false; ///< A CPU runs the threads of a group in a loop.

    static Target cuda() { return {}; }
    /// What the OpenCL standard promises of a desktop GPU.
    static Target openCl() { return {emit::Language::OpenCl, preferredGroupSize, 1024}; }

    /// Otherwise the argument block is a parameter of the entry point.
    bool passesArgumentsInMemory(int argumentBytes, size_t bufferCount) const {
        return argumentBytes + 8 * static_cast<int>(bufferCount) > maxParameterBytes;
    }
};

} // namespace brook::gpu

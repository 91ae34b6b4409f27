// What the harness gives the code that calls a random kernel.
#pragma once

#include <brook/brook.h>
#include <brook/core/bfloat16.h>
#include <brook/core/fixed.h>
#include <brook/core/half.h>

struct Arguments {
    static constexpr int most = 16;

    brook::stream streams[most];
    void* constants[most] = {};
    bool isNarrowed = false;
    uint4 offset;
    uint4 size;

    template <typename Kernel> void narrow(const Kernel& kernel) const {
        if (!isNarrowed) return;
        kernel.domainOffset(offset);
        kernel.domainSize(size);
    }
};

// Gives each of a launch's threads its own copy of the arrays that the kernel only accumulates
// into. Their atomics then need no lock, and no cache line goes from core to core.
#pragma once

#include "analysis/accumulators.h"
#include "device/device_code.h"

namespace brook::runtime {

/// The fields of an array that a kernel only accumulates into.
class AccumulatedArray {
public:
    AccumulatedArray(const ir::Kernel& kernel, int parameter);

    /// Gives them the values with which joining changes nothing.
    void empty(void* elements, int64_t count) const;
    void join(void* into, void* from, int64_t count) const;

private:
    const ir::Element& element_;
    std::vector<analysis::Accumulator> fields_;
};

class PrivateCopies {
public:
    /// It copies only the arrays that are small beside the launch's positions.
    PrivateCopies(const KernelSource& kernel, std::span<const analysis::Accumulator> accumulators,
                  const codegen::Work& work, std::span<const Memory> buffers, MemoryPool& pool);

    /// A bit for each buffer that has copies.
    uint32_t bufferBits() const;
    /// Thread 0 works on the arrays themselves. Only the thread itself may ask.
    const Memory* buffersOf(int thread);
    /// After the launch.
    void join() const;

private:
    struct Array {
        int buffer = 0;
        int64_t count = 0;
        const ir::Element* element = nullptr;
        std::vector<analysis::Accumulator> fields{};
        Buffer copies{};

        /// No two threads share a page, since a core prefetches the lines around those that it
        /// uses.
        size_t bytesOfCopy() const { return (count * element->size + 63) / 64 * 64 + 4096; }
        char* copyOf(int thread) const {
            return static_cast<char*>(copies.memory()) + (thread - 1) * bytesOfCopy();
        }
    };

    std::span<const Memory> buffers_;
    std::vector<Array> arrays_;
    std::vector<std::vector<Memory>> buffersOfThreads_; ///< Empty for a thread that has not begun.
};

} // namespace brook::runtime

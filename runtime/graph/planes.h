// Keeps values of wide structs as planes, one for each 32-bit word of the struct, so that a GPU's
// neighbouring threads use neighbouring words.
//
// Note: planes
// A program sees no layout until it transfers or shares a stream. So a kernel that keeps coming
// back gets a twin, compiled in the background, that reads and writes planes.
//
// 1. A twin's output has only planes. Whatever needs its elements side by side converts it first.
// 2. A conversion adds a layout and takes none away, so other threads may go on reading.
// 3. A write drops the planes.
// 4. A twin whose streams are often converted is given up for good.
#pragma once

#include "graph/group.h"

namespace brook::runtime::graph {

constexpr std::string_view twinSuffix = " in planes"; ///< Of its name.

/// Whether the call may ever run in planes.
bool suitsPlanes(const Call& call);

class Twins {
public:
    explicit Twins(Device& device);
    ~Twins();

    /// Gives `kernel` or its twin, for a launch of the group with these operands. Afterwards, the
    /// group's bindings know their layouts, and its inputs have them. Throws Failure.
    LoadedKernel& prepare(const Group& group, LoadedKernel& kernel,
                          std::span<const Operand> operands);

private:
    /// A kernel, and the length of each parameter's planes, or zero.
    using Key = std::pair<const LoadedKernel*, std::vector<int64_t>>;

    Twin* find(const Key& key);
    Conversions& conversionsOf(const ir::Element& element, int64_t count);
    bool isReady(Twin& twin, const Key& key, const Group& group, std::span<const Operand> operands);

    Device& device_;
    std::mutex mutex_;
    std::map<Key, std::unique_ptr<Twin>> twins_;
    std::map<std::pair<uint32_t, int64_t>, std::unique_ptr<Conversions>> conversions_;
};

/// Makes a planar value ready. It needs no lock, and throws Failure.
void interleave(Value& value, const Box& box);

} // namespace brook::runtime::graph

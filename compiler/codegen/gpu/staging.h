// One gather of a loop, on its way through shared memory. The group's threads fetch a stretch of
// iterations together, and each then finds there what its own positions need.
#pragma once

#include "codegen/gpu/tiling.h"

namespace brook::gpu {

class StagedGather {
public:
    /// Gathers for a position so far along the stage's axis from the group's first, at an iteration
    /// so far from the stretch's first. Several elements are a window, as `windows.h` has them.
    using Gather = std::function<ir::Values(ir::Value offset, ir::Value iteration, int count)>;

    /// Shared memory gets room for `buffers` stretches of so many iterations.
    StagedGather(codegen::Binder& binder, const Stage& stage, analysis::Atom iteration,
                 const Tiling& tiling, int iterations, int buffers);

    /// Loads this thread's share of the elements into its own variables.
    void fetch(const Gather& gather);
    /// Stores the fetched elements in shared memory, from this iteration's place on.
    void publish(ir::Value first);
    ir::Values get(ir::Value offset, ir::Value iteration);

private:
    /// Fields of one type lie side by side in one array, so that one access can take several.
    struct Place {
        int array = 0;
        int index = 0;
        int stride = 0;
    };

    /// Calls `visit` for each element that this thread fetches.
    void forEachSlot(
        const std::function<void(size_t slot, ir::Value offset, ir::Value iteration)>& visit);
    ir::Value indexOf(const Place& place, ir::Value offset, ir::Value iteration);

    ir::Builder& b_;
    int groupSize_;
    int iterations_;
    int span_;
    /// Neighbouring threads fetch neighbouring iterations, since those are neighbours in memory.
    bool fetchesAlongIterations_;
    int pitch_;
    int run_ = 1;               ///< The neighbours in memory that a thread fetches together.
    std::vector<Place> places_; ///< By field.
    std::vector<std::vector<int>> fetched_; ///< Variables, by slot and field.
};

} // namespace brook::gpu

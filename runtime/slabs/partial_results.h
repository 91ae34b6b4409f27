// Reductions whose blocks are cut. Each slab reduces its largest aligned runs, which are subtrees
// of the whole, so joining those gives the bits of one device. See the Note in
// codegen/common/reduction_tree.h.
#pragma once

#include "slabs/job.h"

namespace brook::runtime::slabs {

/// Of a block with `length` values.
std::vector<Run> runsIn(Range values, int64_t length);

/// Joins the runs of one reduction on the host, as they come in order.
class RunJoiner {
public:
    RunJoiner(const Job& job, int stage, Device& host);

    /// Of each run.
    size_t partialBytes() const { return partialBytes_; }
    void add(const Run& run, const std::byte* partials);
    /// After the last run.
    std::vector<std::byte> results();

private:
    void merge(std::byte* to, std::byte* from, int count, bool keepsPartials);

    const Job& job_;
    const Stage& stage_;
    Call call_;
    codegen::LaunchHeader blocks_;
    size_t partialBytes_;
    /// The subtrees that still lack their right-hand neighbours, and their partial results.
    std::vector<Run> open_;
    std::vector<std::byte> partials_;
};

} // namespace brook::runtime::slabs

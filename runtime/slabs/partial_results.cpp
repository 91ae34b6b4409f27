#include "slabs/partial_results.h"

#include "launch/launch.h"
#include "slabs/serve/run_task.h"

#include <bit>

namespace brook::runtime::slabs {

std::vector<Run> runsIn(Range values, int64_t length) {
    std::vector<Run> runs;
    for (int64_t start = values.first; start < values.end; start += runs.back().length) {
        int64_t size = start == 0 ? std::bit_ceil<uint64_t>(length) : start & -start;
        while (std::min(start + size, length) > values.end) size /= 2;
        runs.push_back({start, std::min(size, length - start)});
    }
    return runs;
}

RunJoiner::RunJoiner(const Job& job, int stage, Device& host)
    : job_(job), stage_(job.task.stages[stage]), call_(*job.kernels[stage], host),
      blocks_(stage_.shape.blocks()),
      partialBytes_(blocks_.resultCount * call_.kernel().traits.partialBytes) {
    bindStage(call_, stage_, job.task.values, std::vector<Memory>(job.valueCount()));
}

void RunJoiner::add(const Run& run, const std::byte* partials) {
    open_.push_back(run);
    partials_.insert(partials_.end(), partials, partials + partialBytes_);
    while (open_.size() > 1) {
        const Run right = open_.back();
        Run& left = open_[open_.size() - 2];
        const bool isLast = right.start + right.length == blocks_.length;
        if (left.start % (2 * left.length) != 0 || (right.length != left.length && !isLast)) return;
        left.length += right.length;
        open_.pop_back();
        std::byte* both = &partials_[(open_.size() - 1) * partialBytes_];
        merge(both, both, 2, true);
        partials_.resize(open_.size() * partialBytes_);
    }
}

std::vector<std::byte> RunJoiner::results() {
    const int result = call_.kernel().ir.resultParameter();
    std::vector<std::byte> bytes(blocks_.resultCount * call_.parameter(result).element.size);
    merge(bytes.data(), partials_.data(), 1, false);
    return bytes;
}

void RunJoiner::merge(std::byte* to, std::byte* from, int count, bool keepsPartials) {
    const int result = call_.kernel().ir.resultParameter();
    const Box& given = job_.task.values[stage_.operands[result].written].box;
    const Box dense = Box::dense(given.rank, given.extents);
    call_.bind(result, dense, to);
    blocks_.keepsPartials = keepsPartials;
    ArgumentBlock block(call_, Positions::ofReduction(stage_.shape.rank, blocks_));
    mergePartials(block, Buffer::borrowing(from), count);
}

} // namespace brook::runtime::slabs

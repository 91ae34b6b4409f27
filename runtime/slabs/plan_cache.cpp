#include "slabs/plan_cache.h"

#include "base/options.h"

namespace brook::runtime::slabs {
namespace {

std::string keyOf(const Job& job) {
    std::string key;
    appendBytes(key, job.task.fusion.form, job.task.fusion.root, fusionOptions().isForced);
    for (int index = 0; const Stage& stage : job.task.stages) {
        appendBytes(key, job.analysed[index++], stage.shape, stage.share.own, stage.role.storedBits,
                    stage.role.followsRoot);
        for (const Operand& operand : stage.operands)
            appendBytes(key, operand.read, operand.written);
    }
    for (int index = 0; const Job::Use& use : job.uses) {
        const Box& box = job.task.values[index++].box;
        const auto firstWithBlock =
            std::ranges::find(job.uses, use.block, &Job::Use::block) - job.uses.begin();
        appendBytes(key, box.rank, box.first, box.extents, box.strides, use.block->size,
                    firstWithBlock);
    }
    return key;
}

} // namespace

const Plan& PlanCache::find(const Job& job, const Sites& sites, const Store& store) {
    constexpr size_t mostSlabs = 1 << 16;
    constexpr size_t mostWithOneKey = 4;
    // Tests want new cuts each time.
    if (slabCount_ > mostSlabs || slabOptions().seed) known_.clear(), slabCount_ = 0;
    std::vector<Known>& alike = known_[keyOf(job)];
    for (const Known& each : alike)
        if (std::ranges::all_of(each.constants,
                                [&](const auto& constant) { return constant.isIn(job); }))
            return each.plan;
    if (alike.size() == mostWithOneKey) alike.pop_back();
    footprints_.takeConstants();
    Plan plan = planOf(job, sites, store, footprints_);
    for (const Assignment& each : plan.assignments) slabCount_ += 1 + each.passes.size();
    return alike.emplace_back(Known{footprints_.takeConstants(), std::move(plan)}).plan;
}

} // namespace brook::runtime::slabs

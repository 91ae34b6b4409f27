#include "slabs/cuts.h"

#include "base/options.h"
#include "slabs/partial_results.h"

#include <numeric>
#include <random>

namespace brook::runtime::slabs {
namespace {

int slowestDimensionOf(const Region& region) {
    int dimension = ir::maxRank - 1;
    while (dimension > 0 && region.end[dimension] - region.first[dimension] <= 1) --dimension;
    return dimension;
}

Region withSteps(Region region, int dimension, Range steps) {
    region.first[dimension] = static_cast<int32_t>(steps.first);
    region.end[dimension] = static_cast<int32_t>(steps.end);
    return region;
}

/// The numbers of a region's first element and of the one after its last, in row-major order.
Range numbersOf(const Region& region, const Extents& extents) {
    return Range::around(partOf(Box::dense(ir::maxRank, extents), region), 1);
}

const char* whyGroupIsUncut(const Job& job, const Axis& axis) {
    const CallShape& root = job.root().shape;
    const graph::Form form = job.task.fusion.form;
    if (axis.cutsBlocks && (form != graph::Form::Plain || root.blocks().resultCount > 1))
        return "the cuts would go through the blocks of its reduction";
    if (form == graph::Form::Plain) return nullptr;
    for (const Stage& stage : job.task.stages)
        if (axis.dimension != root.rank - 1 ||
            (stage.shape.isReduction() && stage.shape.block[stage.shape.rank - 1] > 1))
            return "its calls cannot all be cut along their slowest dimension";
    return nullptr;
}

class SlabFinder {
public:
    SlabFinder(const Job& job, const Axis& axis, Range along, Footprints& footprints)
        : job_(job), axis_(axis), footprints_(footprints),
          slab_{along,
                std::vector<Share>(job.stageCount()),
                {},
                std::vector<Footprint>(job.valueCount()),
                std::vector<Footprint>(job.valueCount())},
          isWhole_(along.size() == axis.length), ofRoot_(shareOfRoot()) {}

    Slab find() && {
        if (axis_.cutsBlocks && !isWhole_) slab_.runs = runsIn(slab_.along, axis_.length);
        for (int stage = job_.stageCount(); stage-- > 0;) {
            slab_.shares[stage] =
                job_.task.stages[stage].role.followsRoot ? ofRoot_ : shareOfOther(stage);
            for (const Region& region : slab_.shares[stage].regions) touch(stage, region);
        }
        return std::move(slab_);
    }

private:
    Share shareOfRoot() const {
        const Stage& root = job_.root();
        const Region& all = root.share.own;
        if (isWhole_) return {all, {all}};
        const int dimension = axis_.dimension;
        const auto [first, end] = slab_.along;
        if (!axis_.cutsBlocks) {
            const Region own = withSteps(
                all, dimension, {all.first[dimension] + first, all.first[dimension] + end});
            return {own,
                    {own},
                    groupsBefore(job_.kernels[job_.task.fusion.root]->ir, all, dimension,
                                 own.first[dimension])};
        }
        const int64_t inStep = axis_.length / all.end[dimension];
        const Region covering =
            withSteps(all, dimension, {first / inStep, codegen::divideRoundingUp(end, inStep)});
        return {covering, root.shape.blocks().resultCount == 1
                              ? regionsBetween(root.shape.extents, first, end)
                              : std::vector{covering}};
    }

    Share shareOfOther(int index) const {
        const Stage& stage = job_.task.stages[index];
        const Region& all = stage.share.own;
        if (isWhole_) return {all, {all}};
        const int slowest = stage.shape.rank - 1;
        const auto scaled = [&](int64_t step) { return step * all.end[slowest] / axis_.length; };
        Share share{withSteps(all, slowest, {scaled(slab_.along.first), scaled(slab_.along.end)})};

        const int dimension = slowestDimensionOf(all);
        const int64_t block = stage.shape.isReduction() ? stage.shape.block[dimension] : 1;
        RangeSet steps;
        const auto add = [&](const Region& region, const Extents& extents, int64_t unit) {
            const int64_t inLayer = codegen::productOf(extents) / (all.end[dimension] / unit);
            const Range numbers = numbersOf(region, extents);
            steps.add({numbers.first / inLayer * unit,
                       codegen::divideRoundingUp(numbers.end, inLayer) * unit});
        };
        if (stage.role.storedBits != 0) add(share.own, all.end, 1);
        for (const Operand& operand : stage.operands)
            if (operand.written >= 0)
                for (const Region& read : slab_.touched[operand.written].regions())
                    add(read, job_.task.values[operand.written].box.extents, block);
        for (const Range& each : steps.ranges())
            share.regions.push_back(withSteps(all, dimension, each));
        return share;
    }

    /// The elements that the stage writes at these positions, for an output or a result.
    std::vector<Region> writtenAt(const Stage& stage, const Box& box, const Region& region) const {
        if (!stage.shape.isReduction()) return {region};
        if (!slab_.runs.empty()) return {};
        const Range numbers = numbersOf(region, stage.shape.extents);
        const int64_t length = codegen::productOf(stage.shape.block);
        return regionsBetween(box.extents, numbers.first / length, numbers.end / length);
    }

    void touch(int index, const Region& region) {
        const Stage& stage = job_.task.stages[index];
        const Share& share = slab_.shares[index];
        const std::vector<Footprint>* ofArrays = nullptr;
        for (int parameter = 0; parameter < std::ssize(stage.operands); ++parameter) {
            const auto [read, written, constant] = stage.operands[parameter];
            if (job_.parameter(index, parameter).rank > 0) {
                if (!ofArrays) ofArrays = &footprints_.find(job_, index, region, share.firstGroup);
                for (const Region& each : (*ofArrays)[parameter].regions())
                    slab_.touched[read].add(each);
                if (written >= 0) slab_.stored[written] = slab_.touched[written];
                continue;
            }
            if (read >= 0)
                slab_.touched[read].add(
                    elementsRead(job_.task.values[read].box, stage.shape, region));
            if (written < 0) continue;
            const Box& box = job_.task.values[written].box;
            for (const Region& each : writtenAt(stage, box, region))
                slab_.touched[written].add(each);
            if (!job_.uses[written].isStored) continue;
            for (const Region& each :
                 writtenAt(stage, box, stage.role.followsRoot ? region : share.own))
                slab_.stored[written].addExactly(each);
        }
    }

    const Job& job_;
    const Axis& axis_;
    Footprints& footprints_;
    Slab slab_;
    bool isWhole_;
    Share ofRoot_;
};

} // namespace

Axis::Axis(const Job& job) {
    const Stage& root = job.root();
    const Region& all = root.share.own;
    const ir::Kernel& kernel = job.kernels[job.task.fusion.root]->ir;
    dimension = slowestDimensionOf(all);
    length = all.end[dimension] - all.first[dimension];
    if (root.shape.isReduction()) {
        cutsBlocks = root.shape.results[dimension] == 1;
        // A GPU's thread takes four neighbours of a row at once.
        unit = !cutsBlocks ? root.shape.block[dimension] : root.shape.block[0] > 1 ? 4 : 1;
        if (cutsBlocks) length = codegen::productOf(root.shape.block);
    } else if (kernel.groupBox[0] > 0) {
        unit = dimension < std::ssize(kernel.groupBox) ? kernel.groupBox[dimension] : 1;
    } else if (kernel.groupSize > 0) {
        unit = kernel.groupSize / std::gcd<int64_t>(kernel.groupSize, all.count() / length);
    }
    for (const LoadedKernel* each : job.kernels)
        if (contains(each->ir.combine.body, ir::Op::Gather))
            whyUncut = "it gathers while it joins its results";
    if (!whyUncut && job.stageCount() > 1) whyUncut = whyGroupIsUncut(job, *this);
}

Slab roughWhole(const Job& job) {
    Slab slab{.touched = std::vector<Footprint>(job.valueCount()),
              .stored = std::vector<Footprint>(job.valueCount())};
    for (int index = 0; const Stage& stage : job.task.stages) {
        slab.shares.push_back({stage.share.own, {stage.share.own}});
        for (int parameter = 0; const auto& [read, written, constant] : stage.operands) {
            const bool isOutput =
                job.parameter(index, parameter++).kind == ir::ParameterKind::Output;
            for (const int value : {read, written})
                if (value >= 0) slab.touched[value].add({{}, job.task.values[value].box.extents});
            if (written >= 0 && job.uses[written].isStored)
                slab.stored[written].add(isOutput ? stage.share.own : slab.touched[written].hull());
        }
        ++index;
    }
    return slab;
}

Slab slabOf(const Job& job, const Axis& axis, Range along, Footprints& footprints) {
    return SlabFinder(job, axis, along, footprints).find();
}

int leaderOf(const Job& job, const Store& store) {
    int leader = -1;
    for (int parameter = 0; const auto& [read, written, constant] : job.root().operands) {
        const int value = written >= 0 ? written : read;
        if (job.parameter(job.task.fusion.root, parameter++).isElementwise() &&
            job.task.values[value].box.extents == job.root().shape.extents &&
            store.isLarge(job.uses[value].block->size) && (leader < 0 || written >= 0))
            leader = value;
    }
    return leader;
}

std::vector<int64_t> cutsOf(const Job& job, const Axis& axis, const Store& store, int siteCount) {
    std::vector<int64_t> cuts(siteCount + 1, axis.length);
    cuts[0] = 0;
    if (const auto seed = slabOptions().seed) {
        static std::mt19937_64 random(*seed);
        for (int site = 1; site < siteCount; ++site)
            cuts[site] = std::min<int64_t>(
                random() % (codegen::divideRoundingUp(axis.length, axis.unit) + 1) * axis.unit,
                axis.length);
        std::ranges::sort(cuts);
        return cuts;
    }
    const Region& all = job.root().share.own;
    const int64_t steps = all.end[axis.dimension] - all.first[axis.dimension];
    // In elements of the leader, or else in positions.
    int64_t count = all.count();
    int64_t first = 0;
    int64_t stride = count / steps;
    if (const int leader = leaderOf(job, store); leader >= 0) {
        const Value& value = job.task.values[leader];
        count = job.uses[leader].block->size / value.elementBytes;
        first = partOf(value.box, all).offset();
        stride = value.box.strides[axis.dimension];
    }
    const int64_t unit =
        axis.cutsBlocks ? std::max(axis.unit, store.granuleOf(axis.length)) : axis.unit;
    const int64_t lengthOfStep = axis.length / steps;
    const double scale = static_cast<double>(lengthOfStep) / static_cast<double>(stride);
    for (int site = 1; site < siteCount; ++site) {
        const double exact = static_cast<double>(store.startOfShare(count, site) - first) * scale;
        if (exact < static_cast<double>(axis.length))
            cuts[site] = std::clamp<int64_t>(std::llround(exact / static_cast<double>(unit)) * unit,
                                             0, axis.length);
    }
    return cuts;
}

} // namespace brook::runtime::slabs

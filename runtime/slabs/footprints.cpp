#include "slabs/footprints.h"

#include "launch/numbers.h"
#include "launch/resizing.h"

namespace brook::runtime::slabs {
namespace {

int64_t groupsIn(const ir::Kernel& kernel, const Region& region) {
    return codegen::countGroups({kernel.groupSize, kernel.groupBox}, {region.first, region.end});
}

class StageLaunch final : public analysis::KnownLaunch {
public:
    StageLaunch(const Job& job, int stage, const Region& positions, int64_t firstGroup)
        : job_(job), index_(stage), kernel_(job.kernels[stage]->ir), stage_(job.task.stages[stage]),
          positions_(positions), firstGroup_(firstGroup) {}

    Region positions() const override { return positions_; }
    Region elementsOf(int input) const override {
        return elementsRead(boxOf(input), stage_.shape, positions_);
    }
    Extents extentsOf(int parameter) const override { return boxOf(parameter).extents; }
    analysis::Range groupNumbers() const override {
        return {firstGroup_, firstGroup_ + groupsIn(kernel_, positions_) - 1};
    }
    ir::Constant constant(int parameter, size_t field) override {
        const std::string& bytes = constants[parameter] = job_.constantOf(index_, parameter);
        return decode(kernel_.parameters[parameter].element,
                      std::as_bytes(std::span(bytes)))[field];
    }

    std::map<int, std::string> constants; ///< Those that have been asked for.

private:
    const Box& boxOf(int parameter) const {
        const Operand& operand = stage_.operands[parameter];
        return job_.task.values[std::max(operand.read, operand.written)].box;
    }

    const Job& job_;
    int index_;
    const ir::Kernel& kernel_;
    const Stage& stage_;
    Region positions_;
    int64_t firstGroup_;
};

} // namespace

int64_t groupsBefore(const ir::Kernel& kernel, const Region& all, int dimension, int32_t step) {
    if (kernel.groupSize == 0) return 0;
    Region before = all;
    before.end[dimension] = step;
    return groupsIn(kernel, before);
}

Region elementsRead(const Box& input, const CallShape& shape, const Region& positions) {
    if (input.extents == shape.extents) return positions;
    const int shift = shiftOfInput(input, shape.rank, shape.extents).value();
    Region read{{}, {1, 1, 1, 1}};
    for (int own = 0; own < ir::maxRank; ++own) {
        const int paired = own + shift;
        if (paired < 0 || paired >= ir::maxRank) continue;
        const auto resized = [&](int64_t position) {
            return static_cast<int32_t>(position * input.extents[own] / shape.extents[paired]);
        };
        read.first[own] = resized(positions.first[paired]);
        read.end[own] = resized(positions.end[paired] - 1) + 1;
    }
    return read;
}

const std::vector<Footprint>& Footprints::find(const Job& job, int stage, const Region& positions,
                                               int64_t firstGroup) {
    constexpr size_t mostKnown = 1 << 16;
    constexpr size_t mostWithOneKey = 16;
    const Stage& found = job.task.stages[stage];
    std::string key;
    appendBytes(key, job.analysed[stage], found.shape.rank, found.shape.extents, positions.first,
                positions.end, firstGroup);
    for (const Operand& operand : found.operands)
        if (const int value = std::max(operand.read, operand.written); value >= 0)
            appendBytes(key, job.task.values[value].box.rank, job.task.values[value].box.extents);

    if (count_ == mostKnown) known_.clear(), count_ = 0;
    std::vector<Known>& alike = known_[key];
    auto known = std::ranges::find_if(alike, [&](const Known& each) {
        return std::ranges::all_of(each.constants, [&](const auto& constant) {
            return job.constantOf(stage, constant.first) == constant.second;
        });
    });
    if (known == alike.end()) {
        StageLaunch launch(job, stage, positions, firstGroup);
        std::vector<Footprint> footprints = analysis::footprintsOf(*job.analysed[stage], launch);
        if (alike.size() == mostWithOneKey) alike.pop_back(), --count_;
        ++count_;
        known = alike.insert(alike.end(), {std::move(launch.constants), std::move(footprints)});
    }
    for (const auto& [parameter, bytes] : known->constants)
        if (const Constant used{stage, parameter, bytes}; std::ranges::count(constants_, used) == 0)
            constants_.push_back(used);
    return known->footprints;
}

} // namespace brook::runtime::slabs

#include "codegen/cpu/segments.h"

namespace brook::cpu {
namespace {

using namespace ir;

// In the units of `weightOf`. On a core of an AMD EPYC, LLVM takes about 0.3 s for an entry point
// of `longestShort`. A segment is long enough that its call costs little beside it.
constexpr size_t longestShort = 3000;
constexpr size_t longestWhole = 6000;
constexpr size_t segmentWeight = 600;
constexpr size_t callWeight = 16;

/// About how many vector instructions it becomes, without those that are nested in it.
size_t weightOf(const Instruction& instruction) {
    if (infoOf(instruction.op).target == TargetKind::Buffer)
        return 4 * (instruction.operands.size() + instruction.results.size());
    if (instruction.op == Op::Argument) return 0;
    return instruction.op == Op::Call || !instruction.blocks.empty() ? 8 : 1;
}

} // namespace

Segments::Segments(const Function& entry) {
    size_t weight = 0;
    walk(entry.body, [&](const Instruction& instruction) { weight += weightOf(instruction); });
    isLong_ = weight > longestShort;
    if (weight > longestWhole) cut(entry.body);
}

/// Works from the inside out, and gives the weight that stays in the block.
size_t Segments::cut(const Block& block) {
    std::vector<Run> runs;
    size_t remaining = 0;
    size_t weight = 0;
    auto start = block.begin();
    for (auto next = start; next != block.end();) {
        weight += weightOf(*next);
        for (const Block& nested : next->blocks) weight += cut(nested);
        ++next;
        if (weight < segmentWeight) continue;
        runs.push_back({{start, next}, true});
        start = next;
        weight = 0;
        remaining += callWeight;
    }
    if (runs.empty()) return weight;
    runs.push_back({{start, block.end()}, false});
    runs_[&block] = std::move(runs);
    return remaining + weight;
}

std::vector<Segments::Run> Segments::runsOf(const Block& block) const {
    const auto found = runs_.find(&block);
    return found != runs_.end() ? found->second : std::vector<Run>{{block, false}};
}

} // namespace brook::cpu

#include "analysis/accumulators.h"

#include <map>
#include <set>

namespace brook::analysis {

using namespace ir;

std::vector<Accumulator> accumulatorsOf(const Kernel& kernel) {
    const Block& body = kernel.body.body;
    if (!contains(body, Op::AtomicScatter)) return {};
    std::set<Value> used;
    walk(body,
         [&](const Instruction& each) { used.insert(each.operands.begin(), each.operands.end()); });

    std::map<std::pair<int, int>, Join> joins;
    std::set<int> observed;
    walk(body, [&](const Instruction& each) {
        if (!usesScatterArray(each.op)) return;
        if (each.op != Op::AtomicScatter || replaces(each.join) || used.contains(each.results[0]) ||
            kernel.parameters[each.target].role != Role::Plain ||
            joins.try_emplace({each.target, each.index}, each.join).first->second != each.join)
            observed.insert(each.target);
    });

    std::vector<Accumulator> accumulators;
    for (const auto& [place, join] : joins)
        if (!observed.contains(place.first))
            accumulators.push_back({place.first, place.second, join});
    return accumulators;
}

} // namespace brook::analysis

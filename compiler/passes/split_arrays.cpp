#include "passes/split_arrays.h"

#include "passes/copier.h"

#include <algorithm>

namespace brook::passes {
namespace {

using namespace ir;

/// By variable.
std::vector<bool> splittableOf(const Function& function) {
    constexpr int longest = 128; // Each `clear` becomes this many instructions.
    std::vector<bool> splits;
    splits.reserve(function.variables.size());
    for (const Variable& each : function.variables)
        splits.push_back(each.isArray() && each.length <= longest &&
                         each.storage == Storage::Private);
    walk(function.body, [&](const Instruction& each) {
        if (infoOf(each.op).target != TargetKind::Variable || !splits[each.target] ||
            each.op == Op::Clear)
            return;
        const auto index = function.constantOf(each.operands[0]);
        splits[each.target] = (each.op == Op::Get || each.op == Op::Set) && index &&
                              index->asInteger() >= 0 &&
                              index->asInteger() < function.variables[each.target].length;
    });
    return splits;
}

} // namespace

bool canSplitArrays(const Function& function) {
    return std::ranges::count(splittableOf(function), true) > 0;
}

Function splitArrays(const Function& function) {
    const std::vector<bool> splits = splittableOf(function);
    Builder b;
    std::vector<std::vector<int>> elements(splits.size());
    for (size_t index = 0; index < splits.size(); ++index) {
        const Variable& array = function.variables[index];
        for (int count = splits[index] ? array.length : 0; count > 0; --count)
            elements[index].push_back(b.addVariable({array.name, array.type}));
    }
    const auto replace = [&](const Instruction& each,
                             const Values& operands) -> std::optional<Values> {
        if (infoOf(each.op).target != TargetKind::Variable || !splits[each.target])
            return std::nullopt;
        if (each.op == Op::Clear) {
            for (const int element : elements[each.target]) b.clear(element);
            return Values{};
        }
        const int element = elements[each.target][b.constantOf(operands[0]).value().asInteger()];
        if (each.op == Op::Get) return Values{b.get(element)};
        b.set(element, operands[1]);
        return Values{};
    };
    Copier(b, function).copy(function.body, replace);
    return b.finish();
}

} // namespace brook::passes

#include "passes/drop_bounds_tests.h"

#include "passes/copier.h"

#include <algorithm>

namespace brook::passes {

using namespace ir;
using analysis::Polynomial;

analysis::Assumptions dropBoundsTests(Function& body, const SymbolOf& symbolOf) {
    std::map<Value, Polynomial> sizes;
    std::map<Value, analysis::Atom> ends; ///< Of the launch, for each position.
    std::set<analysis::Atom> tested;
    std::map<const Instruction*, bool> outcomes;
    analysis::Assumptions assumptions;
    bool isPastLoop = false;
    walk(body.body, [&](const Instruction& each) {
        isPastLoop |= each.op == Op::Loop;
        if (each.op == Op::Position) ends[each.results[0]] = symbolOf(each, 0);
        if (each.op == Op::Read || each.op == Op::Extent)
            for (size_t field = 0; field < each.results.size(); ++field)
                if (const analysis::Atom symbol = symbolOf(each, field); symbol.id >= 0)
                    sizes[each.results[field]] = symbol;
        if (isPastLoop || (each.op != Op::Lt && each.op != Op::Le)) return;

        // The test is `position < size`, or its opposite, `size <= position`.
        const bool holds = each.op == Op::Lt;
        const Value position = each.operands[holds ? 0 : 1];
        const Value size = each.operands[holds ? 1 : 0];
        if (!ends.contains(position)) return;
        if (const auto known = body.constantOf(size); known && known->asInteger() > 1)
            sizes[size] = known->asInteger();
        if (!sizes.contains(size) || !tested.insert(ends.at(position)).second) return;
        outcomes[&each] = holds;
        assumptions.insert(sizes.at(size) - ends.at(position));
    });

    Builder b;
    Copier(b, body).copy(body.body,
                         [&](const Instruction& each, const Values&) -> std::optional<Values> {
                             if (!outcomes.contains(&each)) return std::nullopt;
                             return Values{b.boolean(outcomes.at(&each))};
                         });
    body = b.finish();
    return assumptions;
}

} // namespace brook::passes

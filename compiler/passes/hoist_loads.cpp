#include "passes/hoist_loads.h"

#include "analysis/counted_loads.h"
#include "passes/copier.h"

namespace brook::passes {
namespace {

using namespace ir;

class LoadHoister {
public:
    explicit LoadHoister(const Function& source) : source_(source), copier_(b_, source) {}

    Function run() {
        copier_.copyAroundInnermostLoops(source_.body, [&](const Instruction& loop) {
            copyInnermost(analysis::CountedLoads(source_, loop));
        });
        return b_.finish();
    }

private:
    void copyInnermost(const analysis::CountedLoads& loop) {
        // Each takes a register throughout the loop, even if no iteration needs it.
        constexpr size_t mostValues = 4;
        Values fixed;
        for (const Instruction& statement : loop.loop().blocks[0])
            for (const Block& arm : statement.blocks)
                walk(arm, [&](const Instruction& each) {
                    if (each.op == Op::Gather && loop.isPredictable(each.results[0]) &&
                        !loop.moves(each.results[0]) &&
                        fixed.size() + each.results.size() <= mostValues)
                        fixed.insert(fixed.end(), each.results.begin(), each.results.end());
                });
        std::map<const Instruction*, Values> hoisted;
        for (const Instruction* each : loop.sliceOf(fixed)) {
            copier_.copy({each, 1});
            for (const Value result : each->results)
                hoisted[each].push_back(copier_.valueFor(result));
        }
        copier_.copy({&loop.loop(), 1},
                     [&](const Instruction& each, const Values&) -> std::optional<Values> {
                         if (!hoisted.contains(&each)) return std::nullopt;
                         return hoisted.at(&each);
                     });
    }

    const Function& source_;
    Builder b_;
    Copier copier_;
};

} // namespace

Function hoistLoads(const Function& body) { return LoadHoister(body).run(); }

} // namespace brook::passes

#include "passes/hoist_checks.h"

#include "passes/copier.h"

#include <algorithm>

namespace brook::passes {
namespace {

using namespace ir;

class CheckHoister {
public:
    CheckHoister(const Function& source, const analysis::RaggedLoop& ragged)
        : source_(source), ragged_(ragged), copier_(b_, source) {
        // Ahead of the loop's test, the counter may have reached the end.
        bool isTested = false;
        walk(ragged.loads.loop().blocks[0], [&](const Instruction& each) {
            isTested |= &each == ragged.loads.test();
            if (isTested && each.op == Op::Gather && each.operands[0] == counter())
                gathers_.push_back(&each);
        });
    }

    Function run() {
        if (gathers_.empty()) return source_;
        copy(source_.body);
        return b_.finish();
    }

private:
    static constexpr int inRange = Proven::notNegative(0) | Proven::belowExtent(0);

    Value counter() const { return ragged_.counter.get->results[0]; }

    void copy(const Block& block) {
        for (const Instruction& each : block) {
            b_.setLocation(each.location);
            if (&each == &ragged_.loads.loop())
                emitBothLoops(each);
            else if (std::ranges::count(ragged_.enclosing, &each) > 0)
                copier_.copyControl(each, [&](const Block& inner) { copy(inner); });
            else
                copier_.copy({&each, 1});
        }
    }

    void emitBothLoops(const Instruction& loop) {
        for (const Instruction* each : ragged_.loads.sliceOf({&ragged_.end, 1}))
            copier_.copy({each, 1});
        const Value end = copier_.valueFor(ragged_.end);
        Value isInside = b_.le(b_.i32(0), b_.get(copier_.variableFor(ragged_.counter.get->target)));
        for (const Instruction* gather : gathers_) {
            const Value extent =
                b_.emitValue({.op = Op::Extent, .target = gather->target}, Scalar::I32);
            isInside = b_.bitAnd(isInside, b_.le(end, extent));
        }
        const auto withoutClamp = [&](const Instruction& each,
                                      const Values& operands) -> std::optional<Values> {
            if (std::ranges::count(gathers_, &each) == 0) return std::nullopt;
            Instruction gather = copier_.translated(each, operands);
            gather.proven |= inRange;
            return b_.emit(std::move(gather), copier_.resultTypesOf(each));
        };
        b_.ifThen(
            isInside, [&] { copier_.copy({&loop, 1}, withoutClamp); },
            [&] { copier_.copy({&loop, 1}); });
    }

    const Function& source_;
    const analysis::RaggedLoop& ragged_;
    Builder b_;
    Copier copier_;
    std::vector<const Instruction*> gathers_; ///< Those whose subscript along x is the counter.
};

} // namespace

Function hoistChecks(const Function& body, const analysis::RaggedLoop& loop) {
    return CheckHoister(body, loop).run();
}

} // namespace brook::passes

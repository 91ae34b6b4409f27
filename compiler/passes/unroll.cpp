#include "passes/unroll.h"

#include "passes/copier.h"

#include <algorithm>

namespace brook::passes {
namespace {

using namespace ir;

/// Trades constant subscripts against code size and compile time.
constexpr int64_t mostIterations = 32;

class Unroller {
public:
    Unroller(const Function& source, std::span<const Parameter> parameters,
             analysis::Guards& guards, int64_t mostAdded)
        : source_(source), invariants_(source, parameters), forms_(source, invariants_),
          copier_(b_, source), guards_(guards), mostAdded_(mostAdded) {}

    Function run() {
        choose(source_.body);
        copy(source_.body);
        return b_.finish();
    }

private:
    bool subscripts(const Block& block) const {
        bool found = false;
        walk(block, [&](const Instruction& instruction) {
            const bool isVariable = infoOf(instruction.op).target == TargetKind::Variable &&
                                    instruction.op != Op::Clear;
            found |= instruction.op == Op::Gather ||
                     (isVariable && source_.variables[instruction.target].isArray());
        });
        return found;
    }

    /// The loop's trip count, or zero unless it is short and fixed.
    int64_t iterationsOf(const Instruction& loop) const {
        const analysis::CountedLoop* count =
            loop.op == Op::Loop ? forms_.countOf(loop.target) : nullptr;
        if (!count || count->hasOtherExits || !count->distance.isConstant()) return 0;
        // Invariants are numbered anew in the copy, so no guard can name one.
        for (const analysis::Guard& guard : count->guards)
            if (guard.magnitude.has(analysis::Atom::Kind::Invariant)) return 0;
        const int64_t iterations = (count->distance.constantTerm() + count->step - 1) / count->step;
        return iterations > 0 && iterations <= mostIterations && subscripts(loop.blocks[0])
                   ? iterations
                   : 0;
    }

    /// Works from the inside out, and gives the block's new size.
    int64_t choose(const Block& block) {
        int64_t size = 0;
        for (const Instruction& instruction : block) {
            int64_t inner = 0;
            for (const Block& nested : instruction.blocks) inner += choose(nested);
            if (const int64_t iterations = iterationsOf(instruction);
                iterations > 0 && added_ + inner * (iterations - 1) <= mostAdded_) {
                chosen_[&instruction] = iterations;
                added_ += inner * (iterations - 1);
                inner *= iterations;
            }
            size += 1 + inner;
        }
        return size;
    }

    void copy(std::span<const Instruction> instructions) {
        for (const Instruction& instruction : instructions) {
            b_.setLocation(instruction.location);
            if (chosen_.contains(&instruction))
                unroll(instruction);
            else if (infoOf(instruction.op).effect == Effect::Control)
                copier_.copyControl(instruction, [&](const Block& nested) { copy(nested); });
            else
                copier_.copy({&instruction, 1});
        }
    }

    void unroll(const Instruction& loop) {
        const analysis::CountedLoop& count = *forms_.countOf(loop.target);
        guards_.insert(count.guards.begin(), count.guards.end());
        const std::span body(loop.blocks[0]);
        for (int64_t iteration = 0; iteration < chosen_.at(&loop); ++iteration) {
            copy(body.first(count.test));
            copy(body.subspan(count.test + 1));
        }
    }

    const Function& source_;
    analysis::Invariants invariants_;
    analysis::AffineForms forms_;
    Builder b_;
    Copier copier_;
    analysis::Guards& guards_;
    int64_t mostAdded_;
    std::map<const Instruction*, int64_t> chosen_;
    int64_t added_ = 0;
};

} // namespace

Function unrollShortLoops(const Function& function, std::span<const Parameter> parameters,
                          analysis::Guards& guards, int64_t mostAdded) {
    return Unroller(function, parameters, guards, mostAdded).run();
}

} // namespace brook::passes

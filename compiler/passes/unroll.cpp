#include "passes/unroll.h"

#include "passes/copier.h"
#include "passes/simplify.h"

#include <algorithm>

namespace brook::passes {
namespace {

using namespace ir;

/// Trades constant subscripts against code size and compile time.
constexpr int64_t mostIterations = 32;

bool subscripts(const Function& function, const Block& block) {
    bool found = false;
    walk(block, [&](const Instruction& instruction) {
        const bool isVariable =
            infoOf(instruction.op).target == TargetKind::Variable && instruction.op != Op::Clear;
        found |= instruction.op == Op::Gather ||
                 (isVariable && function.variables[instruction.target].isArray());
    });
    return found;
}

/// The arrays that hold members of a `<>` stream's element, or of a struct as small as a matrix.
std::set<int> memberArraysOf(const Function& function) {
    std::set<Value> fields;
    std::set<int> arrays;
    constexpr int largestMatrix = 6 * 6;
    for (int index = 0; index < std::ssize(function.variables); ++index)
        if (const Variable& each = function.variables[index];
            each.isArray() && each.length <= largestMatrix && each.storage == Storage::Private &&
            each.declaration && !each.declaration->members.empty())
            arrays.insert(index);
    walk(function.body, [&](const Instruction& each) {
        if (each.op == Op::Read) fields.insert(each.results.begin(), each.results.end());
        if (each.op == Op::Set && each.operands.size() == 2 && fields.contains(each.operands[1]) &&
            function.variables[each.target].storage == Storage::Private)
            arrays.insert(each.target);
    });
    return arrays;
}

/// Other than in such arrays, the front end compares a clamped subscript with each field's number.
bool picksFields(const Function& function, const Block& block, const std::set<int>& arrays) {
    constexpr int fewestFields = 3;
    std::map<Value, int> comparisons;
    bool found = false;
    walk(block, [&](const Instruction& each) {
        if ((each.op == Op::Get || each.op == Op::Set) && arrays.contains(each.target))
            found |= !function.constantOf(each.operands[0]);
        if (each.op == Op::Min) comparisons[each.results[0]] = 0;
        if (each.op == Op::Eq && function.constantOf(each.operands[1]) &&
            comparisons.contains(each.operands[0]))
            found |= ++comparisons[each.operands[0]] >= fewestFields;
    });
    return found;
}

class Unroller {
public:
    using Gains = std::function<bool(const Function&, const Block& loop)>;

    /// Without `guards`, it takes only loops that need none.
    Unroller(const Function& source, std::span<const Parameter> parameters,
             analysis::Guards* guards, int64_t mostAdded, Gains gains)
        : source_(source), invariants_(source, parameters), forms_(source, invariants_),
          copier_(b_, source), guards_(guards), mostAdded_(mostAdded), gains_(std::move(gains)) {}

    Function run() {
        choose(source_.body);
        copy(source_.body);
        return b_.finish();
    }

private:
    /// The loop's trip count, or zero unless it is short and fixed.
    int64_t iterationsOf(const Instruction& loop) const {
        const analysis::CountedLoop* count =
            loop.op == Op::Loop ? forms_.countOf(loop.target) : nullptr;
        if (!count || count->hasOtherExits || !count->distance.isConstant()) return 0;
        // Invariants are numbered anew in the copy, so no guard can name one.
        for (const analysis::Guard& guard : count->guards)
            if (!guards_ || guard.magnitude.has(analysis::Atom::Kind::Invariant)) return 0;
        const int64_t iterations = (count->distance.constantTerm() + count->step - 1) / count->step;
        return iterations > 0 && iterations <= mostIterations && gains_(source_, loop.blocks[0])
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
        if (guards_) guards_->insert(count.guards.begin(), count.guards.end());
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
    analysis::Guards* guards_;
    int64_t mostAdded_;
    Gains gains_;
    std::map<const Instruction*, int64_t> chosen_;
    int64_t added_ = 0;
};

} // namespace

Function unrollShortLoops(const Function& function, std::span<const Parameter> parameters,
                          analysis::Guards& guards, int64_t mostAdded) {
    return Unroller(function, parameters, &guards, mostAdded, subscripts).run();
}

bool picksFieldsInLoop(const Function& function) {
    return contains(function.body, Op::Loop) &&
           picksFields(function, function.body, memberArraysOf(function));
}

Function unrollFieldLoops(const Function& function, std::span<const Parameter> parameters) {
    // Most of what it adds is folded away at once.
    constexpr int64_t mostAdded = 16384;
    const auto unrolled = [&](const Function& source) {
        const auto gains = [arrays = memberArraysOf(source)](const Function& whole,
                                                             const Block& loop) {
            return picksFields(whole, loop, arrays);
        };
        return Unroller(source, parameters, nullptr, mostAdded, gains).run();
    };
    // The count of a loop over a triangle is known once the loop around it has gone.
    Function once = unrolled(function);
    return picksFieldsInLoop(once) ? unrolled(simplify(once)) : once;
}

} // namespace brook::passes

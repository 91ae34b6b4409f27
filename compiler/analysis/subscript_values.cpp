#include "analysis/subscript_values.h"

#include "ir/builtins.h"
#include "ir/fold.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace brook::analysis {
namespace {

using namespace ir;
using Known = std::optional<Ramp>;
/// What the variables hold. Empty where no position gets.
using State = std::optional<std::vector<Known>>;

double numberOf(Constant value) {
    return isFloat(value.type)    ? value.asDouble()
           : isSigned(value.type) ? static_cast<double>(value.asInteger())
                                  : static_cast<double>(value.bits);
}

/// Sums of such numbers are exact in every type.
bool isExact(Constant value) {
    const double number = numberOf(value);
    return std::abs(number) < (isFloat(value.type) ? 0x1p22 : 0x1p33) &&
           2 * number == std::floor(2 * number);
}

void merge(State& into, const State& other) {
    if (!into) {
        into = other;
        return;
    }
    for (size_t index = 0; other && index < other->size(); ++index)
        if ((*into)[index] != (*other)[index]) (*into)[index].reset();
}

class Evaluator {
public:
    Evaluator(const Kernel& kernel, int dimension, int first, int last)
        : function_(kernel.body), fastMath_(kernel.fastMath), dimension_(dimension),
          span_(last - first), position_{Constant::fromInteger(Scalar::I32, first),
                                         Constant::fromInteger(Scalar::I32, last)},
          values_(function_.values.size()) {}

    auto run() {
        State state = std::vector<Known>(function_.variables.size());
        run(function_.body, state);
        return std::move(subscripts_);
    }

private:
    Known valueOf(Value value) const {
        const auto constant = function_.constantOf(value);
        return constant ? Ramp{*constant, *constant} : values_[value.id];
    }

    void run(const Block& block, State& state) {
        for (const Instruction& each : block) {
            if (!state) return;
            if (infoOf(each.op).effect == Effect::Control)
                runControl(each, state);
            else
                runPlain(each, *state);
        }
    }

    void runControl(const Instruction& control, State& state) {
        if (control.op == Op::Leave) {
            merge(leaving_[control.target], std::exchange(state, std::nullopt));
        } else if (control.op != Op::If) {
            run(control.blocks[0], state);
            merge(state, std::exchange(leaving_[control.target], std::nullopt));
        } else if (const Known condition = valueOf(control.operands[0])) {
            run(control.blocks[condition->first.bits ? 0 : 1], state);
        } else {
            State other = state;
            run(control.blocks[0], state);
            run(control.blocks[1], other);
            merge(state, other);
        }
    }

    void runPlain(const Instruction& each, std::vector<Known>& variables) {
        if (each.op == Op::Gather) {
            subscripts_[&each] = dimension_ < std::ssize(each.operands)
                                     ? valueOf(each.operands[dimension_])
                                     : std::nullopt;
        } else if (each.op == Op::Set && each.operands.size() == 1) {
            variables[each.target] = valueOf(each.operands[0]);
        } else if (each.op == Op::Get) {
            values_[each.results[0].id] = variables[each.target];
        } else if (each.op == Op::Position && each.index == dimension_) {
            values_[each.results[0].id] = position_;
        } else if (isOperator(each.op) || each.op == Op::Call) {
            values_[each.results[0].id] = compute(each);
        }
    }

    Known compute(const Instruction& each) const {
        const Scalar type = function_.typeOf(each.results[0]);
        if (each.op == Op::Select) {
            const Known condition = valueOf(each.operands[0]);
            return condition ? valueOf(each.operands[condition->first.bits ? 1 : 2]) : std::nullopt;
        }
        // A device may compute these to other bits.
        if (each.op == Op::Call
                ? builtinAt(each.target).name != "floor"
                : fastMath_ && isFloat(type) && (each.op == Op::Mul || each.op == Op::Div))
            return std::nullopt;
        std::vector<Constant> firsts;
        std::vector<Constant> lasts;
        for (const Value operand : each.operands) {
            const Known known = valueOf(operand);
            if (!known) continue;
            const Op decides = known->first.bits ? Op::Or : Op::And;
            if (type == Scalar::Bool && each.op == decides) return known;
            firsts.push_back(known->first);
            lasts.push_back(known->last);
        }
        if (firsts.size() < each.operands.size()) return std::nullopt;
        const auto first = fold(each, type, firsts);
        const auto last = fold(each, type, lasts);
        if (!first || !last) return std::nullopt;
        const Ramp result{*first, *last};
        return firsts == lasts || holdsBetween(each.op, firsts, lasts, result) ? Known(result)
                                                                               : std::nullopt;
    }

    /// Whether the result is a ramp, given the operands at both ends.
    bool holdsBetween(Op op, std::span<const Constant> firsts, std::span<const Constant> lasts,
                      const Ramp& result) const {
        if (op == Op::Eq || op == Op::Ne) {
            const double before = numberOf(firsts[0]) - numberOf(firsts[1]);
            const double after = numberOf(lasts[0]) - numberOf(lasts[1]);
            return result.isFixed() && (before == after || before * after > 0);
        }
        if (result.isFixed()) return op == Op::Lt || op == Op::Le || op == Op::Min || op == Op::Max;
        // None of these rises by more than one in a step. So if it rises by the span, no step is
        // less.
        const bool isLastFixed = firsts.back() == lasts.back();
        const bool hasOneRamp = isLastFixed || firsts[0] == lasts[0];
        const bool isLowMask = isLastFixed && (lasts.back().bits & (lasts.back().bits + 1)) == 0;
        const bool isGentle = op == Op::Min || op == Op::Max || op == Op::Convert ||
                              op == Op::Call || (op == Op::Add && hasOneRamp) ||
                              ((op == Op::Sub || op == Op::Rem || isBorder(op)) && isLastFixed) ||
                              (op == Op::And && isLowMask);
        return isGentle && result.first.type != Scalar::Bool &&
               std::ranges::all_of(firsts, isExact) && isExact(result.first) &&
               isExact(result.last) && numberOf(result.last) - numberOf(result.first) == span_;
    }

    const Function& function_;
    bool fastMath_;
    int dimension_;
    int span_;
    Ramp position_;
    std::vector<Known> values_;
    std::map<int, State> leaving_; ///< By label.
    std::map<const Instruction*, Known> subscripts_;
};

} // namespace

std::map<const Instruction*, std::optional<Ramp>> subscriptsAt(const Kernel& kernel, int dimension,
                                                               int first, int last) {
    return Evaluator(kernel, dimension, first, last).run();
}

} // namespace brook::analysis

#include "analysis/float_ranges.h"

#include "analysis/range_arithmetic.h"
#include "ir/builtins.h"

#include <algorithm>
#include <cmath>

namespace brook::analysis {

using namespace ir;

constexpr size_t mostPiecesOfFloat = 6;

std::vector<Range> FloatRanges::integersOf(Value value) {
    constexpr int mostStepsOfFloats = 200;
    const Instruction* definition = integers_.definitionOf(value);
    if (!definition || (definition->op != Op::Convert && !isComparison(definition->op)) ||
        !isFloat(kernel_.body.typeOf(definition->operands[0])))
        return {};
    // An integer under a float may itself come from floats.
    if (depth_ == 0) stepsLeft_ = mostStepsOfFloats;
    ++depth_;
    const Pieces lefts = find(definition->operands[0]);
    const Pieces rights =
        definition->op == Op::Convert || lefts.empty() ? Pieces{} : find(definition->operands[1]);
    --depth_;

    std::vector<Range> pieces;
    const Scalar type = kernel_.body.typeOf(value);
    const auto converted = [limits = Range::ofType(type)](double number) {
        return std::clamp(static_cast<Wide>(std::clamp(number, -0x1p65, 0x1p65)), limits.low,
                          limits.high);
    };
    for (const Interval a : lefts) {
        if (definition->op == Op::Convert && type != Scalar::Bool)
            pieces.push_back({converted(a.low), converted(a.high)});
        for (const Interval b : rights) {
            const bool areEqual = a.low == b.high && a.high == b.low;
            const bool overlap = a.low <= b.high && b.low <= a.high;
            pieces.push_back(definition->op == Op::Lt   ? Range{a.high < b.low, a.low < b.high}
                             : definition->op == Op::Le ? Range{a.high <= b.low, a.low <= b.high}
                             : definition->op == Op::Eq ? Range{areEqual, overlap}
                                                        : Range{!overlap, !areEqual});
        }
    }
    return pieces;
}

FloatRanges::Pieces FloatRanges::find(Value value) {
    const Instruction* definition = integers_.definitionOf(value);
    const auto known = definition
                           ? source_(*definition, std::ranges::find(definition->results, value) -
                                                      definition->results.begin())
                           : kernel_.body.constantOf(value);
    Pieces pieces = known              ? Pieces{{known->asDouble(), known->asDouble()}}
                    : --stepsLeft_ > 0 ? compute(*definition)
                                       : Pieces{};
    // Rounding keeps the order, so the rounded ends bound the rounded values.
    for (Interval& each : pieces) {
        if (kernel_.body.typeOf(value) == Scalar::F32)
            each = {static_cast<float>(each.low), static_cast<float>(each.high)};
        if (!std::isfinite(each.low) || !std::isfinite(each.high)) return {};
    }
    return pieces.size() > mostPiecesOfFloat ? Pieces{} : pieces;
}

FloatRanges::Pieces FloatRanges::compute(const Instruction& definition) {
    const Values& x = definition.operands;
    Pieces pieces;
    if (definition.op == Op::Convert && !isFloat(kernel_.body.typeOf(x[0]))) {
        for (const Range& each : unionOf(integers_.piecesOf(x[0]), mostPiecesOfFloat)) {
            // Beyond this, a long would be rounded twice here.
            if (each.low < -(Wide{1} << 53) || each.high > Wide{1} << 53) return {};
            pieces.push_back({static_cast<double>(each.low), static_cast<double>(each.high)});
        }
        return pieces;
    }
    if (definition.op == Op::Select) {
        const Range truth = integers_.of(x[0]);
        for (Wide holds = truth.low; holds <= truth.high; ++holds) {
            const Pieces arm = find(x[holds != 0 ? 1 : 2]);
            if (arm.empty()) return {};
            pieces.insert(pieces.end(), arm.begin(), arm.end());
        }
        return pieces;
    }
    if ((!isOperator(definition.op) && definition.op != Op::Call) || x.size() > 2 ||
        !std::ranges::all_of(x, [&](Value each) { return isFloat(kernel_.body.typeOf(each)); }))
        return {};
    const Pieces lefts = find(x[0]);
    for (const Interval right : x.size() == 1 || lefts.empty() ? Pieces(1) : find(x[1]))
        for (const Interval left : lefts) {
            const Pieces some = apply(definition, left, right);
            if (some.empty()) return {};
            pieces.insert(pieces.end(), some.begin(), some.end());
        }
    return pieces;
}

FloatRanges::Pieces FloatRanges::apply(const Instruction& operation, Interval a, Interval b) const {
    const auto atCorners = [&](const auto& function) {
        const auto [low, high] = std::minmax({function(a.low, b.low), function(a.low, b.high),
                                              function(a.high, b.low), function(a.high, b.high)});
        // Under --fast-math, a device may leave a product unrounded, or divide roughly.
        const double slack = kernel_.fastMath ? 0x1p-20 : 0;
        return Pieces{{low - std::abs(low) * slack, high + std::abs(high) * slack}};
    };
    switch (operation.op) {
    case Op::Convert: return {a};
    case Op::Neg: return {{-a.high, -a.low}};
    case Op::Add: return {{a.low + b.low, a.high + b.high}};
    case Op::Sub: return {{a.low - b.high, a.high - b.low}};
    case Op::Min: return {{std::min(a.low, b.low), std::min(a.high, b.high)}};
    case Op::Max: return {{std::max(a.low, b.low), std::max(a.high, b.high)}};
    case Op::Mul: return atCorners(std::multiplies());
    case Op::Div: return b.low > 0 || b.high < 0 ? atCorners(std::divides()) : Pieces{};
    case Op::Call: break;
    default: return {};
    }
    const std::string_view name = builtinAt(operation.target).name;
    if (name == "floor") return {{std::floor(a.low), std::floor(a.high)}};
    if (name == "ceil") return {{std::ceil(a.low), std::ceil(a.high)}};
    if (name == "trunc") return {{std::trunc(a.low), std::trunc(a.high)}};
    if (name == "round" || name == "rint") return {{std::floor(a.low), std::ceil(a.high)}};
    if (name == "fabs") return {{std::max({a.low, -a.high, 0.0}), std::max(-a.low, a.high)}};
    if (name != "fmod" || a.low < 0 || b.low <= 0) return {};
    if (b.low != b.high || a.high - a.low >= b.low) return {{0, b.high}};
    const Interval ends{std::fmod(a.low, b.low), std::fmod(a.high, b.low)};
    return ends.low <= ends.high ? Pieces{ends} : Pieces{{ends.low, b.low}, {0, ends.high}};
}

} // namespace brook::analysis

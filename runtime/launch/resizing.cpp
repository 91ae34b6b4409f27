#include "launch/resizing.h"

#include "support/text.h"

#include <algorithm>

namespace brook::runtime {
namespace {

/// Pairs from the slowest dimension. While `fits` refuses that, the shape of higher rank gives up a
/// leading extent of 1. `fits` takes the paired extents, and whether the stream's rank is lower.
template <typename Fits>
std::optional<int> findShift(const Box& box, int rank, const Extents& positions, const Fits& fits) {
    if (box.extents == positions) return 0;
    for (int ownRank = box.rank;;) {
        const int shift = rank - ownRank;
        const auto isOne = [](int32_t extent) { return extent == 1; };
        const bool keepsAll =
            std::all_of(box.extents.begin(), box.extents.begin() + std::max(-shift, 0), isOne);
        if (keepsAll && fits(shifted(box.extents, shift, 1), shift > 0)) return shift;
        if (shift > 0 && positions[rank - 1] == 1)
            --rank;
        else if (shift < 0 && box.extents[ownRank - 1] == 1)
            --ownRank;
        else
            return std::nullopt;
    }
}

bool divides(int32_t part, int32_t whole) { return part == 0 ? whole == 0 : whole % part == 0; }

/// The advice for an input that does not fit.
std::string wayOut(const Box& input, int rank, const Extents& positions) {
    const std::string shape = describe(shapeOf(rank, positions));
    if (input.count() == codegen::productOf(positions))
        return concat("to keep its elements in order, pass brook::reshape of it to ", shape);
    Box raised = input;
    raised.rank = rank;
    if (input.rank < rank && readsEveryElement(raised, rank, positions))
        return concat("to repeat it in the slower dimensions, give it the shape ",
                      describe(raised.shape()));
    return concat("give it the shape ", shape, ", pass a domain, or read it as a gather array");
}

const char* brokenRule(const Box& input, int rank, const Extents& positions) {
    const auto rankWithoutOnes = [](const Extents& extents) {
        int kept = ir::maxRank;
        while (kept > 1 && extents[kept - 1] == 1) --kept;
        return kept;
    };
    if (input.rank == rank || rankWithoutOnes(input.extents) == rankWithoutOnes(positions))
        return "an input is resized only by a whole factor in each dimension";
    return input.rank < rank
               ? "an input of lower rank must match the slowest extents, or have 1 there"
               : "an input of higher rank must have 1 in its extra dimensions, and whole factors "
                 "in the others";
}

} // namespace

std::optional<int> shiftOfInput(const Box& input, int rank, const Extents& positions) {
    return findShift(input, rank, positions, [&](const Extents& paired, bool isLower) {
        return std::ranges::equal(paired, positions, [&](int32_t in, int32_t out) {
            return in == out || in == 1 || (!isLower && (divides(in, out) || divides(out, in)));
        });
    });
}

std::optional<int> shiftOfResult(const Box& result, int rank, const Extents& positions) {
    return findShift(result, rank, positions, [&](const Extents& paired, bool /*isLower*/) {
        return std::ranges::equal(paired, positions, divides);
    });
}

bool readsEveryElement(const Box& input, int rank, const Extents& positions) {
    const auto shift = shiftOfInput(input, rank, positions);
    return shift &&
           std::ranges::equal(shifted(input.extents, *shift, 1), positions, std::less_equal());
}

void requireFittingInputs(const Call& call, int rank, const Extents& positions) {
    for (int index = 0; index < call.parameterCount(); ++index) {
        if (call.parameter(index).kind != ir::ParameterKind::Input) continue;
        const Box& input = *call.box(index);
        if (input.extents == positions || input.count() == 0 ||
            shiftOfInput(input, rank, positions))
            continue;
        Call::refuse(concat(call.describe(index), " does not fit the call's shape ",
                            describe(shapeOf(rank, positions)), ": ",
                            brokenRule(input, rank, positions), "; ",
                            wayOut(input, rank, positions)));
    }
}

} // namespace brook::runtime

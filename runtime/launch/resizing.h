// Which shapes fit a call's positions, and how their dimensions pair up.
//
// A pairing is a shift: dimension d of the positions goes with dimension d - shift of the stream,
// both counted from x.
#pragma once

#include "launch/call.h"

namespace brook::runtime {

/// For an input of a call over these positions. Nothing if its shape does not fit them.
std::optional<int> shiftOfInput(const Box& input, int rank, const Extents& positions);
/// For the result of a reduction over this shape. Nothing if it does not cut that into blocks.
std::optional<int> shiftOfResult(const Box& result, int rank, const Extents& positions);

/// A stream's extents or strides along the dimensions of the positions.
template <typename Number>
std::array<Number, ir::maxRank> shifted(const std::array<Number, ir::maxRank>& own, int shift,
                                        Number missing) {
    std::array<Number, ir::maxRank> paired{};
    for (int dimension = 0; dimension < ir::maxRank; ++dimension) {
        const int index = dimension - shift;
        paired[dimension] = index >= 0 && index < ir::maxRank ? own[index] : missing;
    }
    return paired;
}

/// Whether the input fits, and each of its elements is read at some position.
bool readsEveryElement(const Box& input, int rank, const Extents& positions);

/// Throws Failure unless every input that has elements fits.
void requireFittingInputs(const Call& call, int rank, const Extents& positions);

} // namespace brook::runtime

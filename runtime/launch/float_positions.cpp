#include "launch/float_positions.h"

#include "support/text.h"

namespace brook::runtime {
namespace {

constexpr int32_t exactInFloat = 1 << 24;

bool isTooLong(int floatDimensions, const Extents& extents) {
    for (int dimension = 0; floatDimensions >> dimension != 0; ++dimension)
        if ((floatDimensions >> dimension & 1) != 0 && extents[dimension] > exactInFloat)
            return true;
    return false;
}

[[noreturn]] void refuseFloats(const std::string& fault) {
    Call::refuse(concat(fault, ", since a float counts only to ", exactInFloat,
                        "; use instance() and integer subscripts, or more dimensions"));
}

} // namespace

void requireExactPositions(const Call& call, const Extents& end) {
    if (isTooLong(call.kernel().ir.floatDimensions, end))
        refuseFloats("indexof cannot name every position of this call");
    for (int index = 0; index < call.parameterCount(); ++index) {
        const ir::Parameter& parameter = call.parameter(index);
        if (parameter.floatDimensions != 0 &&
            isTooLong(parameter.floatDimensions, call.box(index)->extents))
            refuseFloats(concat(parameter.rank > 0 ? "a float subscript" : "indexof",
                                " cannot name every element of ", call.describe(index)));
    }
}

} // namespace brook::runtime

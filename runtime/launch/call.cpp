#include "launch/call.h"

#include "base/failure.h"

namespace brook::runtime {

int Call::first(ir::ParameterKind kind) const {
    for (int index = 0; index < parameterCount(); ++index)
        if (parameter(index).kind == kind && box(index)) return index;
    return -1;
}

int Call::largestInput() const {
    int largest = first(ir::ParameterKind::Input);
    for (int index = largest + 1; index < parameterCount(); ++index)
        if (parameter(index).kind == ir::ParameterKind::Input &&
            box(index)->count() > box(largest)->count())
            largest = index;
    return largest;
}

std::string Call::describe(int index) const {
    return concat('\'', parameter(index).name, "' of shape ",
                  runtime::describe(box(index)->shape()));
}

void Call::requireElements() const {
    for (int index = 0; index < parameterCount(); ++index)
        if (reads(index) && box(index)->count() == 0)
            refuse(concat(describe(index), " has no element to read"));
}

void Call::refuse(const std::string& message) {
    throw Failure(message, BR_ERROR_INVALID_PARAMATER);
}

} // namespace brook::runtime

#pragma once

#include "types.h"

namespace brook::algorithms {

void fillWith(Out to, Value value, const char* name);
/// A new int stream, which holds each element's position in x.
stream positionsBeside(In model, const Shape& shape);

} // namespace brook::algorithms

#include "module/signature.h"

namespace brook::module {

std::string Signature::uses() const {
    using enum ParameterKind;
    std::string letters;
    for (const Parameter& parameter : parameters) {
        const ParameterKind kind = parameter.kind;
        const bool isWritten = kind == Output || kind == Scatter || kind == Result;
        letters += kind == Packed ? 'p' : isWritten ? 'w' : 'r';
    }
    return letters;
}

} // namespace brook::module

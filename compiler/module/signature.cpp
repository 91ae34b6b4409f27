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

// Since `reduce` is a keyword, no instance of a generic kernel has such a name.
std::string nameOfPart(const std::string& kernel, const std::string& job) {
    return kernel + "<reduce: " + job + '>';
}

bool isNameOfPart(const std::string& name) { return name.find("<reduce: ") != std::string::npos; }

} // namespace brook::module

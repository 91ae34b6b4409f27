// Where a kernel or a type stands among the host's namespaces.
#pragma once

#include <string>
#include <vector>

namespace brook::frontend {

struct Placement {
    /// From the outermost, each as C++ opens it: "namespace a", "inline namespace b", "namespace".
    std::vector<std::string> namespaces;
    bool isPrivate = false; ///< It is static, or in an unnamed namespace.

    /// C++ that puts these declarations in the same namespace.
    std::string around(const std::string& declarations) const {
        std::string text;
        for (const std::string& head : namespaces) text += head + " {\n";
        text += declarations;
        for (size_t depth = 0; depth < namespaces.size(); ++depth) text += "}\n";
        return text;
    }
};

/// "f" for "a::b::f".
inline std::string unqualified(const std::string& name) {
    const size_t separator = name.rfind("::");
    return separator == std::string::npos ? name : name.substr(separator + 2);
}

} // namespace brook::frontend

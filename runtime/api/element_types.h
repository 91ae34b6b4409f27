// Whether the host's type and a kernel's are the same, and whether host memory suits a stream.
#pragma once

#include "ir/ir.h"

#include <brook/core/element.h>

namespace brook::runtime {

/// The type of an element, as far as it is known. It does not own its texts.
struct TypeId {
    size_t size = 0;
    std::string_view name{}; ///< Of a scalar or a vector, or of an enum's underlying type.
    /// "ns::Body" for a struct, an array of them or an enum; "float4" for an array of those.
    std::string_view spelling{};

    static TypeId of(const detail::ElementType& type);
    static TypeId of(const ir::Element& element);

    /// Such a type matches any other of its size.
    bool isUnknown() const { return name.empty() && spelling.empty(); }
    /// An enum matches an integer of either sign, and an array a vector of the same scalars.
    bool matches(const TypeId& other) const { return *this == other || matchesLoosely(other); }
    /// Of types that match: whether C++ would take them for the same.
    bool isSpelledAs(const TypeId& other) const;
    bool operator==(const TypeId&) const = default;
    std::string describe() const;

private:
    bool matchesLoosely(const TypeId& other) const;
};

/// Whether both are structs, and of one size, but not the same.
bool areLookalikes(const TypeId& one, const TypeId& other);

/// Why host memory with these `contents` (see HostArray) cannot stand for `count` such elements.
/// Empty if it can.
std::string whyUnsuitable(const detail::ElementType& contents, const TypeId& element,
                          int64_t count);

} // namespace brook::runtime

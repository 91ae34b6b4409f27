// Element types as the C API describes them.
#pragma once

#include "module/signature.h"

#include <brook/brook_c.h>
#include <brook/core/element.h>

#include <deque>
#include <string_view>

namespace brook::runtime::c {

/// A scalar or a vector, or null for any other name.
const brook_type* builtInType(std::string_view name);

/// Owns the descriptions of one module's arrays and structs.
class TypeTable {
public:
    /// It points into `type`.
    const brook_type* describe(const module::Type& type);

private:
    std::deque<brook_type> types_;
    std::deque<std::vector<brook_field>> fields_;
};

/// `type` or a part of it, or null.
const brook_type* partNamed(const brook_type& type, std::string_view name);
/// Whether they have the same parts, under the same names and at the same places.
bool haveSameLayout(const brook_type& one, const brook_type& other);
detail::ElementType elementTypeOf(const brook_type& type);

} // namespace brook::runtime::c

// How a stream knows the type of its elements.
#ifndef BROOK_CORE_ELEMENT_H
#define BROOK_CORE_ELEMENT_H

#include "api.h"

namespace brook {
namespace detail {

struct ElementType {
    size_t size;
    const char* name; ///< Brook's name for it; null for a struct, which is checked by size alone.
    /// Of a struct, a text that ends in its name, or null. It chooses among a kernel's instances.
    const char* spelling;
};

template <typename T> struct ElementName {
    static const char* get() { return 0; }
};

template <typename T> const char* spellingOf() { return __PRETTY_FUNCTION__; }

template <typename T> ElementType elementTypeOf() {
    const char* const name = ElementName<T>::get();
    const ElementType type = {sizeof(T), name, name ? 0 : spellingOf<T>()};
    return type;
}

} // namespace detail
} // namespace brook

#define BROOK_DETAIL_ELEMENT(Type, name)                                                           \
    namespace brook {                                                                              \
    namespace detail {                                                                             \
    template <> struct ElementName<Type> {                                                         \
        static const char* get() { return name; }                                                  \
    };                                                                                             \
    }                                                                                              \
    }

#endif

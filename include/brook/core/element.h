// How a stream knows the type of its elements.
#ifndef BROOK_CORE_ELEMENT_H
#define BROOK_CORE_ELEMENT_H

#include "api.h"

namespace brook {
namespace detail {

struct ElementType {
    size_t size;
    const char* name; ///< Brook's name for it; null for a struct, of which only the size is known.
};

template <typename T> struct ElementName {
    static const char* get() { return 0; }
};

template <typename T> ElementType elementTypeOf() {
    const ElementType type = {sizeof(T), ElementName<T>::get()};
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

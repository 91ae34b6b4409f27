// How a stream knows the type of its elements.
#ifndef BROOK_CORE_ELEMENT_H
#define BROOK_CORE_ELEMENT_H

#include "api.h"

namespace brook {
namespace detail {

/// If `name` and `spelling` are both null, the type is known by its size alone.
struct ElementType {
    size_t size;
    /// Brook's name for a scalar or a vector. An enum has that of its underlying type.
    const char* name;
    /// For a struct or an enum, its name or a text from `spellingOf`. For an array, the same or
    /// Brook's name for its elements.
    const char* spelling;
};

template <typename T> struct ElementName {
    static const char* get() { return 0; }
};

template <typename T> const char* spellingOf() { return __PRETTY_FUNCTION__; }

/// The `name` and `spelling` of T's ElementType. For an array, they are those of its elements.
template <typename T, bool isEnum = __is_enum(T)> struct Names {
    typedef T Item;
    enum { IsArray = 0 };
    static const char* name() { return ElementName<T>::get(); }
    static const char* spelling() { return name() ? 0 : spellingOf<T>(); }
};
template <typename T> struct Names<T, true> {
    typedef T Item;
    enum { IsArray = 0 };
    static const char* name() { return ElementName<__underlying_type(T)>::get(); }
    static const char* spelling() { return spellingOf<T>(); }
};
template <typename T> struct Names<const T, false> : Names<T> {};
template <typename T, size_t length> struct Names<T[length], false> : Names<T> {
    enum { IsArray = 1 };
};
template <typename T, size_t length> struct Names<const T[length], false> : Names<T[length]> {};

template <typename T> ElementType elementTypeOf() {
    ElementType type = {sizeof(T), Names<T>::name(), Names<T>::spelling()};
    if (Names<T>::IsArray != 0 && type.name) {
        // Kernels may give an enum either sign, so an array of them is known by its size.
        type.spelling = type.spelling ? 0 : type.name;
        type.name = 0;
    }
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

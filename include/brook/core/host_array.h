// A pointer to the host's memory, with what its C++ type tells of that memory.
#ifndef BROOK_CORE_HOST_ARRAY_H
#define BROOK_CORE_HOST_ARRAY_H

#include "element.h"

namespace brook {

class BasicStream;

namespace detail {

/// `Void` is `void` or `const void`.
template <typename Void> class HostArray {
public:
    HostArray(Void* first) : first_(first), contents_(), itemBytes_(0) {}
    /// `volatile` makes this a worse match for an array than the next, which keeps its length.
    template <typename T>
    HostArray(volatile T* first)
        : first_(const_cast<T*>(first)), contents_(contentsOf<T>(0)),
          itemBytes_(bytesOf<typename Names<T>::Item>(0)) {}
    template <typename T, size_t length>
    HostArray(T (&array)[length])
        : first_(array), contents_(contentsOf<T>(sizeof array)),
          itemBytes_(sizeof(typename Names<T>::Item)) {}

    // For a vector, or any other object that converts to a pointer.
    template <typename T>
    HostArray(T& object, int T::* /*isClass*/ = 0)
        : first_(object), contents_(contentsOfObject<T>(&object)), itemBytes_(0) {}
    template <typename T>
    HostArray(const T& object, int T::* /*isClass*/ = 0)
        : first_(object), contents_(contentsOfObject<T>(&object)), itemBytes_(0) {}

    Void* first() const { return first_; }
    /// The type of the elements, but with the size of the whole array, or 0 if that is unknown.
    const ElementType& contents() const { return contents_; }
    /// The size of one of those elements, or 0.
    size_t itemBytes() const { return itemBytes_; }

private:
    // A pointer may be to an incomplete type.
    template <typename T> static size_t bytesOf(char (*)[sizeof(T)]) { return sizeof(T); }
    template <typename T> static size_t bytesOf(...) { return 0; }
    template <typename T> static ElementType contentsOf(size_t bytes) {
        const ElementType contents = {bytes, Names<T>::name(), Names<T>::spelling()};
        return contents;
    }
    template <typename T> static ElementType contentsOfObject(const void* /*object*/) {
        return Names<T>::name() ? contentsOf<T>(sizeof(T)) : ElementType();
    }
    struct AStreamIsNotHostMemory {};
    template <typename T> static AStreamIsNotHostMemory contentsOfObject(const BasicStream*);

    Void* first_;
    ElementType contents_;
    size_t itemBytes_;
};

typedef HostArray<const void> HostSource;
typedef HostArray<void> HostDestination;

} // namespace detail
} // namespace brook

#endif

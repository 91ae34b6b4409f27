// BrookGPU's description of an element: a list of fields that ends in __BRTNONE.
#ifndef BROOK_BROOKGPU_STREAM_TYPE_H
#define BROOK_BROOKGPU_STREAM_TYPE_H

#include "../core/element.h"

namespace brook {

enum StreamType {
    __BRTNONE = -1,
    __BRTSTREAM,
    __BRTFLOAT,
    __BRTFLOAT2,
    __BRTFLOAT3,
    __BRTFLOAT4,
    __BRTFIXED,
    __BRTFIXED2,
    __BRTFIXED3,
    __BRTFIXED4,
    __BRTSHORTFIXED,
    __BRTSHORTFIXED2,
    __BRTSHORTFIXED3,
    __BRTSHORTFIXED4,
    __BRTDOUBLE,
    __BRTDOUBLE2,
    __BRTCHAR,
    __BRTCHAR2,
    __BRTCHAR3,
    __BRTCHAR4,
    __BRTINT
};

BROOK_API unsigned getElementSize(StreamType type);

namespace detail {
BROOK_API const StreamType* fieldsOf(const ElementType& type);
}

/// A type that BrookGPU has no name for is described by its size, as floats or else as chars. A
/// stream that is made from the returned pointer still has exactly the type T.
template <typename T> const StreamType* getStreamType(T* /*unused*/ = 0) {
    return detail::fieldsOf(detail::elementTypeOf<T>());
}

} // namespace brook

#endif

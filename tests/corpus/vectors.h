// Between streams and the vectors that hold their values on the host.
#pragma once

#include "check.h"

template <class T>
brook::Stream<T> streamOf(const brook::Shape& shape, const std::vector<T>& values) {
    brook::Stream<T> stream(shape);
    stream.read(values.data());
    return stream;
}

template <class T> brook::Stream<T> streamOf(const std::vector<T>& values) {
    return streamOf(brook::Shape(values.size()), values);
}

template <class T> const T& clamped(const std::vector<T>& values, int index) {
    return values[std::clamp<int>(index, 0, values.size() - 1)];
}

template <class T> void expectAll(brook::Stream<T>& stream, const std::vector<T>& expected) {
    const std::vector<T> got = check::contents<T>(stream, expected.size());
    for (size_t i = 0; i < got.size(); i++) CHECK_EQUAL(got[i], expected[i], i);
}

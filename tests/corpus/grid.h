// A stream with a margin around the part that a kernel is given, and its values on the host.
#pragma once

#include "check.h"

namespace check {

template <class T> struct Grid {
    int height, width, margin;
    std::vector<T> values;
    brook::Stream<T> whole;

    Grid(int height, int width, int margin)
        : height(height), width(width), margin(margin), values(pitch() * (height + 2 * margin)),
          whole(brook::Shape(height + 2 * margin, pitch())) {}
    int pitch() const { return width + 2 * margin; }
    /// Clamps, as a gather does.
    T& at(int y, int x) {
        return values[(std::clamp(y, 0, height - 1) + margin) * pitch() +
                      std::clamp(x, 0, width - 1) + margin];
    }
    template <class Make> Grid& fill(Make make) {
        for (T& value : values) value = make();
        whole.read(values.data());
        return *this;
    }
    brook::stream part() const {
        return whole.domain(brook::Shape(margin, margin),
                            brook::Shape(margin + height, margin + width));
    }
    /// The margin must be as it was.
    template <class Answer> void expect(const char* name, Answer answer) {
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++) at(y, x) = answer(y, x);
        const std::vector<T> got = contents<T>(whole, values.size());
        for (size_t i = 0; i < got.size(); i++)
            if (std::memcmp(&got[i], &values[i], sizeof(T)) != 0 &&
                beginFailure({__FILE__, __LINE__, name, static_cast<long>(i)}))
                std::printf(": %d x %d, margin %d\n", height, width, margin);
    }
};

} // namespace check

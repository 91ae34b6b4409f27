// A short list of extents, strides or axes, the slowest first. It needs no allocation.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace brook::python {

class Dims {
public:
    static constexpr int capacity = 12;

    // A call makes dozens of these, so the places that are not in use are never touched.
    Dims() {} // NOLINT(modernize-use-equals-default): that would let `{}` clear them
    Dims(const Dims& other) { *this = other; }
    Dims& operator=(const Dims& other) { // NOLINT(bugprone-unhandled-self-assignment)
        size_ = other.size_;
        for (int index = 0; index < capacity && index < size_; ++index)
            values_[index] = other.values_[index];
        return *this;
    }
    Dims(int count, int64_t value) {
        while (size_ < count) append(value);
    }
    template <typename Range> static Dims of(const Range& values) {
        Dims dims;
        for (const auto value : values) dims.append(value);
        return dims;
    }

    int size() const { return size_; }
    bool empty() const { return size_ == 0; }
    const int64_t* begin() const { return values_.data(); }
    const int64_t* end() const { return begin() + size_; }
    int64_t* begin() { return values_.data(); }
    int64_t* end() { return begin() + size_; }
    int64_t operator[](int64_t index) const { return values_[index]; }
    int64_t& operator[](int64_t index) { return values_[index]; }
    bool operator==(const Dims& other) const {
        return std::ranges::equal(*this, other, std::equal_to());
    }

    void append(int64_t value) {
        if (size_ == capacity)
            throw std::length_error("an array can have at most " + std::to_string(capacity) +
                                    " dimensions");
        values_[size_++] = value;
    }
    void keepFirst(int count) { size_ = count; }

    int64_t product() const {
        int64_t product = 1;
        for (const int64_t value : *this) product *= value;
        return product;
    }
    /// With leading extents of 1, as NumPy pairs shapes.
    Dims paddedTo(int rank) const {
        Dims padded(rank - size_, 1);
        for (const int64_t value : *this) padded.append(value);
        return padded;
    }
    /// As Python prints a tuple.
    std::string text() const {
        std::string text;
        for (const int64_t value : *this)
            text += (text.empty() ? "" : ", ") + std::to_string(value);
        return '(' + text + (size_ == 1 ? ",)" : ")");
    }

private:
    int size_ = 0;
    std::array<int64_t, capacity> values_;
};

} // namespace brook::python

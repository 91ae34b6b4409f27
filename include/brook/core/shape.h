#ifndef BROOK_CORE_SHAPE_H
#define BROOK_CORE_SHAPE_H

#include "api.h"

namespace brook {

/// The extents of a stream, or a position in one, with the slowest dimension first.
class Shape {
public:
    enum { MaxRank = 4 };

    Shape() { set(0, 0, 0, 0, 0); }
    explicit Shape(int64_t x) { set(1, x, 0, 0, 0); }
    Shape(int64_t y, int64_t x) { set(2, y, x, 0, 0); }
    Shape(int64_t z, int64_t y, int64_t x) { set(3, z, y, x, 0); }
    Shape(int64_t w, int64_t z, int64_t y, int64_t x) { set(4, w, z, y, x); }

    /// A rank that no stream can have is kept, to be refused where the shape is used.
    template <typename Number> static Shape fromSlowest(int rank, const Number* extents) {
        Shape shape;
        shape.rank_ = extents ? rank : 0;
        for (int i = 0; i < shape.rank_ && i < MaxRank; ++i)
            shape.extents_[i] = static_cast<int64_t>(extents[i]);
        return shape;
    }

    int rank() const { return rank_; }
    int64_t operator[](int dimension) const { return extents_[dimension]; }

    bool operator==(const Shape& other) const {
        for (int i = 0; i < MaxRank; ++i)
            if (extents_[i] != other.extents_[i]) return false;
        return rank_ == other.rank_;
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }

private:
    void set(int rank, int64_t first, int64_t second, int64_t third, int64_t fourth) {
        rank_ = rank;
        extents_[0] = first;
        extents_[1] = second;
        extents_[2] = third;
        extents_[3] = fourth;
    }

    int rank_;
    int64_t extents_[MaxRank];
};

} // namespace brook

#endif

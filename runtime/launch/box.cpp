#include "launch/box.h"

#include "base/failure.h"

#include <algorithm>

namespace brook::runtime {

Box Box::dense(int rank, const Extents& extents) {
    Box box{rank, {}, extents, {1}};
    for (int dimension = 1; dimension < ir::maxRank; ++dimension)
        box.strides[dimension] = box.strides[dimension - 1] * extents[dimension - 1];
    return box;
}

int64_t Box::offset() const {
    int64_t offset = origin;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension)
        offset += first[dimension] * strides[dimension];
    return offset;
}

bool Box::isDense() const {
    const Box packed = dense(rank, extents);
    for (int dimension = 0; dimension < ir::maxRank; ++dimension)
        if (extents[dimension] > 1 && strides[dimension] != packed.strides[dimension]) return false;
    return true;
}

bool Box::meets(const Box& other) const {
    for (int dimension = 0; dimension < ir::maxRank; ++dimension)
        if (std::max(first[dimension], other.first[dimension]) >=
            std::min(first[dimension] + extents[dimension],
                     other.first[dimension] + other.extents[dimension]))
            return false;
    return true;
}

Shape Box::shape() const { return shapeOf(rank, extents); }

Box Box::part(const Shape& begin, const Shape& end) const {
    Box part = *this;
    for (int dimension = 0; dimension < rank; ++dimension) {
        const int64_t low = begin[rank - 1 - dimension];
        const int64_t high = end[rank - 1 - dimension];
        if (begin.rank() != rank || end.rank() != rank || low < 0 || low > high ||
            high > extents[dimension])
            throw Failure(concat("from ", describe(begin), " to ", describe(end),
                                 " is no part of a stream of shape ", describe(shape())));
        part.first[dimension] += static_cast<int32_t>(low);
        part.extents[dimension] = static_cast<int32_t>(high - low);
    }
    return part;
}

Extents extentsOf(const Shape& shape) {
    if (shape.rank() < 1 || shape.rank() > ir::maxRank)
        throw Failure(concat("a stream has 1 to ", ir::maxRank, " dimensions, not ", shape.rank()));
    Extents extents{1, 1, 1, 1};
    for (int dimension = 0; dimension < shape.rank(); ++dimension) {
        const int64_t extent = shape[shape.rank() - 1 - dimension];
        if (extent < 0 || extent > INT32_MAX)
            throw Failure(
                concat("the shape ", describe(shape), " has an extent outside 0 to ", INT32_MAX));
        extents[dimension] = static_cast<int32_t>(extent);
    }
    return extents;
}

Shape shapeOf(int rank, Extents extents) {
    std::reverse(extents.begin(), extents.begin() + rank);
    return Shape::fromSlowest(rank, extents.data());
}

std::string describe(const Shape& shape) {
    std::string text = "<";
    for (int dimension = 0; dimension < std::min(shape.rank(), ir::maxRank); ++dimension)
        append(text, dimension > 0 ? ", " : "", shape[dimension]);
    return text + '>';
}

} // namespace brook::runtime

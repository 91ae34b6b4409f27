#include "shapes.h"

#include "support/text.h"

#include <algorithm>
#include <numeric>

namespace brook::algorithms {

std::vector<int64_t> extentsOf(const Shape& shape) {
    std::vector<int64_t> extents;
    for (int dimension = 0; dimension < std::min<int>(shape.rank(), Shape::MaxRank); ++dimension)
        extents.push_back(shape[dimension]);
    return extents;
}

Shape shapeOf(const std::vector<int64_t>& extents) {
    return Shape::fromSlowest(static_cast<int>(extents.size()), extents.data());
}

int64_t productOf(std::span<const int64_t> extents) {
    return std::accumulate(extents.begin(), extents.end(), int64_t{1}, std::multiplies());
}

int64_t countOf(const Shape& shape) { return productOf(extentsOf(shape)); }

Shape withExtent(const Shape& shape, int dimension, int64_t extent) {
    std::vector<int64_t> extents = extentsOf(shape);
    extents[dimension] = extent;
    return shapeOf(extents);
}

long4 stridesOf(const Shape& shape) {
    long4 strides(1, 0, 0, 0);
    for (int dimension = 1; dimension < shape.rank(); ++dimension)
        strides[dimension] = strides[dimension - 1] * shape[shape.rank() - dimension];
    return strides;
}

int dimensionOf(In given, int dimension) {
    typeOf(given);
    const int rank = given.shape().rank();
    if (dimension < -rank || dimension >= rank)
        refuse(concat("a stream of shape ", describeShape(given.shape()), " has no dimension ",
                      dimension));
    return (dimension + rank) % rank;
}

void requireShape(In given, const char* name, const Shape& wanted) {
    typeOf(given);
    if (given.shape() != wanted)
        refuse(concat('\'', name, "' must have the shape ", describeShape(wanted), ", not ",
                      describeShape(given.shape())));
}

Lines Lines::along(In given, int dimension) {
    dimension = dimensionOf(given, dimension);
    const Shape shape = given.shape();
    Lines lines{.length = shape[dimension]};
    for (int other = 0; other < shape.rank(); ++other)
        if (other != dimension) (other < dimension ? lines.outer : lines.inner) *= shape[other];
    return lines;
}

stream partOfLines(In given, int64_t first, int64_t end) {
    return domainOf(given, Shape(0, first, 0), withExtent(given.shape(), 1, end));
}

} // namespace brook::algorithms

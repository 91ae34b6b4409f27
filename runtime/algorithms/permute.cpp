#include "permute.h"

#include "moves.h"
#include "permute_kernels.h"
#include "support/text.h"

#include <algorithm>

namespace brook::algorithms {
namespace {

/// `strides` are those of `from`, in the order of the result's dimensions and with x first.
stream gatheredByStrides(In from, const Shape& shape, int4 strides) {
    const stream to = scratchBeside(from, shape, typeOf(from));
    Kernel{brookPermute_kernel}(inUnits(aliasOf(from, Shape(countOf(shape)))), strides,
                                static_cast<int>(typeOf(from).size / unitOf(from)), inUnits(to));
    return to;
}

/// Exchanges the last two dimensions of the lines. The result may have any shape.
stream transposed(In from, const Lines& lines) {
    if (lines.length == 1 || lines.inner == 1 || from.size() == 0) return from;
    const Shape shape(lines.outer, lines.inner, lines.length);
    if (unitOf(from) != typeOf(from).size)
        return gatheredByStrides(from, shape,
                                 int4(static_cast<int>(lines.inner), 1,
                                      static_cast<int>(lines.length * lines.inner), 0));
    const stream to = scratchBeside(from, shape, typeOf(from));
    Kernel{brookTranspose_kernel}(inUnits(aliasOf(from, lines.shape())), inUnits(to));
    return to;
}

stream permuted(In from, const Shape& order) {
    typeOf(from);
    const int rank = from.shape().rank();
    const std::vector<int64_t> wanted = extentsOf(order);
    std::vector<int64_t> plain(rank);
    std::iota(plain.begin(), plain.end(), 0);
    if (order.rank() != rank || !std::ranges::is_permutation(wanted, plain))
        refuse(concat(describeShape(order), " is no order of the dimensions of ",
                      describeShape(from.shape())));

    std::vector<int64_t> extents;
    int4 strides;
    for (int dimension = 0; dimension < rank; ++dimension) {
        extents.push_back(from.shape()[static_cast<int>(wanted[dimension])]);
        strides[rank - 1 - dimension] =
            static_cast<int>(stridesOf(from.shape())[rank - 1 - wanted[dimension]]);
    }
    // A rotation of the last dimensions is a transpose, which moves tiles.
    const auto first = std::ranges::mismatch(plain, wanted).in1 - plain.begin();
    if (first == rank || from.size() == 0) return aliasOf(from, shapeOf(extents));
    std::rotate(plain.begin() + first, plain.begin() + wanted[first], plain.end());
    if (plain != wanted) return gatheredByStrides(from, shapeOf(extents), strides);
    Lines lines;
    for (int dimension = 0; dimension < rank; ++dimension)
        (dimension < first           ? lines.outer
         : dimension < wanted[first] ? lines.length
                                     : lines.inner) *= from.shape()[dimension];
    return aliasOf(transposed(from, lines), shapeOf(extents));
}

Shape lastTwoExchanged(In from) {
    std::vector<int64_t> order(dimensionOf(from, -2) + 2);
    std::iota(order.begin(), order.end(), 0);
    std::iter_swap(order.end() - 1, order.end() - 2);
    return shapeOf(order);
}

stream reshaped(In from, const Shape& shape) {
    stream result = aliasOf(from, shape);
    if (result.size() != from.size())
        refuse(concat("the shape ", describeShape(shape), " does not have the ",
                      counted(from.size(), "element"), " of ", describeShape(from.shape())));
    return result;
}

/// `replaced` is `to`, if that may be given another shape.
void arrange(const char* name, In from, Out to, BasicStream* replaced,
             const std::function<stream()>& make) {
    perform(name, {&to}, [&] {
        requireTypeOf(from, "from", to, "to");
        stream result = make();
        if (replaced && result.shape() != to.shape() && from.shape() == to.shape() &&
            overlap(from, to)) {
            *replaced = adopt(result);
            return;
        }
        requireShape(to, "to", result.shape());
        deliver(result, to);
    });
}

} // namespace

stream asRows(In given, const Lines& lines) {
    return aliasOf(transposed(given, lines), Shape(lines.outer * lines.inner, lines.length));
}

stream fromRows(In rows, const Lines& lines) {
    return transposed(rows, {lines.outer, lines.inner, lines.length});
}

void reshape(In from, Out to) {
    arrange("reshape", from, to, nullptr, [&] { return reshaped(from, to.shape()); });
}
stream reshape(In from, const Shape& shape) {
    return produce("reshape", [&] { return reshaped(from, shape); });
}

void transpose(In from, Out to) {
    arrange("transpose", from, to, nullptr, [&] { return permuted(from, lastTwoExchanged(from)); });
}
void transpose(In from, BasicStream& to) {
    arrange("transpose", from, to, &to, [&] { return permuted(from, lastTwoExchanged(from)); });
}
stream transpose(In from) {
    return produce("transpose", [&] { return permuted(from, lastTwoExchanged(from)); });
}

void permute(In from, Out to, const Shape& order) {
    arrange("permute", from, to, nullptr, [&] { return permuted(from, order); });
}
void permute(In from, BasicStream& to, const Shape& order) {
    arrange("permute", from, to, &to, [&] { return permuted(from, order); });
}
stream permute(In from, const Shape& order) {
    return produce("permute", [&] { return permuted(from, order); });
}

} // namespace brook::algorithms

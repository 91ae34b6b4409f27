#include "npy.h"

#include "../shapes.h"
#include "npy_types.h"
#include "support/text.h"

#include <algorithm>

namespace brook::algorithms {
namespace {

/// Takes the axes that lie within an element off the file's shape. The stream of an array does not
/// know its dimensions, so only their product counts.
std::vector<int64_t> outerAxesOf(const InputFile& file, const NpyHeader& header,
                                 const module::Type& type, int64_t items) {
    std::vector<int64_t> axes = header.shape;
    int64_t inner = 1;
    for (; inner < items && !axes.empty(); axes.pop_back()) inner *= axes.back();
    if (inner != items)
        file.fail(concat("elements of ", type.name, " need a last axis of ", items,
                         ", but its shape is ", describeNpyShape(header.shape)));
    if (axes.empty()) axes = {1};
    return axes;
}

/// Fortran's order has the first axis fastest.
Bytes inRowMajorOrder(const Bytes& items, size_t size, std::span<const int64_t> shape) {
    Bytes result(items.size());
    std::vector<int64_t> position(shape.size());
    std::vector<int64_t> strides;
    for (size_t axis = 0; axis < shape.size(); ++axis)
        strides.push_back(size * productOf(shape.first(axis)));
    for (size_t to = 0, from = 0; to < result.size(); to += size) {
        std::copy_n(&items[from], size, &result[to]);
        for (size_t axis = shape.size(); axis-- > 0;) {
            from += strides[axis];
            if (++position[axis] < shape[axis]) break;
            from -= strides[axis] * shape[axis];
            position[axis] = 0;
        }
    }
    return result;
}

/// In the result, padding is zero and a bool is 0 or 1.
Bytes rearranged(Bytes items, const NpyType& from, const NpyType& to,
                 std::span<const ScalarMove> moves) {
    if (to.fields.empty() && !from.isSwapped && to.kind != 'b') return items;
    const size_t count = items.size() / from.size;
    Bytes result(count * to.size);
    for (size_t item = 0; item < count; ++item) {
        for (const ScalarMove& move : moves) {
            std::byte* target = &result[item * to.size + move.to];
            std::copy_n(&items[item * from.size + move.from], move.size, target);
            if (move.swaps) std::reverse(target, target + move.size);
            if (move.isBool) *target = std::byte{*target != std::byte{0}};
        }
    }
    return result;
}

} // namespace

HostStream readNpy(const InputFile& file, const module::Type* wanted, const Accept& accept) {
    const NpyHeader header = readNpyHeader(file);
    HostStream result{wanted ? *wanted : brookTypeOf(file, header.type), {}, {}};
    NpyField element = npyFieldOf(result.type);
    if (header.type.kind == 'c' && element.type.kind == 'f' && productOf(element.shape) % 2 == 0) {
        element.type = {'c', 2 * element.type.size, false, {}};
        element.shape = {productOf(element.shape) / 2};
    }
    const ItemMoves plan = movesBetween(header.type, element.type);
    if (!plan.mismatch.empty())
        file.fail(concat(plan.mismatch, ", as a stream of ", result.type.name, " needs"));
    result.extents = outerAxesOf(file, header, result.type, productOf(element.shape));
    accept(result);

    Bytes items = file.read(header.offset, header.bytes);
    if (header.isFortranOrder) items = inRowMajorOrder(items, header.type.size, header.shape);
    result.bytes = rearranged(std::move(items), header.type, element.type, plan.moves);
    return result;
}

void writeNpy(OutputFile& file, HostStream contents) {
    const NpyField element = npyFieldOf(contents.type);
    NpyHeader header{element.type, contents.extents};
    header.shape.insert(header.shape.end(), element.shape.begin(), element.shape.end());
    writeNpyHeader(file, header);
    file.write(rearranged(std::move(contents.bytes), element.type, element.type,
                          movesBetween(element.type, element.type).moves));
}

} // namespace brook::algorithms

#include "npy.h"

#include "../shapes.h"
#include "npy_types.h"
#include "support/text.h"

#include <algorithm>
#include <utility>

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

/// The items of a box of the file's own axes, in row-major order.
Bytes itemsIn(const InputFile& file, const NpyHeader& header, Chunk box) {
    const std::vector<int64_t> extents = box.extents();
    std::vector<int64_t> shape = header.shape;
    // From here on, the axis that is fastest in the file comes first.
    if (!header.isFortranOrder)
        for (std::vector<int64_t>* each : {&shape, &box.first, &box.end})
            std::ranges::reverse(*each);
    size_t joined = 0;
    auto runBytes = static_cast<int64_t>(header.type.size);
    for (bool isWhole = true; isWhole && joined < shape.size(); ++joined) {
        runBytes *= box.end[joined] - box.first[joined];
        isWhole = box.end[joined] - box.first[joined] == shape[joined];
    }
    const size_t total = productOf(extents) * header.type.size;
    Bytes items;
    for (std::vector<int64_t> position = box.first; items.size() < total;) {
        int64_t number = 0;
        for (size_t axis = shape.size(); axis-- > 0;)
            number = number * shape[axis] + position[axis];
        Bytes run = file.read(header.offset + number * header.type.size, runBytes);
        if (items.empty())
            items = std::move(run);
        else
            items.insert(items.end(), run.begin(), run.end());
        for (size_t axis = joined; axis < shape.size() && ++position[axis] == box.end[axis]; ++axis)
            position[axis] = box.first[axis];
    }
    return header.isFortranOrder ? inRowMajorOrder(items, header.type.size, extents) : items;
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

void readNpy(const InputFile& file, const module::Type* wanted, const Accept& accept,
             const TakeChunk& take) {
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

    forEachChunk(result.extents, result.type.size, [&](const Chunk& chunk) {
        Chunk box{std::vector<int64_t>(header.shape.size()), header.shape};
        // The file may have no axis outside an element, but then it has only one chunk.
        if (chunk.extents() != result.extents) {
            std::ranges::copy(chunk.first, box.first.begin());
            std::ranges::copy(chunk.end, box.end.begin());
        }
        take(chunk, rearranged(itemsIn(file, header, box), header.type, element.type, plan.moves));
    });
}

void writeNpy(OutputFile& file, const module::Type& type, const std::vector<int64_t>& extents,
              const GiveChunk& give) {
    const NpyField element = npyFieldOf(type);
    NpyHeader header{element.type, extents};
    header.shape.insert(header.shape.end(), element.shape.begin(), element.shape.end());
    const ItemMoves plan = movesBetween(element.type, element.type);
    bool hasBegun = false;
    forEachChunk(extents, type.size, [&](const Chunk& chunk) {
        const Bytes items = rearranged(give(chunk), element.type, element.type, plan.moves);
        if (!std::exchange(hasBegun, true)) writeNpyHeader(file, header);
        file.write(items);
    });
}

} // namespace brook::algorithms

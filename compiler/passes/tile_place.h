// Where a thread's cells lie, in its tile and in the stream. See the Note in fuse_tiles.h.
#pragma once

#include "passes/define_edge_cases.h"
#include "passes/tile_shape.h"

namespace brook::passes {

class TilePlace {
public:
    using Steps = ByDimension<int>;
    using Value = ir::Value;

    TilePlace(ir::Builder& b, const StencilChain& chain, const Halos& halos, const TileShape& shape)
        : b_(b), chain_(chain), halos_(halos), shape_(shape), last_(chain.rank - 1),
          cellStep_(chain.rank == 1 ? shape.threads[0] : 1), slot_(b.i32(shape.paddingOf(halos))),
          crossesBorder_(b.boolean(false)) {
        Value thread = b.emitValue({.op = ir::Op::Member}, ir::Scalar::I32);
        Value tile = b.emitValue({.op = ir::Op::GroupNumber}, ir::Scalar::I32);
        for (int dimension = 0; dimension <= last_; ++dimension) {
            const int useful = shape.useful[dimension];
            const int extent = chain.extents[dimension];
            const int cells = dimension == last_ && last_ > 0 ? shape.cells : 1;
            local_[dimension] = b.mul(takeDigit(thread, shape.threads[dimension]), b.i32(cells));
            origin_[dimension] =
                b.sub(b.mul(takeDigit(tile, (extent - 1) / useful + 1), b.i32(useful)),
                      b.i32(halos.widest.before[dimension]));
            slot_ = b.add(slot_, b.mul(local_[dimension], b.i32(shape.pitchOf(dimension))));
            if (!halos.reach[dimension].wraps)
                crossesBorder_ = b.bitOr(
                    crossesBorder_,
                    b.bitOr(b.lt(origin_[dimension], b.i32(0)),
                            b.lt(b.i32(extent - shape.spanOf(dimension)), origin_[dimension])));
        }
    }

    /// From the thread's first cell.
    Steps stepsTo(int cell, const analysis::Neighbourhood& neighbour = {}) const {
        Steps steps{neighbour[0].low, neighbour[1].low, neighbour[2].low};
        steps[last_] += cell * cellStep_;
        return steps;
    }

    /// Which of the thread's own cells lies there, if any does.
    std::optional<int> cellAt(const Steps& steps) const {
        const int cell = steps[last_] / cellStep_;
        return cell >= 0 && cell < shape_.cells && steps == stepsTo(cell) ? std::optional(cell)
                                                                          : std::nullopt;
    }

    /// It may lie beyond the border.
    Value coordinate(int dimension, int step) const {
        return b_.addExactly(b_.add(origin_[dimension], local_[dimension]), b_.i32(step));
    }
    ir::Values coordinatesAt(const Steps& steps) const {
        ir::Values all;
        for (int dimension = 0; dimension <= last_; ++dimension)
            all.push_back(coordinate(dimension, steps[dimension]));
        return all;
    }
    Value clamped(int dimension, Value index) const {
        return clampSubscript(b_, index, b_.i32(chain_.extents[dimension]));
    }
    Value wrapped(int dimension, Value index) const {
        const int64_t extent = chain_.extents[dimension];
        const int64_t beyond = shape_.spanOf(dimension) + analysis::farthestNeighbour;
        if (extent < beyond)
            return divideUnsigned(b_, ir::Op::Rem,
                                  {b_.add(index, b_.i32(beyond * extent)), b_.i32(extent)});
        return b_.add(
            index, b_.select(b_.lt(index, b_.i32(0)), b_.i32(extent),
                             b_.select(b_.lt(index, b_.i32(extent)), b_.i32(0), b_.i32(-extent))));
    }

    /// The position that a cell runs as. Beyond a border that clamps, its results are never used,
    /// so the position matters only if it chooses where to read.
    Value position(int cell, int dimension) const {
        if (dimension > last_) return b_.i32(0);
        const Value plain = coordinate(dimension, stepsTo(cell)[dimension]);
        return halos_.wraps(dimension)           ? wrapped(dimension, plain)
               : halos_.reach[dimension].isFixed ? plain
                                                 : clamped(dimension, plain);
    }

    /// In a shared array.
    Value slotAt(const Steps& steps) const {
        int offset = 0;
        for (int dimension = 0; dimension <= last_; ++dimension)
            offset += steps[dimension] * shape_.pitchOf(dimension);
        return b_.add(slot_, b_.i32(offset));
    }

    /// The position that a slot of a tile with no halo stands for.
    ir::Values coordinatesOfSlot(Value slot) const {
        ir::Values all;
        for (int dimension = 0; dimension <= last_; ++dimension)
            all.push_back(b_.add(origin_[dimension], takeDigit(slot, shape_.spanOf(dimension))));
        return all;
    }

    /// That of the nearest position on this side of the borders that clamp.
    Value slotInside(int cell) const {
        Value slot = b_.i32(shape_.paddingOf(halos_));
        for (int dimension = 0; dimension <= last_; ++dimension) {
            Value index = coordinate(dimension, stepsTo(cell)[dimension]);
            if (!halos_.wraps(dimension)) index = clamped(dimension, index);
            slot = b_.add(
                slot, b_.mul(b_.sub(index, origin_[dimension]), b_.i32(shape_.pitchOf(dimension))));
        }
        return slot;
    }

    /// Whether the tile crosses a border at which a gather clamps. The whole group agrees.
    Value crossesBorder() const { return crossesBorder_; }

    /// Whether the tile and all that it reads with this reach lie inside the stream.
    Value isInterior(const analysis::Neighbourhood& reach = {}) const {
        Value isInside = b_.boolean(true);
        for (int dimension = 0; dimension <= last_; ++dimension) {
            const int room =
                chain_.extents[dimension] - shape_.spanOf(dimension) - reach[dimension].high;
            isInside = b_.bitAnd(isInside,
                                 b_.bitAnd(b_.le(b_.i32(-reach[dimension].low), origin_[dimension]),
                                           b_.le(origin_[dimension], b_.i32(room))));
        }
        return isInside;
    }

    /// Whether the cell lies inside the halo, and inside the stream.
    Value isStored(int cell) const {
        Value isInside = b_.boolean(true);
        for (int dimension = 0; dimension <= last_; ++dimension) {
            const int before = halos_.widest.before[dimension];
            const Value count =
                b_.min(b_.sub(b_.i32(chain_.extents[dimension] - before), origin_[dimension]),
                       b_.i32(shape_.useful[dimension]));
            const Value index =
                b_.add(local_[dimension], b_.i32(stepsTo(cell)[dimension] - before));
            isInside = b_.bitAnd(isInside, b_.lt(b_.convert(index, ir::Scalar::U32),
                                                 b_.convert(count, ir::Scalar::U32)));
        }
        return isInside;
    }

private:
    Value takeDigit(Value& number, int base) const {
        const ir::Values operands{number, b_.i32(base)};
        number = divideUnsigned(b_, ir::Op::Div, operands);
        return divideUnsigned(b_, ir::Op::Rem, operands);
    }

    ir::Builder& b_;
    const StencilChain& chain_;
    const Halos& halos_;
    const TileShape& shape_;
    int last_;
    int cellStep_; ///< In one dimension, a thread's cells lie apart, so that loads coalesce.
    ByDimension<Value> origin_;
    ByDimension<Value> local_;
    Value slot_;
    Value crossesBorder_;
};

} // namespace brook::passes

#include "simd/tile_on_lanes.h"

#include "simd/lane_loops.h"

namespace brook::simd {
namespace {

using namespace ir;
using namespace mapping;
using passes::Cell;

class LaneTile final : TileBody {
public:
    LaneTile(Binder& binder, const LaneTiling& tiling, Value endRow)
        : TileBody(binder, *tiling.accesses, tiling.points()), endRow_(endRow) {}

    void emit(const Coordinates& origin) {
        const std::vector<ParameterValues> outputs = run(origin);
        for (size_t row = 0; row < points_.size(); ++row) {
            const Coordinates position = positionOf(points_[row]);
            b_.ifThen(row == 0 ? b_.boolean(true) : b_.lt(position[1], endRow_),
                      [&] { binder_.storeOutputs(outputs[row], position); });
        }
    }

private:
    /// Those that are read whatever the stretch's conditions say.
    std::vector<Cell> certainCellsOf(Stretch stretch) const {
        std::vector<Cell> cells;
        for (const Instruction& each : stretch)
            if (const Cell* cell = accesses_.cellOf(each)) cells.push_back(*cell);
        return cells;
    }

    Values gather(const Cell& cell) { return binder_.gather(cell.parameter, subscriptsOf(cell)); }

    /// Each lane loads the cell for all the tile's rows at once.
    void loadTransposed(const Cell& cell) {
        const int rows = static_cast<int>(points_.size());
        const Values subscripts = binder_.clamped(cell.parameter, subscriptsOf(cell), 1);
        const Value lastStart = b_.sub(binder_.extent(cell.parameter, 0), b_.i32(rows));
        const auto together = [&] {
            Address address = binder_.locateSubscripts(cell.parameter, subscripts);
            address.clamped = true;
            return binder_.load(cell.parameter, address, rows);
        };
        const auto oneByOne = [&] {
            Values all;
            for (int row = 0; row < rows; ++row)
                std::ranges::copy(gather(cell.moved(0, row)), std::back_inserter(all));
            return all;
        };
        const Value isInside =
            b_.bitAnd(b_.le(b_.i32(0), subscripts[0]), b_.le(subscripts[0], lastStart));
        const Values all = b_.choose(isInside, together, oneByOne);
        for (int row = 0; row < rows; ++row)
            cells_[cell.moved(0, row)] = elementOf({all}, row, rows)[0];
    }

    void preload(Stretch stretch) override {
        for (const Cell& cell : certainCellsOf(stretch))
            if (points_.size() > 1 && isTransposed(cell) && !cells_.contains(cell))
                loadTransposed(cell);
    }

    // A row past the end repeats the last one's inputs.
    void preloadFor(Point point, Stretch stretch) override {
        Coordinates position = positionOf(point);
        if (point.y > 0) position[1] = b_.min(position[1], b_.sub(endRow_, b_.i32(1)));
        for (const int input : inputsOf(stretch))
            inputs_[point.y][input] = loadInRow(binder_, input, position);
        for (const Cell& atOrigin : certainCellsOf(stretch))
            if (const Cell cell = atOrigin.moved(0, point.y); !cells_.contains(cell))
                cells_[cell] = gather(cell);
    }

    Value endRow_;
};

} // namespace

void emitBlockOfTiles(Binder& binder, const LaneTiling& tiling, Value number) {
    Builder& b = binder.builder();
    const Coordinates size = binder.coordinatesAt(BROOK_HEADER(block));
    const Coordinates block = unflatten(b, number, binder.coordinatesAt(BROOK_HEADER(results)));
    const Coordinates corner =
        zip(b, Op::Add, binder.coordinatesAt(BROOK_HEADER(first)), zip(b, Op::Mul, block, size));
    const Coordinates end =
        zip(b, Op::Min, zip(b, Op::Add, corner, size), binder.coordinatesAt(BROOK_HEADER(end)));
    b.forRange(corner[1], end[1], b.i32(tiling.rows), [&](Value row) {
        forEachLane(b, b.sub(end[0], corner[0]), [&](Value offset) {
            LaneTile(binder, tiling, end[1])
                .emit({b.add(corner[0], offset), row, corner[2], corner[3]});
        });
    });
}

} // namespace brook::simd

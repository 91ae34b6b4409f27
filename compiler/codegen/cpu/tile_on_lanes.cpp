#include "codegen/cpu/tile_on_lanes.h"

#include "codegen/cpu/border_tests.h"
#include "codegen/cpu/lane_loops.h"

namespace brook::cpu {
namespace {

using namespace ir;
using namespace codegen;
using analysis::AffineAccess;

using analysis::Atom;

/// Whether the lanes find this access side by side, at a place that no loop or row moves.
bool liesAlongLanes(const AffineAccess& access) {
    const analysis::Polynomial& column = access.subscripts[0];
    return access.walksRowWith(Atom::position(0)) &&
           column.coefficientOf(Atom::position(0)) == analysis::Polynomial(1) &&
           !column.has(Atom::position(1)) && !column.has(Atom::Kind::Iteration);
}

/// In the interior, a tile has all its rows and lanes, and clamps no access that lies along the
/// lanes or is transposed. Its lanes agree on every test of a border.
class LaneTile final : TileBody {
public:
    /// Only a tile at an edge has an `endRow`.
    LaneTile(Binder& binder, const LaneTiling& tiling, std::vector<Point> points, Value endRow = {})
        : TileBody(binder, *tiling.accesses, std::move(points)), endRow_(endRow) {}

    /// The last x at which the interior tiles from `start` on may start, or -1 if there are none.
    /// `start` is the first lane's position.
    Value enterInterior(const Coordinates& start) {
        std::map<Atom, Value> atRowStart{{Atom::position(0), b_.i32(0)}};
        for (int dimension = 1; dimension < maxRank; ++dimension)
            atRowStart[Atom::position(dimension)] = start[dimension];
        Value fits = b_.boolean(true);
        for (const int input : inputsOf(accesses_.function().body))
            fits = b_.bitAnd(
                fits, b_.bitOr(binder_.isUnitStride(input), repeatsAlongRow(binder_, input)));
        Value lowest = b_.i64(0);
        Value highest = b_.i64(INT32_MAX);
        for (const AffineAccess& access :
             affineAccessesOf(accesses_, accesses_.function().body, std::array{Point{}})) {
            if (!liesAlongLanes(access) && !transposes(access)) continue;
            const Value column = wide(valueOf(access.subscripts[0], atRowStart));
            const Value room = b_.sub(wide(rowEndOf(access)), column);
            if (liesAlongLanes(access)) {
                lowest = b_.max(lowest, b_.neg(column));
                highest = b_.min(highest, b_.sub(room, wide(laneCountOf(b_))));
            } else {
                fits = b_.bitAnd(fits, b_.le(b_.i64(0), column));
                fits = b_.bitAnd(fits, b_.le(b_.i64(std::ssize(points_)), room));
            }
        }
        for (const BorderTest& test : borderTestsOf(accesses_)) {
            const auto [value, end] =
                outcomeAt(b_, test, start[0], [&](Value original) { return invariant(original); });
            outcomes_[test.test] = value;
            highest = b_.min(highest, b_.sub(end, wide(laneCountOf(b_))));
        }
        walk(accesses_.function().body, [&](const Instruction& each) {
            if (const Instruction* wrap = wrapOf(each))
                fits = b_.bitAnd(
                    fits, b_.le(invariant(wrap->operands[1]), binder_.extent(each.target, 0)));
        });
        const Value x = wide(start[0]);
        fits = b_.bitAnd(fits, b_.bitAnd(b_.le(lowest, x), b_.le(x, highest)));
        return b_.select(fits, b_.convert(highest, Scalar::I32), b_.i32(-1));
    }

    /// The first `skipped` lanes store nothing.
    void emit(Coordinates start, Value skipped) {
        start[0] = b_.add(start[0], laneOf(b_));
        const std::vector<ParameterValues> outputs = run(start);
        const auto store = [&] {
            for (size_t row = 0; row < points_.size(); ++row) {
                const Coordinates position = positionOf(points_[row]);
                b_.ifThen(isInterior() || row == 0 ? b_.boolean(true) : b_.lt(position[1], endRow_),
                          [&] { binder_.storeOutputs(outputs[row], position); });
            }
        };
        b_.ifThen(b_.eq(skipped, b_.i32(0)), store,
                  [&] { b_.ifThen(b_.le(skipped, laneOf(b_)), store); });
    }

private:
    Value wide(Value value) { return b_.convert(value, Scalar::I64); }
    bool isInterior() const { return !endRow_; }
    bool transposes(const AffineAccess& access) const {
        return isInterior() && points_.size() > 1 && isTransposed(access);
    }

    /// The accesses that are read whatever the stretch's conditions say.
    std::vector<AffineAccess> certainAccessesOf(Stretch stretch) const {
        std::vector<AffineAccess> affine;
        for (const Instruction& each : stretch)
            if (const AffineAccess* access = accesses_.affineAccessOf(each))
                affine.push_back(*access);
        return affine;
    }

    Values loadInsideRow(int parameter, const Values& subscripts, int count) {
        Address address =
            binder_.locateSubscripts(parameter, binder_.clamped(parameter, subscripts, 1));
        address.clamped = true;
        return binder_.load(parameter, address, count);
    }

    void preload(Stretch stretch) override {
        // Accesses under different conditions share their addresses only if those are found here.
        for (const AffineAccess& access : affineAccessesOf(accesses_, stretch, points_))
            binder_.locateSubscripts(access.parameter,
                                     binder_.clamped(access.parameter, subscriptsOf(access), 1));
        const int rows = static_cast<int>(points_.size());
        for (const AffineAccess& access : certainAccessesOf(stretch)) {
            if (!transposes(access) || loaded_.contains(access)) continue;
            const Values all = loadInsideRow(access.parameter, subscriptsInsideRow(access), rows);
            for (int row = 0; row < rows; ++row)
                loaded_[access.moved(0, row)] = elementOf({all}, row, rows)[0];
        }
    }

    void preloadFor(Point point, Stretch stretch) override {
        // A row past the end repeats the last one's inputs.
        Coordinates position = positionOf(point);
        if (!isInterior() && point.y > 0)
            position[1] = b_.min(position[1], b_.sub(endRow_, b_.i32(1)));
        for (const int input : inputsOf(stretch))
            inputs_[point.y][input] = loadInRow(binder_, input, position, !isInterior());
        for (const AffineAccess& atOrigin : certainAccessesOf(stretch)) {
            const AffineAccess access = atOrigin.moved(0, point.y);
            if (!loaded_.contains(access)) loaded_[access] = gather(access);
        }
    }

    /// The remainder that gives a gather its x, if the interior knows its outcome. Otherwise null.
    const Instruction* wrapOf(const Instruction& gather) const {
        if (gather.op != Op::Gather) return nullptr;
        const Instruction* x = accesses_.invariants().definitionOf(gather.operands[0]);
        return x && x->op == Op::Rem && outcomes_.contains(x) ? x : nullptr;
    }

    std::optional<Values> shortcut(Point point, const Instruction& original,
                                   const Values& operands) override {
        if (wrapOf(original)) return loadInsideRow(original.target, operands, 1);
        const auto found = outcomes_.find(&original);
        if (found == outcomes_.end()) return std::nullopt;
        return Values{original.op == Op::Rem ? b_.add(positionOf(point)[0], found->second)
                                             : found->second};
    }

    Values gather(const AffineAccess& access) override {
        return isInterior() && liesAlongLanes(access)
                   ? loadInsideRow(access.parameter, subscriptsInsideRow(access), 1)
                   : TileBody::gather(access);
    }

    Value endRow_;
    std::map<const Instruction*, Value> outcomes_; ///< Of the interior's border tests.
};

/// Runs the tiles of one strip, from `corner` to the end of its block.
class Strip {
public:
    Strip(Binder& binder, const LaneTiling& tiling, const Coordinates& corner,
          const Coordinates& end)
        : binder_(binder), b_(binder.builder()), tiling_(tiling), corner_(corner), end_(end),
          tileEnd_(b_.add(corner[1], b_.i32(tiling.rows))), x_(b_.variableWith("x", corner[0])) {}

    void emit() {
        b_.loop([&](int done) {
            // Interior tiles get a loop of their own, which keeps their addresses in registers.
            if (tiling_.hasInterior) interiorTiles();
            const Value x = b_.get(x_);
            b_.leaveIf(b_.le(end_[0], x), done);
            edgeTiles(x);
            b_.set(x_, b_.add(x, laneCountOf(b_)));
        });
    }

private:
    /// Tall tiles are too long to write out twice, so their edges go row by row.
    bool isTall() const { return tiling_.rows > 2; }
    /// Where an edge is much slower, the last vector moves back to overlap the one before.
    bool overlaps() const { return isTall() || tiling_.skipsElements; }

    void edgeTiles(Value x) {
        const auto tileAt = [&](Value row, std::vector<Point> points) {
            LaneTile(binder_, tiling_, std::move(points), end_[1])
                .emit({x, row, corner_[2], corner_[3]}, b_.i32(0));
        };
        b_.ifThen(b_.lt(laneOf(b_), b_.sub(end_[0], x)), [&] {
            if (!isTall()) return tileAt(corner_[1], tiling_.points());
            b_.forRange(corner_[1], b_.min(tileEnd_, end_[1]), b_.i32(1),
                        [&](Value row) { tileAt(row, {Point{}}); });
        });
    }

    void interiorTiles() {
        const Value lastStart = b_.sub(end_[0], laneCountOf(b_));
        const auto startAt = [&](Value x) {
            return Coordinates{overlaps() ? b_.min(x, lastStart) : x, corner_[1], corner_[2],
                               corner_[3]};
        };
        LaneTile tile(binder_, tiling_, tiling_.points());
        const Value lastInside = tile.enterInterior(startAt(b_.get(x_)));
        const Value first = binder_.argument(BROOK_HEADER(first), Scalar::I32);
        Value last = b_.min(lastInside, lastStart);
        if (overlaps())
            last = b_.select(b_.bitAnd(b_.le(first, lastStart), b_.le(lastStart, lastInside)),
                             b_.sub(end_[0], b_.i32(1)), last);
        last = b_.select(b_.le(tileEnd_, end_[1]), last, b_.i32(-1));
        b_.loop([&](int edge) {
            const Value x = b_.get(x_);
            b_.leaveIf(b_.lt(last, x), edge);
            const Coordinates start = startAt(x);
            tile.emit(start, overlaps() ? b_.sub(x, start[0]) : b_.i32(0));
            b_.set(x_, b_.add(x, laneCountOf(b_)));
        });
    }

    Binder& binder_;
    Builder& b_;
    const LaneTiling& tiling_;
    Coordinates corner_;
    Coordinates end_;
    Value tileEnd_;
    int x_;
};

} // namespace

void emitBlockOfTiles(Binder& binder, const LaneTiling& tiling, Value number) {
    Builder& b = binder.builder();
    const Coordinates size = binder.coordinatesAt(BROOK_PARAMETER(CpuTiles, block));
    // A 3D stencil's blocks follow each other along z, which keeps their shared planes in the
    // cache.
    Coordinates counts = binder.coordinatesAt(BROOK_PARAMETER(CpuTiles, blockCounts));
    if (tiling.sharesPlanes) std::swap(counts[0], counts[2]);
    Coordinates block = unflatten(b, number, counts);
    if (tiling.sharesPlanes) std::swap(block[0], block[2]);
    const Coordinates corner =
        zip(b, Op::Add, binder.coordinatesAt(BROOK_HEADER(first)), zip(b, Op::Mul, block, size));
    const Coordinates end =
        zip(b, Op::Min, zip(b, Op::Add, corner, size), binder.coordinatesAt(BROOK_HEADER(end)));
    b.forRange(corner[1], end[1], b.i32(tiling.rows), [&](Value row) {
        Strip(binder, tiling, {corner[0], row, corner[2], corner[3]}, end).emit();
    });
}

} // namespace brook::cpu

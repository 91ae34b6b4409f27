#include "codegen/gpu/tile_on_threads.h"

#include "codegen/gpu/staging.h"
#include "codegen/gpu/windows.h"
#include <utility>

namespace brook::gpu {
namespace {

using namespace ir;
using namespace codegen;
using analysis::AffineAccess;
using analysis::Atom;

void appendTo(Values& all, const Values& more) { all.insert(all.end(), more.begin(), more.end()); }

class ThreadTile final : TileBody {
public:
    ThreadTile(Binder& binder, const TilePlan& plan, const Tiling& tiling, const ThreadPlace& place)
        : TileBody(binder, *plan.accesses, tiling.points()), plan_(plan), tiling_(tiling),
          place_(place), run_(tiling.spreads[0].run) {}

    void emit() {
        if (!tiling_.marches) return emitAt(place_.start);
        startMarch();
        forEachPlane(binder_, place_.start, tiling_.spreads[2].run,
                     [&](const Coordinates& origin) { emitAt(origin); });
    }

private:
    void emitAt(const Coordinates& origin) {
        const std::vector<ParameterValues> outputs = run(origin);
        b_.ifThen(
            isWhole(), [&] { storeRuns(outputs); },
            [&] {
                for (size_t point = 0; point < points_.size(); ++point)
                    storeIfInside(outputs[point], points_[point]);
            });
    }

    /// Loads the elements that each later plane gets from the one before it.
    void startMarch() {
        moveTo(place_.start);
        std::set<AffineAccess> kept =
            affineAccessesOf(accesses_, accesses_.function().body, points_);
        std::erase_if(kept, [all = kept](const AffineAccess& each) {
            return !all.contains(each.moved(0, 0, 1));
        });
        loadAffine(kept);
        for (const AffineAccess& access : kept)
            for (const Value field : loaded_.at(access))
                kept_[access].push_back(b_.variableWith("kept", field));
        loaded_.clear();
    }

    /// What some of the points need next.
    struct Wanted {
        std::span<const Point> points;
        std::set<int> inputs;
        std::vector<Window> windows;
    };

    /// The call that the tiling was chosen for, in which its runs are aligned.
    const KnownCall* fittedTo() const { return tiling_.stages() ? nullptr : binder_.known(); }

    const Element& elementOf(int parameter) const {
        return binder_.kernel().parameters[parameter].element;
    }

    /// The thread's first position is inside, unless it only fetches for its group.
    Value isInside(Point point) {
        const Coordinates end = binder_.coordinatesAt(BROOK_HEADER(end));
        const Coordinates position = positionOf(point);
        Value inside = b_.boolean(true);
        for (int dimension = 0; dimension < (tiling_.planesAtOnce() > 1 ? 3 : 2); ++dimension)
            if (!binder_.known() || tiling_.hasFixedShape() ||
                binder_.known()->work().header.spanOf(dimension) % tiling_.spreads[dimension].run !=
                    0)
                inside = b_.bitAnd(inside, b_.lt(position[dimension], end[dimension]));
        return inside;
    }

    /// Whether every run of `<>` elements can move at once.
    Value isWhole() {
        const Value allInside = isInside(points_.back());
        if (run_ == 1 || !tiling_.stages()) return allInside;
        const Value isAligned =
            binder_.argument(BROOK_PARAMETER(ThreadGrid, isAligned), Scalar::I32);
        return b_.bitAnd(allInside, b_.convert(isAligned, Scalar::Bool));
    }

    void storeRuns(const std::vector<ParameterValues>& outputs) {
        for (size_t first = 0; first < points_.size(); first += run_) {
            ParameterValues all(outputs[first].size());
            for (size_t parameter = 0; parameter < all.size(); ++parameter)
                for (size_t point = first; point < first + run_; ++point)
                    appendTo(all[parameter], outputs[point][parameter]);
            binder_.storeOutputs(all, positionOf(points_[first]));
        }
    }

    /// Addresses are found outside the condition, so that the points of a row share that code.
    void storeIfInside(const ParameterValues& outputs, Point point) {
        std::map<int, Address> addresses;
        for (int output = 0; output < std::ssize(outputs); ++output)
            if (!outputs[output].empty())
                addresses.emplace(output, binder_.locate(output, positionOf(point)));
        b_.ifThen(isInside(point), [&] {
            for (const auto& [output, address] : addresses)
                binder_.io().store(elementOf(output), address, outputs[output]);
        });
    }

    /// Every subscript but x is clamped.
    Values subscriptsOfWindow(const Window& window) {
        return binder_.clamped(window.first.parameter, subscriptsInsideRow(window.first), 1);
    }

    Address locate(const Window& window) {
        return binder_.locateSubscripts(window.first.parameter, subscriptsOfWindow(window));
    }

    Value needNoClamp(const std::vector<Window>& windows) {
        Value areInside = b_.boolean(true);
        Value misalignment = b_.i32(0);
        for (const Window& window : windows) {
            const Value x = valueOf(window.first.subscripts[0]);
            const Value last = b_.sub(rowEndOf(window.first), b_.i32(window.count));
            areInside = b_.bitAnd(b_.bitAnd(areInside, b_.le(b_.i32(0), x)), b_.le(x, last));
            // The address of the row's start, since the window's own may not exist.
            Values rowStart = subscriptsOfWindow(window);
            rowStart[0] = b_.i32(0);
            const Address row = binder_.locateSubscripts(window.first.parameter, rowStart);
            const Value start = b_.add(b_.add(b_.convert(row.row, Scalar::I32), row.x), x);
            misalignment = b_.bitOr(misalignment, b_.bitAnd(start, b_.i32(window.count - 1)));
        }
        return b_.bitAnd(areInside, b_.eq(misalignment, b_.i32(0)));
    }

    Values loadWide(const Wanted& wanted, bool mayRepeat) {
        Values all;
        for (const int input : wanted.inputs)
            for (size_t first = 0; first < wanted.points.size(); first += run_) {
                const Coordinates position = positionOf(wanted.points[first]);
                appendTo(all, mayRepeat
                                  ? binder_.loadRun(input, position, run_)
                                  : binder_.load(input, binder_.locate(input, position), run_));
            }
        for (const Window& window : wanted.windows)
            appendTo(all, binder_.load(window.first.parameter, locate(window), window.count));
        return all;
    }

    Values loadIfInside(int input, Point point, Address address) {
        Values zeros;
        for (const Scalar type : elementOf(input).valueTypes())
            zeros.push_back(b_.constant(type, 0));
        const auto load = [&] { return binder_.load(input, address); };
        return b_.choose(isInside(point), load, [&] { return zeros; });
    }

    /// Choosing the address at each point instead would cost registers, also on the usual path.
    Values loadAtPoints(int input, std::span<const Point> points, bool isRepeated) {
        Values all;
        Values element;
        for (const Point point : points) {
            const Coordinates position = positionOf(point);
            if (!isRepeated)
                element = loadIfInside(input, point, binder_.locate(input, position));
            else if (point.x == 0)
                element = loadIfInside(input, point, binder_.locateRepeated(input, position));
            appendTo(all, element);
        }
        return all;
    }

    Values loadOneByOne(const Wanted& wanted) {
        Values all;
        for (const int input : wanted.inputs)
            appendTo(all, b_.choose(
                              binder_.isUnitStride(input),
                              [&] { return loadAtPoints(input, wanted.points, false); },
                              [&] { return loadAtPoints(input, wanted.points, true); }));
        for (const Window& window : wanted.windows)
            for (int index = 0; index < window.count; ++index)
                appendTo(all, gather(along(window.first, index)));
        return all;
    }

    /// A branch for each input would make its load wait for the last one's, so the usual case of no
    /// repeated input has a path of its own.
    Values load(const Wanted& wanted) {
        const Value canBeWide = b_.bitAnd(wanted.inputs.empty() ? b_.boolean(true) : isWhole(),
                                          needNoClamp(wanted.windows));
        Value noneRepeats = b_.boolean(true);
        for (const int input : wanted.inputs)
            noneRepeats = b_.bitAnd(noneRepeats, binder_.isUnitStride(input));
        // A stencil seldom repeats an input, and would have to load its windows a third time. A
        // lone input's repeats are as fast one by one.
        const bool hasPathForRepeats =
            wanted.inputs.size() > 1 && wanted.windows.empty() && run_ > 1;
        return b_.choose(
            b_.bitAnd(canBeWide, noneRepeats), [&] { return loadWide(wanted, false); },
            [&] {
                return b_.choose(
                    hasPathForRepeats ? canBeWide : b_.boolean(false),
                    [&] { return loadWide(wanted, true); }, [&] { return loadOneByOne(wanted); });
            });
    }

    /// For a window that lies wholly inside its row or wholly outside, with no branch.
    Values loadClamped(int parameter, Values subscripts, int count) {
        subscripts = binder_.clamped(parameter, subscripts, 1);
        const Value last = b_.sub(binder_.extent(parameter, 0), b_.i32(count));
        const Value isBefore = b_.lt(subscripts[0], b_.i32(0));
        const Value isPast = b_.lt(last, subscripts[0]);
        subscripts[0] = b_.clamp(subscripts[0], b_.i32(0), last);
        const Values all =
            binder_.load(parameter, binder_.locateSubscripts(parameter, subscripts), count);
        const size_t fields = elementOf(parameter).fields.size();
        Values clamped;
        for (size_t index = 0; index < all.size(); ++index) {
            const Value ifNotBefore =
                b_.select(isPast, all[all.size() - fields + index % fields], all[index]);
            clamped.push_back(b_.select(isBefore, all[index % fields], ifNotBefore));
        }
        return clamped;
    }

    /// A border keeps a window whole if its length is a multiple of the window's.
    void loadFitted(const Window& window) {
        const auto& [first, count] = window;
        Values subscripts = subscriptsOf(first);
        Value isReversed = b_.boolean(false);
        if (const auto border = first.borders.find(0); border != first.borders.end()) {
            const auto length = b_.constantOf(valueOf(border->second.length));
            if (!length || length->asInteger() <= 0 || length->asInteger() % count != 0) {
                for (int index = 0; index < count; ++index)
                    loaded_[along(first, index)] = gather(along(first, index));
                return;
            }
            if (border->second.op == Op::Mirror) {
                isReversed = b_.convert(b_.bitAnd(subscripts[0], b_.i32(1)), Scalar::Bool);
                subscripts[0] = b_.bitAnd(subscripts[0], b_.i32(-count));
            }
        }
        const Values all = loadClamped(first.parameter, subscripts, count);
        for (int index = 0; index < count; ++index) {
            Values element = codegen::elementOf({all}, index, count)[0];
            const Values opposite = codegen::elementOf({all}, count - 1 - index, count)[0];
            for (size_t field = 0; field < element.size(); ++field)
                element[field] = b_.select(isReversed, opposite[field], element[field]);
            loaded_[along(first, index)] = std::move(element);
        }
    }

    /// Gives the windows that are left for `load`.
    std::vector<Window> loadAffine(std::set<AffineAccess> affine) {
        std::erase_if(affine, [&](const AffineAccess& access) { return loaded_.contains(access); });
        std::vector<Window> windows = takeWindows(binder_.kernel(), tiling_, affine, fittedTo());
        for (const AffineAccess& access : affine) loaded_[access] = gather(access);
        if (!fittedTo()) return windows;
        for (const Window& window : windows) loadFitted(window);
        return {};
    }

    void preload(Stretch stretch) override {
        for (const auto& [access, variables] : kept_)
            for (const int variable : variables) loaded_[access].push_back(b_.get(variable));
        preloadPlane(0, stretch);
        for (const auto& [access, variables] : kept_)
            for (size_t field = 0; field < variables.size(); ++field)
                b_.set(variables[field], loaded_.at(access.moved(0, 0, 1))[field]);
    }

    // Loading all planes at once would take too many registers.
    void preloadFor(Point point, Stretch stretch) override {
        if (point.z > 0 && point.x == 0 && point.y == 0) preloadPlane(point.z, stretch);
    }

    void preloadPlane(int plane, Stretch stretch) {
        const size_t count = tiling_.pointsInPlane();
        Wanted wanted{std::span(points_).subspan(plane * count, count), inputsOf(stretch), {}};
        wanted.windows = loadAffine(affineAccessesOf(accesses_, stretch, wanted.points));

        const Values all = load(wanted);
        auto next = all.begin();
        const auto take = [&](int parameter) {
            const auto first = std::exchange(next, next + std::ssize(elementOf(parameter).fields));
            return Values(first, next);
        };
        for (const int input : wanted.inputs)
            for (ParameterValues& ofPoint : std::span(inputs_).subspan(plane * count, count))
                ofPoint[input] = take(input);
        for (const Window& window : wanted.windows)
            for (int index = 0; index < window.count; ++index)
                loaded_[along(window.first, index)] = take(window.first.parameter);
    }

    void fetch(StagedGather& staged, const Stage& stage, Atom iterationAtom, Value firstIteration) {
        staged.fetch([&](Value offset, Value iteration, int count) {
            std::map<Atom, Value> given{{iterationAtom, b_.add(firstIteration, iteration)}};
            if (stage.axis >= 0)
                given[Atom::position(stage.axis)] = b_.add(place_.groupStart[stage.axis], offset);
            const Values subscripts = subscriptsOf(stage.access, given);
            return count > 1 ? loadClamped(stage.access.parameter, subscripts, count)
                             : binder_.gather(stage.access.parameter, subscripts);
        });
    }

    void takeElements(StagedGather& staged, const Stage& stage, Value iteration) {
        const Value inGroup = stage.axis < 0 ? b_.i32(0) : place_.inGroup[stage.axis];
        for (const Point point : points_) {
            Values& values = loaded_[stage.access.moved(point.x, point.y)];
            const int offset = stage.axis < 0 ? 0 : stage.axis == 0 ? point.x : point.y;
            if (values.empty()) values = staged.get(b_.add(inGroup, b_.i32(offset)), iteration);
        }
    }

    // The next stretch of iterations is on its way from memory while this one is worked on. With
    // room for both in shared memory, one barrier for each is enough.
    void runLoop(const Instruction& loop, Value iterations, const Iteration& body) override {
        if (!tiling_.stages() || !plan_.stages.contains(loop.target))
            return TileBody::runLoop(loop, iterations, body);
        const std::vector<Stage>& stages = plan_.stages.at(loop.target);
        const Atom iterationAtom = Atom::iteration(loop.target);
        const int length = iterationsInStage(binder_.kernel(), stages, tiling_);
        const int bytes = length * bytesOfIteration(binder_.kernel(), stages, tiling_);
        const int buffers = binder_.known() && 2 * bytes <= tiling_.stageBytes ? 2 : 1;
        std::vector<StagedGather> staged;
        for (const Stage& stage : stages)
            staged.emplace_back(binder_, stage, iterationAtom, tiling_, length, buffers);
        const auto fetchAll = [&](Value firstIteration) {
            for (size_t index = 0; index < stages.size(); ++index)
                fetch(staged[index], stages[index], iterationAtom, firstIteration);
        };
        const auto bufferOf = [&](Value first) {
            return b_.bitAnd(first, b_.i32((buffers - 1) * length));
        };
        const auto publishAll = [&](Value first) {
            for (StagedGather& each : staged) each.publish(bufferOf(first));
            b_.emit({.op = Op::Barrier});
        };
        const auto runStage = [&](Value first, Value count, int unrolled) {
            b_.forRange(b_.i32(0), count, b_.i32(unrolled), [&](Value start) {
                for (int index = 0; index < unrolled; ++index) {
                    const Value iteration = b_.add(start, b_.i32(index));
                    for (size_t each = 0; each < stages.size(); ++each)
                        takeElements(staged[each], stages[each],
                                     b_.add(bufferOf(first), iteration));
                    body(b_.add(first, iteration));
                }
            });
        };

        // A known count is cut into whole stages, which are unrolled, and the rest.
        const auto known = b_.constantOf(iterations);
        const int64_t rest = known ? known->asInteger() % length : 0;
        const Value end = b_.sub(iterations, b_.i32(rest));
        fetchAll(b_.i32(0));
        publishAll(b_.i32(0));
        b_.forRange(b_.i32(0), end, b_.i32(length), [&](Value first) {
            const Value next = b_.add(first, b_.i32(length));
            // Not fetching past the end saves clamps.
            fetchAll(known && rest == 0 ? b_.min(next, b_.sub(end, b_.i32(length))) : next);
            if (known)
                runStage(first, b_.i32(length), std::min(length, 8));
            else
                runStage(first, b_.min(b_.sub(end, first), b_.i32(length)), 1);
            if (buffers == 1) b_.emit({.op = Op::Barrier});
            publishAll(next);
        });
        if (rest == 0) return;
        runStage(end, b_.i32(rest), 1);
        b_.emit({.op = Op::Barrier});
    }

    const TilePlan& plan_;
    const Tiling& tiling_;
    const ThreadPlace& place_;
    int run_;
    std::map<AffineAccess, std::vector<int>> kept_; ///< The variables of a march, by field.
};

} // namespace

void emitTile(Binder& binder, const TilePlan& plan, const Tiling& tiling,
              const ThreadPlace& place) {
    // Threads past the end still fetch for their group, and reach its barriers.
    Builder& b = binder.builder();
    b.ifThen(tiling.stages() ? b.boolean(true) : place.isInside,
             [&] { ThreadTile(binder, plan, tiling, place).emit(); });
}

} // namespace brook::gpu

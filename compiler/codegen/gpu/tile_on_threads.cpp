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
        const std::vector<ParameterValues> outputs = run(place_.start);
        b_.ifThen(
            isWhole(), [&] { storeRuns(outputs); },
            [&] {
                for (size_t point = 0; point < points_.size(); ++point)
                    storeIfInside(outputs[point], points_[point]);
            });
    }

private:
    const Element& elementOf(int parameter) const {
        return binder_.kernel().parameters[parameter].element;
    }

    Value isInside(Point point) {
        const Coordinates end = binder_.coordinatesAt(BROOK_HEADER(end));
        const Coordinates position = positionOf(point);
        const Value isInRow = b_.lt(position[0], end[0]);
        return b_.bitAnd(isInRow, b_.lt(position[1], end[1]));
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

    /// The window's address, with every subscript but x clamped.
    Address locate(const Window& window) {
        const int parameter = window.first.parameter;
        return binder_.locateSubscripts(parameter,
                                        binder_.clamped(parameter, subscriptsOf(window.first), 1));
    }

    Value needNoClamp(const std::vector<Window>& windows) {
        Value areInside = b_.boolean(true);
        Value misalignment = b_.i32(0);
        for (const Window& window : windows) {
            const Address address = locate(window);
            const Value last =
                b_.sub(binder_.extent(window.first.parameter, 0), b_.i32(window.count));
            areInside = b_.bitAnd(areInside, b_.le(b_.i32(0), address.x));
            areInside = b_.bitAnd(areInside, b_.le(address.x, last));
            const Value start = b_.add(b_.convert(address.row, Scalar::I32), address.x);
            misalignment = b_.bitOr(misalignment, b_.bitAnd(start, b_.i32(window.count - 1)));
        }
        return b_.bitAnd(areInside, b_.eq(misalignment, b_.i32(0)));
    }

    Values loadWide(const std::set<int>& inputs, const std::vector<Window>& windows) {
        Values all;
        for (const int input : inputs)
            for (size_t first = 0; first < points_.size(); first += run_)
                appendTo(all, binder_.load(input, binder_.locate(input, positionOf(points_[first])),
                                           run_));
        for (const Window& window : windows)
            appendTo(all, binder_.load(window.first.parameter, locate(window), window.count));
        return all;
    }

    Values loadOneByOne(const std::set<int>& inputs, const std::vector<Window>& windows) {
        Values all;
        for (const int input : inputs) {
            Values zeros;
            for (const Scalar type : elementOf(input).valueTypes())
                zeros.push_back(b_.constant(type, 0));
            for (const Point point : points_) {
                const Address address = binder_.locate(input, positionOf(point));
                const auto load = [&] { return binder_.load(input, address); };
                appendTo(all, b_.choose(isInside(point), load, [&] { return zeros; }));
            }
        }
        for (const Window& window : windows)
            for (int index = 0; index < window.count; ++index)
                appendTo(all, binder_.gather(window.first.parameter,
                                             subscriptsOf(along(window.first, index))));
        return all;
    }

    void preload(Stretch stretch) override {
        std::set<AffineAccess> affine = affineAccessesOf(accesses_, stretch, points_);
        std::erase_if(affine, [&](const AffineAccess& access) { return loaded_.contains(access); });
        const std::vector<Window> windows = takeWindows(binder_.kernel(), tiling_, affine);
        for (const AffineAccess& access : affine)
            loaded_[access] = binder_.gather(access.parameter, subscriptsOf(access));

        const std::set<int> inputs = inputsOf(stretch);
        const Value canBeWide = inputs.empty() ? b_.boolean(true) : isWhole();
        const Values all = b_.choose(
            b_.bitAnd(canBeWide, needNoClamp(windows)), [&] { return loadWide(inputs, windows); },
            [&] { return loadOneByOne(inputs, windows); });
        auto next = all.begin();
        const auto take = [&](int parameter) {
            const auto first = std::exchange(next, next + std::ssize(elementOf(parameter).fields));
            return Values(first, next);
        };
        for (const int input : inputs)
            for (ParameterValues& ofPoint : inputs_) ofPoint[input] = take(input);
        for (const Window& window : windows)
            for (int index = 0; index < window.count; ++index)
                loaded_[along(window.first, index)] = take(window.first.parameter);
    }

    void fetch(StagedGather& staged, const Stage& stage, Atom iterationAtom, Value firstIteration) {
        staged.fetch([&](Value offset, Value iteration) {
            std::map<Atom, Value> given{{iterationAtom, b_.add(firstIteration, iteration)}};
            if (stage.axis >= 0)
                given[Atom::position(stage.axis)] = b_.add(place_.groupStart[stage.axis], offset);
            return binder_.gather(stage.access.parameter, subscriptsOf(stage.access, given));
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

    // The next stretch of iterations is on its way from memory while this one is worked on.
    void runLoop(const Instruction& loop, Value iterations, const Iteration& body) override {
        if (!plan_.stages.contains(loop.target)) return TileBody::runLoop(loop, iterations, body);
        const std::vector<Stage>& stages = plan_.stages.at(loop.target);
        const Atom iterationAtom = Atom::iteration(loop.target);
        const int length = iterationsInStage(binder_.kernel(), stages, tiling_);
        std::vector<StagedGather> staged;
        for (const Stage& stage : stages)
            staged.emplace_back(binder_, stage, iterationAtom, tiling_, length);
        const auto fetchAll = [&](Value firstIteration) {
            for (size_t index = 0; index < stages.size(); ++index)
                fetch(staged[index], stages[index], iterationAtom, firstIteration);
        };

        fetchAll(b_.i32(0));
        b_.forRange(b_.i32(0), iterations, b_.i32(length), [&](Value first) {
            b_.emit({.op = Op::Barrier});
            for (StagedGather& each : staged) each.publish();
            b_.emit({.op = Op::Barrier});
            fetchAll(b_.add(first, b_.i32(length)));
            const Value count = b_.min(b_.sub(iterations, first), b_.i32(length));
            b_.forRange(b_.i32(0), count, b_.i32(1), [&](Value iteration) {
                for (size_t index = 0; index < stages.size(); ++index)
                    takeElements(staged[index], stages[index], iteration);
                body(b_.add(first, iteration));
            });
        });
    }

    const TilePlan& plan_;
    const Tiling& tiling_;
    const ThreadPlace& place_;
    int run_;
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

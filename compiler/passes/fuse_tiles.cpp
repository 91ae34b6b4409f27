#include "passes/fuse_tiles.h"

#include "passes/inline.h"
#include "passes/pipeline.h"
#include "passes/tile_partials.h"
#include "passes/tile_place.h"
#include "support/text.h"

#include <algorithm>

namespace brook::passes {
namespace {

using namespace ir;
using Steps = TilePlace::Steps;

class TileFuser {
public:
    TileFuser(const StencilChain& chain, const TileShape& shape)
        : chain_(chain), shape_(shape), halos_(chain), place_(b_, chain, halos_, shape) {}

    Function body() {
        for (int index = 0; index < std::ssize(chain_.stages); ++index) {
            publish(exchangedBy(chain_.stages[index]));
            loadInputs(chain_.stages[index]);
            run(index);
        }
        return b_.finish();
    }

private:
    using Stage = StencilChain::Stage;

    /// Puts these in shared arrays, in place of what is no longer wanted there.
    void publish(const std::set<StageField>& wanted) {
        std::vector<StageField> missing;
        std::ranges::copy_if(wanted, std::back_inserter(missing),
                             [&](const StageField& each) { return !arrays_.contains(each); });
        if (missing.empty()) return;
        if (!arrays_.empty()) b_.emit({.op = Op::Barrier});
        for (const StageField& field : missing) {
            const int array = arrays_[field] = takeArray(typeOf(chain_, field), wanted);
            for (int cell = 0; cell < shape_.cells; ++cell)
                b_.set(array, place_.slotAt(place_.stepsTo(cell)), cells_[field][cell]);
        }
        b_.emit({.op = Op::Barrier});
        copyBorders(missing);
    }

    int takeArray(Scalar type, const std::set<StageField>& wanted) {
        const auto spare = std::ranges::find_if(arrays_, [&](const auto& each) {
            return !wanted.contains(each.first) && typeOf(chain_, each.first) == type;
        });
        if (spare != arrays_.end()) return arrays_.extract(spare).mapped();
        const int length = shape_.groupSize() * shape_.cells + 2 * shape_.paddingOf(halos_);
        return b_.addVariable({"tile", type, length, Storage::Shared});
    }

    void copyBorders(std::span<const StageField> fields) {
        const auto own = [&] {
            Values all;
            for (const StageField& field : fields)
                std::ranges::copy(cells_[field], std::back_inserter(all));
            return all;
        };
        const auto copied = [&] {
            Values all;
            for (const StageField& field : fields)
                for (int cell = 0; cell < shape_.cells; ++cell) {
                    const Value from = place_.slotInside(cell);
                    const Value to = place_.slotAt(place_.stepsTo(cell));
                    all.push_back(b_.get(arrays_[field], from));
                    b_.ifThen(b_.ne(from, to), [&] { b_.set(arrays_[field], to, all.back()); });
                }
            b_.emit({.op = Op::Barrier});
            return all;
        };
        const Values all = b_.choose(place_.crossesBorder(), copied, own);
        for (auto next = all.begin(); const StageField& field : fields)
            for (Value& value : cells_[field]) value = *next++;
    }

    /// A field that nothing uses is zero.
    Values fieldsOf(const Link& link, const Element& element,
                    const std::function<Value(const StageField&)>& valueOf) {
        Values values;
        for (int field = 0; const Scalar type : element.valueTypes()) {
            const Value value = valueOf({link.stage, link.source, field++});
            values.push_back(value ? value : b_.constant(type, 0));
        }
        return values;
    }

    Values neighbourAt(const Link& link, const Element& element, const Steps& steps) {
        return fieldsOf(link, element, [&](const StageField& field) {
            if (const auto cell = place_.cellAt(steps)) return cells_[field][*cell];
            if (!arrays_.contains(field)) return Value{};
            Value& value = loaded_[{field, steps}];
            if (!value) value = b_.get(arrays_[field], place_.slotAt(steps));
            return value;
        });
    }

    Values neighbourNamed(const Link& link, const Element& element, int cell,
                          const Values& subscripts, const analysis::Neighbourhood& offsets) {
        Value slot = place_.slotAt(place_.stepsTo(cell));
        for (int dimension = 0; dimension < chain_.rank; ++dimension) {
            const Value step = offsets[dimension].isFixed
                                   ? b_.i32(offsets[dimension].low)
                                   : b_.sub(place_.clamped(dimension, subscripts[dimension]),
                                            place_.position(cell, dimension));
            slot = b_.add(slot, b_.mul(step, b_.i32(shape_.pitchOf(dimension))));
        }
        return fieldsOf(link, element, [&](const StageField& field) {
            return arrays_.contains(field) ? b_.get(arrays_[field], slot) : Value{};
        });
    }

    Values load(const Link& link, const Element& element, Values subscripts,
                bool isInRange = false) {
        return b_.emit({.op = Op::Gather,
                        .target = link.source,
                        .proven = isInRange ? inRange() : 0,
                        .operands = std::move(subscripts)},
                       element.valueTypes());
    }
    int inRange() const { return Proven::allInRange(chain_.rank); }
    Value extentOf(const Link& link, int dimension) {
        return b_.emitValue({.op = Op::Extent, .target = link.source, .index = dimension},
                            Scalar::I32);
    }

    /// Gives each cell these fields of a parameter, from a list that has them cell by cell.
    void define(const Link& link, const Element& element, std::span<const Value> values) {
        for (size_t index = 0; index < values.size(); ++index)
            cells_[{link.stage, link.source, static_cast<int>(index % element.fields.size())}]
                .push_back(values[index]);
    }

    /// Where a cell reads a `<>` input from memory. Known extents leave little of this.
    Value resized(const Link& link, int cell, int dimension) {
        const Value own = b_.i32(chain_.extents[dimension]);
        const Value given = extentOf(link, dimension);
        const Value position = place_.clamped(dimension, place_.position(cell, dimension));
        const auto ratio = [&](Value larger, Value smaller) {
            return b_.max(b_.div(larger, smaller), b_.i32(1));
        };
        const Value scaled =
            divideUnsigned(b_, Op::Div, {b_.mul(position, ratio(given, own)), ratio(own, given)});
        return b_.select(b_.eq(given, b_.i32(1)), b_.i32(0), scaled);
    }

    void loadInputs(const Stage& stage) {
        for (size_t index = 0; index < stage.links.size(); ++index) {
            const Link& link = stage.links[index];
            const Parameter& parameter = stage.stencil->kernel.parameters[index];
            if (!parameter.isElementwise() || link.source < 0 ||
                cells_.contains({link.stage, link.source, 0}))
                continue;
            Value isPlain = place_.isInterior();
            for (int dimension = 0; dimension < chain_.rank; ++dimension)
                isPlain = b_.bitAnd(
                    isPlain, b_.eq(extentOf(link, dimension), b_.i32(chain_.extents[dimension])));
            const auto loadAll = [&](bool isInRange) {
                Values all;
                for (int cell = 0; cell < shape_.cells; ++cell) {
                    Values position = place_.coordinatesAt(place_.stepsTo(cell));
                    for (int dimension = 0; !isInRange && dimension < chain_.rank; ++dimension)
                        position[dimension] = resized(link, cell, dimension);
                    std::ranges::copy(load(link, parameter.element, position, true),
                                      std::back_inserter(all));
                }
                return all;
            };
            define(
                link, parameter.element,
                b_.choose(isPlain, [&] { return loadAll(true); }, [&] { return loadAll(false); }));
        }
    }

    /// A gather at a fixed distance is made outside the stage's conditions, so that cells share it.
    std::optional<Values> gatherAhead(const Stage& stage, const Instruction& gather, int cell,
                                      bool isInterior) {
        const auto near = stage.stencil->gathers.find(&gather);
        if (near == stage.stencil->gathers.end() ||
            !std::ranges::all_of(near->second, &analysis::Offsets::isFixed))
            return std::nullopt;
        const Link& link = stage.links[gather.target];
        const Element& element = stage.stencil->kernel.parameters[gather.target].element;
        const Steps steps = place_.stepsTo(cell, near->second);
        if (link.stage >= 0) return neighbourAt(link, element, steps);
        Values subscripts = place_.coordinatesAt(steps);
        for (int dimension = 0; !isInterior && dimension < chain_.rank; ++dimension) {
            const analysis::Offsets offsets = near->second[dimension];
            if (halos_.wraps(dimension) && !offsets.wraps) return std::nullopt;
            if (halos_.wraps(dimension) || !offsets.clamps)
                subscripts[dimension] = place_.wrapped(dimension, subscripts[dimension]);
        }
        return load(link, element, std::move(subscripts), isInterior);
    }

    /// A stage that gathers from memory has a second copy, without clamps, for the interior.
    void run(int index) {
        const Stage& stage = chain_.stages[index];
        std::optional<analysis::Neighbourhood> reach;
        for (const auto& [gather, offsets] : stage.stencil->gathers)
            for (int dimension = 0;
                 stage.links[gather->target].stage < 0 && dimension < chain_.rank; ++dimension)
                (reach ? *reach : reach.emplace())[dimension].include(offsets[dimension]);
        const auto runAll = [&](bool isInterior) {
            loaded_.clear();
            std::map<int, Values> written;
            for (int cell = 0; cell < shape_.cells; ++cell)
                runCell(stage, cell, isInterior, written);
            Values all;
            for (const auto& each : written)
                std::ranges::copy(each.second, std::back_inserter(all));
            return all;
        };
        const Values all = reach ? b_.choose(
                                       place_.isInterior(*reach), [&] { return runAll(true); },
                                       [&] { return runAll(false); })
                                 : runAll(false);
        std::span rest(all);
        for (int output = 0; output < std::ssize(stage.links); ++output) {
            const Parameter& parameter = stage.stencil->kernel.parameters[output];
            if (!parameter.isWritten()) continue;
            const size_t count = shape_.cells * parameter.element.fields.size();
            define({index, output}, parameter.element, rest.first(count));
            if (parameter.kind == ParameterKind::Result)
                storePartials(b_, place_, chain_, shape_, rest.first(count));
            else if (stage.links[output].target >= 0)
                store(stage.links[output].target, rest.first(count));
            rest = rest.subspan(count);
        }
    }

    void runCell(const Stage& stage, int cell, bool isInterior, std::map<int, Values>& written) {
        const Kernel& kernel = stage.stencil->kernel;
        std::map<const Instruction*, std::optional<Values>> ahead;
        walk(kernel.body.body, [&](const Instruction& each) {
            if (each.op == Op::Gather) ahead[&each] = gatherAhead(stage, each, cell, isInterior);
        });
        const auto replace = [&](const Instruction& each,
                                 const Values& operands) -> std::optional<Values> {
            if (each.op == Op::Position) return Values{place_.position(cell, each.index)};
            if (infoOf(each.op).target != TargetKind::Parameter) return std::nullopt;
            if (each.op == Op::Gather && ahead[&each]) return ahead[&each];
            if (each.op != Op::Write) return read(stage, each, operands, cell);
            const Element& element = kernel.parameters[each.target].element;
            std::ranges::copy(kernel.isReduction() ? operands : asStored(b_, element, operands),
                              std::back_inserter(written[each.target]));
            return Values{};
        };
        inlineFunction(b_, kernel.body, replace);
    }

    Values read(const Stage& stage, const Instruction& each, const Values& operands, int cell) {
        const Link& link = stage.links[each.target];
        const Parameter& parameter = stage.stencil->kernel.parameters[each.target];
        const Element& element = parameter.element;
        if (each.op == Op::IndexOf) {
            return {link.stage >= 0 || each.index >= chain_.rank ? place_.position(cell, each.index)
                                                                 : resized(link, cell, each.index)};
        }
        if (parameter.kind == ParameterKind::Constant)
            return b_.emit({.op = Op::Read, .target = link.source}, element.valueTypes());
        if (each.op == Op::Read) return neighbourAt(link, element, place_.stepsTo(cell));
        return link.stage >= 0
                   ? neighbourNamed(link, element, cell, operands, stage.stencil->gathers.at(&each))
                   : load(link, element, operands);
    }

    void store(int target, std::span<const Value> values) {
        const size_t fields = values.size() / shape_.cells;
        for (int cell = 0; cell < shape_.cells; ++cell) {
            Values operands = place_.coordinatesAt(place_.stepsTo(cell));
            std::ranges::copy(values.subspan(cell * fields, fields), std::back_inserter(operands));
            b_.ifThen(place_.isStored(cell), [&] {
                b_.emit({.op = Op::Scatter,
                         .target = target,
                         .proven = inRange(),
                         .operands = operands});
            });
        }
    }

    const StencilChain& chain_;
    const TileShape& shape_;
    Halos halos_;
    Builder b_;
    TilePlace place_;
    /// An input from memory stands here as the parameter of stage -1.
    std::map<StageField, Values> cells_;
    std::map<StageField, int> arrays_; ///< What each shared array now holds.
    std::map<std::pair<StageField, Steps>, Value> loaded_;
};

} // namespace

Kernel fuseTiles(const StencilChain& chain, const TileShape& shape,
                 std::vector<Parameter> parameters) {
    const Kernel& last = chain.stages.back().stencil->kernel;
    Kernel fused;
    fused.name = concat("tiles_of_", last.name);
    fused.parameters = std::move(parameters);
    fused.fastMath = last.fastMath;
    fused.groupSize = shape.groupSize();
    fused.isTiled = true;
    fused.residentGroups = shape.residentGroups;
    fused.body = TileFuser(chain, shape).body();
    return optimize(std::move(fused));
}

} // namespace brook::passes

#include "passes/fuse.h"

#include "ir/float_bits.h"
#include "passes/inline.h"
#include "passes/pipeline.h"
#include "support/text.h"

namespace brook::passes {
namespace {

using namespace ir;

using Factors = std::array<int32_t, maxRank>;

/// A place at which stages run: the launch's position, or the subscripts of a gather.
struct Site {
    Values subscripts;
    std::map<int, std::map<int, Values>> written{}; ///< By stage, then by parameter.
    std::map<Factors, std::unique_ptr<Site>> resized{};
};

class Fuser {
public:
    explicit Fuser(std::span<const Stage> stages) : stages_(stages) {}

    Function body() {
        Site position;
        for (int stage = 0; stage < std::ssize(stages_); ++stage)
            for (int parameter = 0; const Link& link : stages_[stage].links) {
                if (link.target >= 0)
                    b_.emit({.op = Op::Write,
                             .target = link.target,
                             .operands = outputOf(stage, parameter, position)});
                ++parameter;
            }
        return b_.finish();
    }

private:
    const Values& outputOf(int stage, int parameter, Site& site) {
        if (!site.written.contains(stage)) run(stage, site);
        return site.written[stage].at(parameter);
    }

    Value coordinateOf(const Site& site, int dimension) {
        if (site.subscripts.empty())
            return b_.emitValue({.op = Op::Position, .index = dimension}, Scalar::I32);
        return dimension < std::ssize(site.subscripts) ? site.subscripts[dimension] : b_.i32(0);
    }

    /// Where a `<>` parameter is read.
    Site& siteOf(const Link& link, Site& site) {
        if (link.factors == Factors{}) return site;
        std::unique_ptr<Site>& resized = site.resized[link.factors];
        if (resized) return *resized;
        resized = std::make_unique<Site>();
        for (int dimension = 0; dimension < maxRank && link.factors[dimension] != 0; ++dimension) {
            const int factor = link.factors[dimension];
            resized->subscripts.push_back(b_.binary(factor > 0 ? Op::Mul : Op::Div,
                                                    coordinateOf(site, dimension),
                                                    b_.i32(std::abs(factor))));
        }
        return *resized;
    }

    void run(int index, Site& site) {
        const Stage& stage = stages_[index];
        // The stages that this one reads run first, outside its branches, so that their values are
        // in scope for every later stage.
        for (size_t parameter = 0; parameter < stage.links.size(); ++parameter) {
            if (!stage.kernel->parameters[parameter].isElementwise()) continue;
            const Link& link = stage.links[parameter];
            Site& where = siteOf(link, site);
            if (link.stage >= 0) outputOf(link.stage, link.source, where);
        }

        inlineFunction(
            b_, stage.kernel->body,
            [&](const Instruction& instruction, const Values& operands) -> std::optional<Values> {
                if (instruction.op == Op::Position)
                    return Values{coordinateOf(site, instruction.index)};
                if (infoOf(instruction.op).target != TargetKind::Parameter) return std::nullopt;
                if (instruction.op != Op::Write) return bind(stage, instruction, operands, site);
                site.written[index][instruction.target] = operands;
                return Values{};
            });
    }

    Values bind(const Stage& stage, const Instruction& instruction, const Values& operands,
                Site& site) {
        const Link& link = stage.links[instruction.target];
        const Parameter& parameter = stage.kernel->parameters[instruction.target];
        Site gathered{operands};
        for (size_t dimension = 0; link.extents[0] > 0 && dimension < operands.size(); ++dimension)
            gathered.subscripts[dimension] =
                clampSubscript(b_, operands[dimension], b_.i32(link.extents[dimension]));
        Site& where = instruction.op == Op::Gather ? gathered : siteOf(link, site);
        if (instruction.op == Op::IndexOf && (link.stage >= 0 || !where.subscripts.empty()))
            return {coordinateOf(where, instruction.index)};
        if (instruction.op == Op::IndexOf)
            return b_.emit({.op = Op::IndexOf, .target = link.source, .index = instruction.index},
                           {Scalar::I32});
        if (link.stage >= 0)
            return asStored(b_, parameter.element, outputOf(link.stage, link.source, where));
        const bool gathers = parameter.kind != ParameterKind::Constant && !where.subscripts.empty();
        return b_.emit({.op = gathers ? Op::Gather : Op::Read,
                        .target = link.source,
                        .operands = gathers ? where.subscripts : Values{}},
                       parameter.element.valueTypes());
    }

    std::span<const Stage> stages_;
    Builder b_;
};

Function combineOf(std::span<const Stage> stages) {
    Builder b;
    for (const Stage& stage : stages) {
        const int result = stage.kernel->resultParameter();
        if (result < 0) continue;
        const int target = stage.links[result].target;
        const std::vector<Scalar> types = stage.kernel->parameters[result].element.valueTypes();
        const Values left = b.emit({.op = Op::Read, .target = target}, types);
        const Values right = b.emit({.op = Op::Read, .target = target, .index = 1}, types);
        b.emit({.op = Op::Write, .target = target, .operands = combine(b, stage, left, right)});
    }
    return b.finish();
}

} // namespace

std::optional<Values> readThrough(Builder& b, const Stage& stage, const Instruction& each,
                                  const Values& operands) {
    if (infoOf(each.op).target != TargetKind::Parameter) return std::nullopt;
    return b.emit({.op = each.op, .target = stage.links[each.target].source, .operands = operands},
                  stage.kernel->parameters[each.target].element.valueTypes());
}

Values combine(Builder& b, const Stage& stage, const Values& left, const Values& right) {
    Values result;
    const auto replace = [&](const Instruction& each,
                             const Values& operands) -> std::optional<Values> {
        if (each.op == Op::Write) return result = operands;
        if (each.op == Op::Read && each.target == stage.kernel->resultParameter())
            return each.index == 0 ? left : right;
        return readThrough(b, stage, each, operands);
    };
    inlineFunction(b, stage.kernel->combine, replace);
    return result;
}

Values asStored(Builder& b, const Element& element, Values values) {
    for (size_t field = 0; field < values.size(); ++field) {
        const Scalar type = element.fields[field].type;
        values[field] = decodeField(b, type, encodeField(b, type, values[field]));
    }
    return values;
}

Kernel fuse(std::span<const Stage> stages, std::vector<Parameter> parameters) {
    Kernel fused;
    fused.name = join(stages, "_", [](const Stage& stage) { return stage.kernel->name; });
    fused.parameters = std::move(parameters);
    fused.fastMath = stages.back().kernel->fastMath;
    fused.body = Fuser(stages).body();
    fused.combine = combineOf(stages);
    return optimize(std::move(fused));
}

} // namespace brook::passes

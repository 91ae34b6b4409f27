#include "passes/fuse.h"

#include "ir/float_bits.h"
#include "passes/inline.h"
#include "passes/pipeline.h"
#include "support/text.h"

namespace brook::passes {
namespace {

using namespace ir;

/// A place at which stages run: the launch's position, or the subscripts of a gather.
struct Site {
    Values subscripts;
    std::map<int, std::map<int, Values>> written{}; ///< By stage, then by parameter.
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

    void run(int index, Site& site) {
        const Stage& stage = stages_[index];
        // The stages that this one reads run first, outside its branches, so that their values are
        // in scope for every later stage.
        for (size_t parameter = 0; parameter < stage.links.size(); ++parameter)
            if (const Link& link = stage.links[parameter];
                link.stage >= 0 && stage.kernel->parameters[parameter].isElementwise())
                outputOf(link.stage, link.source, site);

        inlineFunction(
            b_, stage.kernel->body,
            [&](const Instruction& instruction, const Values& operands) -> std::optional<Values> {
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
        if (instruction.op == Op::IndexOf)
            return b_.emit({.op = link.stage < 0 ? Op::IndexOf : Op::Position,
                            .target = link.stage < 0 ? link.source : 0,
                            .index = instruction.index},
                           {Scalar::I32});

        Site gathered{operands};
        Site& where = instruction.op == Op::Gather ? gathered : site;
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

Function combineOf(const Stage& reduction) {
    Function combine = reduction.kernel->combine;
    walk(combine.body, [&](Instruction& instruction) {
        if (infoOf(instruction.op).target != TargetKind::Parameter) return;
        const Link& link = reduction.links[instruction.target];
        instruction.target = link.target >= 0 ? link.target : link.source;
    });
    return combine;
}

} // namespace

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
    fused.combine = combineOf(stages.back());
    return optimize(std::move(fused));
}

} // namespace brook::passes

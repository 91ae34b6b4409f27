#include "host/explain.h"

#include "analysis/accumulators.h"
#include "codegen/cpu/isa.h"
#include "codegen/cpu/lane_count.h"
#include "codegen/cpu/map_to_lanes.h"
#include "codegen/gpu/schedules.h"
#include "passes/pipeline.h"
#include "support/text.h"

namespace brook::host {
namespace {

using namespace ir;
using analysis::Pattern;

/// The first variant that follows this schedule, or null.
template <typename Schedule, typename Variant>
const Variant* find(const std::vector<Variant>& variants) {
    for (const Variant& variant : variants)
        if (variant.template as<Schedule>()) return &variant;
    return nullptr;
}

class Explainer {
public:
    explicit Explainer(const Kernel& kernel) : kernel_(kernel), gpu_(kernel, gpu::Target::cuda()) {}

    std::string run() {
        if (kernel_.isReduction())
            explainReduction();
        else if (kernel_.groupSize > 0)
            note({}, "gpu: one position a thread, in its own groups of ", kernel_.groupSize);
        else
            explainMap();
        explainCpu();

        std::ranges::stable_sort(notes_, {}, [](const Note& each) {
            return std::pair(each.location.file, each.location.line);
        });
        std::string text;
        for (const auto& [location, words] : notes_) {
            const Location place = location.line > 0 ? location : kernel_.location;
            append(text, kernel_.files.at(place.file), ':', place.line, ": ", kernel_.name, ": ",
                   words, '\n');
        }
        return text;
    }

private:
    struct Note {
        Location location; ///< Empty for the kernel as a whole.
        std::string words;
    };

    template <typename... Pieces> void note(Location location, const Pieces&... pieces) {
        Note added{location, concat(pieces...)};
        const auto isSame = [&](const Note& each) {
            return each.location.file == location.file && each.location.line == location.line &&
                   each.words == added.words;
        };
        if (std::ranges::none_of(notes_, isSame)) notes_.push_back(std::move(added));
    }

    std::string nameOf(int parameter) const {
        return concat('\'', kernel_.parameters[parameter].name, '\'');
    }

    void explainReduction() {
        const std::vector<module::GpuVariant>& variants = gpu_.plan().variants;
        const auto* first = variants[0].as<module::GpuReduction>();
        if (first && first->source == module::GpuReduction::Source::Runs)
            note({}, "gpu: whole streams and long rows load ", counted(first->runLength, "element"),
                 " at once");
        if (find<module::GpuSlotReduction>(variants))
            note({}, "gpu: blocks of any shape load ", gpu::valuesInSlot,
                 " neighbouring values at once");
        else
            note({}, "gpu: columns and blocks load one value at a time, since its body or its "
                     "result is large");
    }

    void explainCpu() {
        const cpu::Isa& isa = cpu::isas.back();
        const cpu::Schedules schedules(kernel_, isa.registerBits);
        const std::optional<codegen::LaneTiling>& tiling = schedules.tiling();
        const std::vector<module::CpuVariant>& variants = schedules.plan().variants;
        const module::CpuVariant* usual = find<module::CpuRunReduction>(variants);
        if (!usual) usual = find<module::CpuTiles>(variants);
        if (!usual) usual = &variants.back();
        const Function mapped = cpu::mapToLanes(kernel_, schedules, *usual).function;
        const std::string lanes =
            concat("cpu: ", cpu::chooseLanes(mapped, analysis::Divergence(mapped), isa).count,
                   " lanes on ", isa.name);
        if (tiling && tiling->rows > 1)
            note({}, lanes, ", ", tiling->rows, " rows together",
                 tiling->transposes ? ", transposed in registers" : "");
        else if (tiling && tiling->accesses && schedules.traits().usesRows)
            note(tiling->obstacle, lanes, ", one row at a time, since ", tiling->whyOneRow);
        else
            note({}, lanes);
        if (find<module::CpuStrips>(variants))
            note({}, "cpu: in large arrays, a strip of positions finishes one row before the next");
        if (find<module::CpuPickedRows>(variants))
            note({}, "cpu: whole vectors move at once, if the inputs that pick an array's row "
                     "repeat along x");
        if (find<module::CpuRowWalks>(variants))
            note({}, "cpu: each lane loads and stores several elements of its row at once");
        else if (const module::CpuVariant* scalar = find<module::CpuScalar>(variants))
            note({}, "cpu: scalar code, ",
                 scalar->as<module::CpuScalar>()->isLikelyFaster
                     ? "since lanes would wait for each other at memory"
                     : "if a call that comes back runs faster so");
        if (!schedules.traits().freeJoins.empty())
            note({}, "cpu: each lane keeps its own total, since no order changes the result");
    }

    void explainMap() {
        const gpu::TilePlan& plan = gpu_.tiles();
        if (plan.tilings.empty() && !explainRaggedLoop())
            note(plan.obstacle, "gpu: one position a thread, since ", plan.whyNone);
        for (const gpu::Tiling& tiling : plan.tilings) explainTiling(tiling);
        explainAtomics();
        explainChecks();
        if (!plan.accesses) return;
        walk(plan.accesses->function().body, [&](const Instruction& instruction) {
            if (instruction.op == Op::Gather) explainGather(*plan.accesses, instruction);
            if (instruction.op == Op::Loop && !plan.tilings.empty()) explainLoop(plan, instruction);
        });
        const auto isOfFloats = [](const analysis::Guard& guard) {
            return guard.bits > 0 && guard.bits < 24;
        };
        if (!plan.tilings.empty() && std::ranges::any_of(plan.accesses->guards(), isOfFloats))
            note({}, "a call falls back to one position a thread unless its float subscripts and "
                     "counters are "
                     "below 2^22 and made of whole constants; with ints, that limit is 2^29");
    }

    /// Gives whether a group shares one.
    bool explainRaggedLoop() {
        const auto* variant = find<module::GpuRaggedLoop>(gpu_.plan().variants);
        const auto loop = variant ? passes::sharedLoopOf(kernel_) : std::nullopt;
        if (loop)
            note(loop->location, "gpu: ", variant->as<module::GpuRaggedLoop>()->groupSize,
                 " neighbouring positions share this loop's loads, and keep its order",
                 loop->hasOffsets ? "" : ", if a call that comes back runs faster so");
        else if (passes::batchingOf(kernel_).isRagged)
            note(
                {},
                "gpu: its loops load several iterations at once; neighbouring positions would "
                "share a loop's loads if it counted up by one, in no other loop and with no break");
        return loop && loop->hasOffsets;
    }

    void explainAtomics() {
        const std::vector<analysis::Accumulator> accumulators = analysis::accumulatorsOf(kernel_);
        const auto* variant = find<module::GpuAccumulation>(gpu_.plan().variants);
        walk(kernel_.body.body, [&](const Instruction& each) {
            if (each.op != Op::AtomicScatter || kernel_.parameters[each.target].isHidden()) return;
            if (std::ranges::count(accumulators, each.target, &analysis::Accumulator::parameter) ==
                0)
                note(each.location, "all threads update ", nameOf(each.target),
                     " itself, since the kernel reads it, "
                     "stores in it, or uses an atomic's result");
            else if (variant)
                note(each.location, "gpu: each group accumulates in its own copy of ",
                     nameOf(each.target), " if that has up to ",
                     variant->as<module::GpuAccumulation>()->arrays[0].capacity, " elements");
        });
    }

    void explainChecks() {
        const std::vector<module::GpuVariant>& variants = gpu_.plan().variants;
        const Kernel& proven = gpu_.kernelOf(static_cast<codegen::Variant>(variants.size() - 2));
        std::map<std::tuple<int, int, int>, bool> isFree; ///< By file, line and parameter.
        walk(proven.body.body, [&](const Instruction& each) {
            if ((each.op != Op::Gather && !usesScatterArray(each.op)) ||
                kernel_.parameters[each.target].isHidden())
                return;
            const int all = Proven::allInRange(kernel_.parameters[each.target].rank);
            isFree.try_emplace({each.location.file, each.location.line, each.target}, true)
                .first->second &= each.proven == all;
        });
        for (const auto& [place, needsNone] : isFree)
            if (const auto [file, line, parameter] = place;
                needsNone && gpu_.tiles().tilings.empty())
                note({file, line}, nameOf(parameter),
                     " needs no check of its subscripts, if a call's sizes keep them in range");
    }

    void explainTiling(const gpu::Tiling& tiling) {
        const int run = tiling.spreads[0].run;
        const bool isFirst = &tiling == gpu_.tiles().tilings.data();
        note({}, "gpu: ", tiling.spreads[0].count(), " x ", tiling.spreads[1].count(),
             " positions a thread", run > 1 ? concat(", with ", run, " elements to an access") : "",
             run > 1 && !tiling.stages() ? " where rows are aligned" : "",
             isFirst           ? ""
             : tiling.stages() ? ", in small calls"
                               : ", elsewhere");
    }

    void explainLoop(const gpu::TilePlan& plan, const Instruction& loop) {
        if (!plan.stages.contains(loop.target)) {
            note(loop.location, "a thread's positions share this loop");
            return;
        }
        const std::vector<gpu::Stage>& stages = plan.stages.at(loop.target);
        std::set<std::string> names;
        for (const gpu::Stage& stage : stages) names.insert(nameOf(stage.access.parameter));
        note(loop.location, "gpu: this loop takes ", join(names, " and "),
             " through shared memory, ", gpu::iterationsInStage(kernel_, stages, plan.tilings[0]),
             " iterations at a time");
    }

    void explainGather(const analysis::Accesses& accesses, const Instruction& gather) {
        const Pattern pattern = accesses.patternOf(gather);
        if (gpu_.tiles().tilings.empty() || pattern == Pattern::Uniform) return;
        if (pattern == Pattern::Irregular)
            return note(gather.location, nameOf(gather.target),
                        " is irregular, so each position clamps and loads for itself");
        const std::vector<analysis::Reach> footprint = accesses.footprintOf(gather.target);
        if (footprint.empty()) return;
        int dimension = 0;
        std::string words = concat(
            nameOf(gather.target), " reaches ", join(footprint, ", ", [&](analysis::Reach reach) {
                return concat(reach.low, " to ", reach.high, " in ", "xyzw"[dimension++]);
            }));
        if (const int length = gpu_.windowLengthOf(gather.target); length > 1)
            append(words, "; gpu: inside a row, ", length, " elements load at once with no clamp");
        note(gather.location, words);
    }

    const Kernel& kernel_;
    gpu::Schedules gpu_;
    std::vector<Note> notes_;
};

} // namespace

std::string explain(const Kernel& kernel) { return Explainer(kernel).run(); }

} // namespace brook::host

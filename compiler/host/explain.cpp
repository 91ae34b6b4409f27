#include "host/explain.h"

#include "codegen/gpu/schedules.h"

#include "codegen/cpu/isa.h"
#include "codegen/cpu/lane_count.h"
#include "codegen/cpu/map_to_lanes.h"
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
        else if (gpu_.traits().isStreaming)
            note({}, "gpu: no wide loads, since it uses its position");
        if (find<module::GpuPlaneReduction>(variants))
            note({}, "gpu: columns and blocks keep ", gpu::valuesInSlot * gpu::slotsPerThread,
                 " loads a thread in flight");
        else
            note({}, "gpu: columns and blocks load one value at a time, since ",
                 gpu_.traits().isStreaming ? "the result is large"
                                           : "it loops, gathers or is long");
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
            concat("cpu: ", cpu::chooseLanes(mapped, analysis::Divergence(mapped), isa),
                   " lanes on ", isa.name);
        if (!tiling)
            note({}, lanes);
        else if (tiling->rows == 1)
            note(tiling->obstacle, lanes, ", one row at a time, since ", tiling->whyOneRow);
        else
            note({}, lanes, ", ", tiling->rows, " rows together",
                 tiling->transposes ? ", transposed in registers" : "");
    }

    void explainMap() {
        const gpu::TilePlan& plan = gpu_.tiles();
        if (plan.tilings.empty())
            note(plan.obstacle, "gpu: one position a thread, since ", plan.whyNone);
        for (const gpu::Tiling& tiling : plan.tilings) explainTiling(tiling);
        if (!plan.accesses) return;
        walk(plan.accesses->function().body, [&](const Instruction& instruction) {
            if (instruction.op == Op::Gather) explainGather(*plan.accesses, instruction);
            if (instruction.op == Op::Loop && !plan.tilings.empty()) explainLoop(plan, instruction);
        });
        if (!plan.tilings.empty() && !plan.accesses->guards().empty())
            note({}, "a call falls back to one position a thread unless its float subscripts and "
                     "counters "
                     "are below 2^22 and made of whole constants, and its int counters below 2^29");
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
        constexpr std::array<std::string_view, 4> descriptions{
            "is the same at every position", "is affine in the position",
            "is affine in the loop's iteration",
            "is irregular, so each position clamps and loads for itself"};
        std::string words =
            concat(nameOf(gather.target), ' ', descriptions[static_cast<size_t>(pattern)]);
        if (const std::vector<analysis::Reach> footprint = accesses.footprintOf(gather.target);
            !footprint.empty()) {
            int dimension = 0;
            append(words, ", and reaches ", join(footprint, ", ", [&](analysis::Reach reach) {
                       return concat(reach.low, " to ", reach.high, " in ", "xyzw"[dimension++]);
                   }));
        }
        if (const int length = gpu_.windowLengthOf(gather.target);
            length > 1 && pattern == Pattern::Affine)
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

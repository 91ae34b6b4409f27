#include "slabs/plan.h"

#include "analysis/accumulators.h"
#include "base/options.h"
#include "slabs/windows.h"

#include <bit>
#include <random>

namespace brook::runtime::slabs {
namespace {

/// Instructions that take as long as moving one byte through a device's memory.
constexpr int64_t instructionsInByte = 8;
/// Of all the windows of one pass. Thinner passes would be slower, and thicker ones would leave the
/// link idle for longer while the first comes in and the last goes out.
constexpr int64_t mostBytesInPass = int64_t{96} << 20;

class SlabPlanner {
public:
    SlabPlanner(const Job& job, const Sites& sites, const Store& store, Footprints& footprints)
        : job_(job), sites_(sites), store_(store), footprints_(footprints), plan_{Axis(job)},
          assignments_(plan_.assignments) {}

    Plan run() && {
        if (isSmall()) {
            assign(0, roughWhole(job_));
        } else {
            if (sites_.host() > 1 && isWorthCutting()) cut();
            if (assignments_.empty()) assign(0, whole());
        }
        for (Assignment& each : assignments_) fit(each);
        return std::move(plan_);
    }

private:
    const Axis& axis() const { return plan_.axis; }
    Slab slabAt(Range along) const { return slabOf(job_, axis(), along, footprints_); }
    const Slab& whole() {
        if (!whole_) whole_ = slabAt({0, axis().length});
        return *whole_;
    }
    void assign(int site, Slab slab) {
        assignments_.push_back(
            {site, std::move(slab), std::vector(job_.valueCount(), Placement::InBlock)});
    }

    int64_t bytesIn(const Slab& slab, int value) const {
        int64_t count = 0;
        for (const Region& each : slab.touched[value].regions()) count += each.count();
        return count * job_.task.values[value].elementBytes;
    }
    int64_t bytesIn(const Slab& slab) const {
        int64_t bytes = 0;
        for (int value = 0; value < job_.valueCount(); ++value) bytes += bytesIn(slab, value);
        return bytes;
    }
    RangeSet rangesOf(const Footprint& footprint, int value) const {
        RangeSet ranges;
        for (const Region& each : footprint.regions()) ranges.add(job_.bytesOf(value, each));
        return ranges;
    }
    /// Of one position. The count of a short loop is known, and that of any other a guess.
    double costOf(int stage) const {
        LoadedKernel& kernel = *job_.kernels[stage];
        const Profile::Costs& costs = kernel.profile.costs();
        return static_cast<double>(costs.whyAlone ? kernel.traits.cost : costs.instructions);
    }
    /// Its arithmetic, as the bytes that would take as long.
    int64_t work() const {
        double instructions = 0;
        for (int stage = 0; stage < job_.stageCount(); ++stage)
            instructions +=
                static_cast<double>(job_.task.stages[stage].share.own.count()) * costOf(stage);
        return std::llround(std::min(instructions / instructionsInByte, largestSize / 2));
    }

    bool isSmall() const {
        int64_t bytes = 0;
        for (const Job::Use& use : job_.uses) {
            if (store_.isLarge(use.block->size)) return false;
            bytes += use.block->size;
        }
        return !store_.isLarge(work()) && bytes <= sites_[0].capacity / 2;
    }

    bool isWorthCutting() {
        if (leaderOf(job_, store_) >= 0 || store_.isLarge(work())) return true;
        for (int value = 0; value < job_.valueCount(); ++value)
            if (store_.isLarge(job_.uses[value].block->size) &&
                store_.isLarge(2 * bytesIn(whole(), value)))
                return true;
        return false;
    }

    void keepWhole(const char* why) {
        (job_.stageCount() > 1 ? plan_.whyNever : plan_.whyWhole) = why;
        assignments_.clear();
        plan_.waveCount = 1;
    }

    void cut() {
        if (axis().whyUncut) return keepWhole(axis().whyUncut);
        const std::vector<int64_t> cuts = cutsOf(job_, axis(), store_, sites_.host());
        for (int site = 0; site < sites_.host(); ++site)
            if (cuts[site] < cuts[site + 1]) assign(site, slabAt({cuts[site], cuts[site + 1]}));
        if (assignments_.size() == 1) return;
        if (leaderOf(job_, store_) < 0 && !slabOptions().seed && mostlyRepeatsReads())
            return keepWhole("it has few positions, and each device would need most of its arrays");
        if (job_.stageCount() > 1 && !fusionOptions().isForced && repeatsTooMuch())
            return keepWhole("its halos would be too deep for slabs this thin");
        for (int value = 0; value < job_.valueCount(); ++value) {
            if (!suitsWindows(value)) continue;
            if (job_.stageCount() > 1)
                return keepWhole("one of its calls reads columns of a stream");
            for (Assignment& each : assignments_)
                if (mayHaveWindow(each, each.slab, value))
                    each.placements[value] = Placement::InWindow;
        }
        if (job_.stageCount() == 1) privatizeAccumulators(), orderWaves();
    }

    /// Neighbouring slabs both compute the halos between a group's stages. A GPU's tiles save far
    /// more than any other form does.
    bool repeatsTooMuch() const {
        double once = 0;
        double all = 0;
        for (int stage = 0; stage < job_.stageCount(); ++stage) {
            const auto count = static_cast<double>(job_.task.stages[stage].share.own.count());
            once += count;
            for (const Assignment& each : assignments_)
                for (const Region& region : each.slab.shares[stage].regions)
                    all += static_cast<double>(region.count());
        }
        return all > once * (job_.task.fusion.form == graph::Form::Tiles && sites_[0].facts.isGpu
                                 ? 1.25
                                 : 1.04);
    }

    bool mostlyRepeatsReads() {
        int64_t all = 0;
        for (const Assignment& each : assignments_) all += bytesIn(each.slab);
        const int64_t once = bytesIn(whole());
        return work() < once / 4 && all / std::ssize(assignments_) > once / 4 * 3;
    }

    /// Whether the slabs take columns, so that each would otherwise hold most of the block.
    bool suitsWindows(int value) const {
        int64_t needed = 0;
        int64_t spanned = 0;
        for (const Assignment& each : assignments_) {
            needed += bytesIn(each.slab, value);
            spanned += rangesOf(each.slab.touched[value], value).size();
        }
        const int64_t size = job_.uses[value].block->size;
        return store_.isLarge(size) && spanned > std::max(needed, size) / 2 * 3;
    }

    bool mayHaveWindow(const Assignment& assignment, const Slab& slab, int value) const {
        return !slab.touched[value].regions().empty() &&
               (!job_.uses[value].isArray || hasMargins(job_, value, sites_[assignment.site]));
    }

    void privatizeAccumulators() {
        constexpr int64_t negligibleBytes = 64 << 10;
        const ir::Kernel& kernel = job_.kernels[0]->ir;
        if (!contains(kernel.body.body, ir::Op::AtomicScatter)) return;
        for (const analysis::Accumulator& each : analysis::accumulatorsOf(kernel)) {
            const int value = job_.root().operands[each.parameter].written;
            const Value& array = job_.task.values[value];
            const int64_t bytes = array.box.count() * array.elementBytes;
            if (bytes == 0 || (bytes > negligibleBytes && bytes * std::ssize(assignments_) >
                                                              job_.root().share.own.count() * 4))
                continue;
            for (Assignment& assignment : assignments_)
                assignment.placements[value] = Placement::InPrivateCopy;
        }
    }

    /// The bytes that both may write.
    int64_t bytesInConflict(const Assignment& one, const Assignment& other) const {
        int64_t bytes = 0;
        for (int own = 0; own < job_.valueCount(); ++own)
            for (int their = 0; their < job_.valueCount(); ++their) {
                if (job_.uses[own].block != job_.uses[their].block ||
                    one.placements[own] == Placement::InPrivateCopy ||
                    other.placements[their] == Placement::InPrivateCopy)
                    continue;
                // A window is written back element by element, and a block with its gaps.
                const bool areExact = one.placements[own] == Placement::InWindow &&
                                      other.placements[their] == Placement::InWindow;
                for (const Region& a : one.slab.stored[own].regions())
                    for (const Region& b : other.slab.stored[their].regions())
                        if (!areExact || (own == their && a.meets(b)))
                            bytes += job_.bytesOf(own, a).within(job_.bytesOf(their, b)).size();
            }
        return bytes;
    }

    void orderWaves() {
        if (std::ranges::count_if(job_.uses, &Job::Use::isStored) == 1 &&
            std::ranges::none_of(job_.uses, &Job::Use::isScattered))
            return;
        int lastWave = 0;
        int64_t passedOn = 0;
        for (auto next = assignments_.begin() + 1; next != assignments_.end(); ++next) {
            std::vector<bool> isTaken(lastWave + 2);
            for (auto earlier = assignments_.begin(); earlier != next; ++earlier)
                if (bytesInConflict(*earlier, *next) > 0) isTaken[earlier->wave] = true;
            next->wave = static_cast<int>(std::ranges::find(isTaken, false) - isTaken.begin());
            lastWave = std::max(lastWave, next->wave);
            passedOn += bytesInConflict(next[-1], *next);
        }
        plan_.waveCount = lastWave + 1;
        if (plan_.waveCount == std::ssize(assignments_) && !slabOptions().seed &&
            passedOn > bytesIn(whole()) / 2)
            keepWhole("it may scatter anywhere in a large array");
    }

    /// The samples stand for the passes, if the slab has any.
    int64_t bytesToHold(const Assignment& assignment, std::span<const Slab> samples = {}) const {
        const int site = assignment.site;
        const int64_t page = sites_[site].facts.pageBytes;
        std::map<const Block*, RangeSet> inBlocks;
        int64_t bytes = 0;
        for (int value = 0; value < job_.valueCount(); ++value) {
            const Job::Use& use = job_.uses[value];
            const Value& stream = job_.task.values[value];
            if (assignment.placements[value] == Placement::InBlock) {
                RangeSet& all = inBlocks[use.block];
                const RangeSet own = rangesOf(assignment.slab.touched[value], value);
                for (const Range& each : own.ranges()) all.add(each);
            } else if (assignment.placements[value] == Placement::InPrivateCopy) {
                bytes += stream.box.count() * stream.elementBytes + page;
            }
        }
        std::map<WindowKey, int64_t> windows;
        for (const Slab& slab : samples.empty() ? std::span(&assignment.slab, 1) : samples)
            for (const auto& [key, needs] : windowNeedsOf(job_, assignment, slab, sites_[site])) {
                // Outside passes, its output also needs room in the block.
                const int copies = !samples.empty() ? laneCount : needs.isStored ? 2 : 1;
                // The next user of a window may find its rows a page further on.
                const int64_t own = store_.bytesToHold(needs.size, site, needs.bytes) + page;
                windows[key] = std::max(windows[key], copies * own);
            }
        for (const auto& [block, ranges] : inBlocks)
            bytes += store_.bytesToHold(block->size, site, ranges);
        for (const auto& [key, most] : windows) bytes += most;
        return bytes;
    }

    void fit(Assignment& assignment) {
        const Site& site = sites_[assignment.site];
        const int64_t length = assignment.slab.along.size();
        if (const auto seed = slabOptions().seed; seed && !axis().whyUncut) {
            // Tests send some slabs through in passes, though they fit.
            static std::mt19937_64 random(*seed);
            if (random() % 4 == 0 &&
                passThrough(assignment, length / static_cast<int64_t>(2 + random() % 4)))
                return;
        }
        if (!site.spills() || length == 0) return;
        const int64_t bytes = assignment.bytes = bytesToHold(assignment);
        if (bytes <= site.capacity) return;
        const int64_t passes =
            codegen::divideRoundingUp(bytes, std::min(site.capacity / 4, mostBytesInPass) + 1);
        for (int64_t step = length / passes; !axis().whyUncut; step /= 2) {
            if (passThrough(assignment, step)) return;
            if (step <= axis().unit) break;
        }
        if (job_.stageCount() > 1) plan_.whyNever = "it does not fit its device, even in slabs";
        assignment.site = sites_.host();
    }

    /// Gives false, and changes nothing, unless passes of about this thickness fit.
    bool passThrough(Assignment& assignment, int64_t step) const {
        const Range all = assignment.slab.along;
        step = std::max(step / axis().unit, int64_t{1}) * axis().unit;
        // Then each pass is one run.
        if (axis().cutsBlocks) step = std::bit_floor<uint64_t>(step);
        if (step >= all.size()) return false;
        const int64_t middle = all.first + all.size() / step / 2 * step;
        const std::array samples{slabAt(Range{middle, middle + step}.within(all)),
                                 slabAt({all.first, all.first + step}),
                                 slabAt({all.end - step, all.end})};
        Assignment passing{
            assignment.site, assignment.slab, assignment.placements, {}, assignment.wave};
        for (int value = 0; value < job_.valueCount(); ++value) {
            Placement& placement = passing.placements[value];
            if (placement == Placement::InPrivateCopy) continue;
            const bool moves = samples[0].touched[value] != assignment.slab.touched[value];
            const auto suits = [&](const Slab& each) {
                return mayHaveWindow(passing, each, value);
            };
            placement =
                (moves || placement == Placement::InWindow) && std::ranges::all_of(samples, suits)
                    ? Placement::InWindow
                    : Placement::InBlock;
        }
        passing.bytes = bytesToHold(passing, samples);
        if (passing.bytes > sites_[passing.site].capacity) return false;
        for (int64_t start = all.first; start < all.end;) {
            const int64_t end = std::min((start / step + 1) * step, all.end);
            passing.passes.push_back(slabAt({start, end}));
            start = end;
        }
        assignment = std::move(passing);
        return true;
    }

    const Job& job_;
    const Sites& sites_;
    const Store& store_;
    Footprints& footprints_;
    Plan plan_;
    std::vector<Assignment>& assignments_;
    std::optional<Slab> whole_;
};

} // namespace

WindowKey windowKeyOf(const Job& job, int value) {
    const Job::Use& use = job.uses[value];
    return {use.block, use.isRead || use.isStored ? value : -1};
}

bool hasMargins(const Job& job, int value, const Site& site) {
    const Job::Use& use = job.uses[value];
    return site.facts.hasSlowPages ? use.isArray && site.isSparse(use.block->size)
                                   : site.facts.pageBytes > 0;
}

std::map<WindowKey, WindowNeeds> windowNeedsOf(const Job& job, const Assignment& assignment,
                                               const Slab& slab, const Site& site) {
    std::map<WindowKey, WindowNeeds> all;
    for (int value = 0; value < job.valueCount(); ++value) {
        if (assignment.placements[value] != Placement::InWindow ||
            slab.touched[value].regions().empty())
            continue;
        const Window window(job.task.values[value], slab.touched[value],
                            hasMargins(job, value, site));
        WindowNeeds& needs = all[windowKeyOf(job, value)];
        needs.size = std::max(needs.size, window.size);
        for (const Range& each : window.bytes.ranges()) needs.bytes.add(each);
        needs.isStored = job.uses[value].isStored;
    }
    return all;
}

Plan planOf(const Job& job, const Sites& sites, const Store& store, Footprints& footprints) {
    return SlabPlanner(job, sites, store, footprints).run();
}

std::string describeCuts(const Plan& plan, const Sites& sites) {
    constexpr size_t mostShown = 16;
    const std::span all(plan.assignments);
    if (all.size() == 1) return concat("whole on ", sites[all[0].site].name);
    const auto shown = all.subspan(1, std::min(all.size() - 1, mostShown));
    return concat("in ", all.size(), " slabs, cut at ",
                  plan.axis.cutsBlocks ? "value " : concat("xyzw"[plan.axis.dimension], " = "),
                  join(shown, ", ", [](const Assignment& each) { return each.slab.along.first; }),
                  shown.size() + 1 < all.size() ? ", ..." : "");
}

std::vector<std::string> remarksOn(const Plan& plan, const Job& job, const Sites& sites) {
    std::vector<std::string> remarks;
    if (plan.whyWhole) remarks.push_back(concat("is not cut: ", plan.whyWhole));
    for (const Assignment& each : plan.assignments) {
        if (!each.passes.empty())
            remarks.push_back(concat("passes through ", sites[each.site].name, " in ",
                                     each.passes.size(), " slabs"));
        if (each.site == sites.host())
            remarks.emplace_back(
                "runs on the host, since what one slab needs does not fit its device");
    }
    if (plan.waveCount > 1)
        remarks.push_back(concat("runs in ", plan.waveCount,
                                 " turns, since its slabs may write the same elements"));
    for (int value = 0; plan.assignments.size() > 1 && value < job.valueCount(); ++value) {
        const Region all{{}, job.task.values[value].box.extents};
        const auto needsAll = [&](const Assignment& each) {
            return std::ranges::count(each.slab.touched[value].regions(), all) > 0;
        };
        if (job.uses[value].isArray && std::ranges::all_of(plan.assignments, needsAll))
            remarks.push_back(
                concat("keeps '", job.uses[value].name,
                       "' whole on each device: its subscripts may lie anywhere in it"));
    }
    return remarks;
}

} // namespace brook::runtime::slabs

#include "slabs/dispatch.h"

#include "device/cpu/private_copies.h"
#include "graph/explain.h"
#include "launch/copy_box.h"
#include "slabs/partial_results.h"
#include "slabs/windows.h"

#include <bit>
#include <deque>

namespace brook::runtime::slabs {
namespace {

BlockRows onHost(void* memory) { return {nullptr, std::bit_cast<int64_t>(memory)}; }

class Dispatcher {
public:
    Dispatcher(const Job& job, const Plan& plan, Sites& sites, Store& store, Device& device)
        : job_(job), plan_(plan), sites_(sites), store_(store), device_(device),
          sentBefore_(sites.bytesSent()), reported_(sentBefore_) {
        for (int stage = 0; stage < job.stageCount(); ++stage) {
            task_.stages[stage].kernel = sites.numberOf(*job.kernels[stage]);
            if (task_.stages[stage].shape.isReduction())
                bytesOfRun_ += task_.stages[stage].shape.blocks().resultCount *
                               job.kernels[stage]->traits.partialBytes;
        }
    }

    void run() {
        try {
            for (const Assignment& each : plan_.assignments) visits_.push_back({each});
            for (int wave = 0; wave < plan_.waveCount; ++wave) runWave(wave);
            joinRuns();
            for (int value = 0; value < job_.valueCount(); ++value) joinPrivateCopies(value);
            report();
            sites_.flush();
        } catch (const Failure& cause) {
            sites_.flush();
            if (hasBegun_) throw Interrupted(cause.what(), cause.code);
            throw;
        }
        if (fusionOptions().explains) explain();
    }

private:
    /// An assignment, with the blocks that it has on loan.
    struct Visit {
        const Assignment& assignment;
        std::map<int, Lease> privateCopies{}; ///< By value.
        std::array<std::map<WindowKey, Lease>, laneCount> windows{};
        std::vector<Run> runs{};
        Lease partials{};
    };

    /// A slab whose values are on its site.
    struct Staged {
        Visit& visit;
        const Slab& slab;
        int lane;
        Task task;
        std::vector<Block*> windows; ///< By value. Null for one that has none.
    };

    void runWave(int wave) {
        std::vector<Staged> staged;
        staged.reserve(visits_.size());
        for (Visit& visit : visits_)
            if (visit.assignment.wave == wave && visit.assignment.passes.empty())
                staged.push_back(stage(prepare(visit), visit.assignment.slab, 0, noLane));
        report();
        // A launch on a GPU returns at once, so the CPU's slab then runs beside it.
        for (const bool isGpu : {true, false})
            for (Staged& each : staged)
                if (sites_[each.visit.assignment.site].facts.isGpu == isGpu) start(each);
        for (const Staged& each : staged) unpack(each);
        for (Visit& visit : visits_)
            if (visit.assignment.wave == wave && !visit.assignment.passes.empty())
                passThrough(visit);
        for (const int site : std::exchange(sitesWithLanes_, {}))
            sites_.add(site, Control{Control::FinishLanes});
    }

    void passThrough(Visit& visit) {
        const int site = prepare(visit).assignment.site;
        // One pass may scatter to what the next one needs, so those cannot overlap.
        const Device* local = sites_[site].device;
        const bool overlaps = local && local->memoryKind() != detail::HostMemory &&
                              std::ranges::none_of(job_.uses, &Job::Use::isScattered);
        const auto join = [&](int lane) {
            if (overlaps) sites_.add(site, Control{.kind = Control::JoinLane, .lane = lane});
        };
        for (int lane = 0; lane < laneCount; ++lane) join(lane);
        for (int count = 0; const Slab& pass : visit.assignment.passes) {
            const int lane = count++ % laneCount;
            Staged staged = stage(visit, pass, lane, overlaps ? lane : noLane);
            join(lane);
            start(staged);
            join(lane);
            unpack(staged);
        }
        sitesWithLanes_.push_back(site);
    }

    Visit& prepare(Visit& visit) {
        const Assignment& assignment = visit.assignment;
        const int site = assignment.site;
        if (sites_[site].spills()) keepBlocksOf(assignment);
        size_t runCount = assignment.passes.empty() ? assignment.slab.runs.size() : 0;
        for (const Slab& pass : assignment.passes) runCount += pass.runs.size();
        if (runCount > 0) {
            visit.partials = lease(store_, static_cast<int64_t>(runCount) * bytesOfRun_, site);
            store_.hold(*visit.partials, site, {0, visit.partials->size});
            Store::noteWritten(*visit.partials, site, {0, visit.partials->size});
        }
        for (int value = 0; value < job_.valueCount(); ++value) {
            if (assignment.placements[value] != Placement::InPrivateCopy) continue;
            const Value& array = job_.task.values[value];
            const int64_t bytes = array.box.count() * array.elementBytes;
            Block& copy = *(visit.privateCopies[value] = lease(store_, bytes, site));
            std::string empty(array.elementBytes, '\0');
            accumulatedIn(value).empty(empty.data(), 1);
            store_.hold(copy, site, {0, bytes});
            sites_.add(site, Fill{0, copy.id, 0, bytes, empty});
            Store::noteWritten(copy, site, {0, bytes});
        }
        return visit;
    }

    /// Blocks may have half of it for bytes that the slab does not need, and windows the rest.
    int64_t spareBytesOf(const Assignment& assignment) const {
        return sites_[assignment.site].capacity - assignment.bytes;
    }

    void holdWindows(Visit& visit, const Slab& slab, int set) {
        const int site = visit.assignment.site;
        const auto all = windowNeedsOf(job_, visit.assignment, slab, sites_[site]);
        for (const auto& [key, needs] : all) {
            Lease& held = visit.windows[set][key];
            if (held && held->size < needs.size) store_.discard(*std::exchange(held, {}), site);
            if (!held) held = lease(store_, needs.size, site);
            const int64_t spare = spareBytesOf(visit.assignment) / 2 / laneCount / std::ssize(all);
            if (sites_[site].spills() &&
                store_.surplusOf(*held, site, needs.bytes) > sites_[site].facts.pageBytes + spare)
                store_.discard(*held, site);
            for (const Range& each : needs.bytes.ranges()) store_.hold(*held, site, each);
        }
    }

    /// Keeps them from being moved out for each other. If they hold much that the slab does not
    /// need, they go first.
    void keepBlocksOf(const Assignment& assignment) {
        const int site = assignment.site;
        std::map<Block*, RangeSet> kept;
        for (int value = 0; value < job_.valueCount(); ++value)
            if (assignment.placements[value] == Placement::InBlock) {
                RangeSet& ranges = kept[job_.uses[value].block];
                for (const Region& each : assignment.slab.touched[value].regions())
                    ranges.add(job_.bytesOf(value, each));
            }
        int64_t surplus = 0;
        for (const auto& [block, ranges] : kept) surplus += store_.surplusOf(*block, site, ranges);
        for (const auto& [block, ranges] : kept)
            if (surplus > spareBytesOf(assignment) / 2 &&
                store_.surplusOf(*block, site, ranges) > 0)
                store_.evict(*block, site);
        for (const auto& [block, ranges] : kept) store_.hold(*block, site, {});
    }

    Staged stage(Visit& visit, const Slab& slab, int set, int lane) {
        const int site = visit.assignment.site;
        Staged staged{visit, slab, lane, task_, std::vector<Block*>(job_.valueCount())};
        Task& task = staged.task;
        for (int stage = 0; stage < job_.stageCount(); ++stage)
            task.stages[stage].share = slab.shares[stage];
        task.fusion.isWanted &= visit.assignment.passes.empty() && fusesOn(sites_[site]);
        task.runs = slab.runs;
        holdWindows(visit, slab, set);
        if (!slab.runs.empty()) {
            task.partials =
                sites_.placeOf(site, visit.partials->id, std::ssize(visit.runs) * bytesOfRun_);
            visit.runs.insert(visit.runs.end(), slab.runs.begin(), slab.runs.end());
        }
        for (int value = 0; value < job_.valueCount(); ++value) {
            const Placement placement = visit.assignment.placements[value];
            Value& given = task.values[value];
            if (placement == Placement::InPrivateCopy)
                given = {Box::dense(given.box.rank, given.box.extents), given.elementBytes,
                         visit.privateCopies.at(value)->id};
            else if (placement == Placement::InWindow && !slab.touched[value].regions().empty())
                pack(staged, value, set);
            else
                bringToBlock(site, slab, value);
        }
        return staged;
    }

    /// The group was planned for the home. What a compiler can join at one position or in tiles,
    /// the CPU can too.
    bool fusesOn(const Site& site) const {
        if (site.facts.method == device_.fusionMethod()) return true;
        const auto followsRoot = [](const Stage& stage) { return stage.role.followsRoot; };
        return site.facts.method == FusionMethod::SmallBlocks &&
               (task_.fusion.form == graph::Form::Tiles
                    ? !job_.root().shape.isReduction()
                    : task_.fusion.form == graph::Form::Plain &&
                          std::ranges::all_of(task_.stages, followsRoot));
    }

    void bringToBlock(int site, const Slab& slab, int value) {
        const Job::Use& use = job_.uses[value];
        // Even with no footprint, stray loads need its address space.
        if (slab.touched[value].regions().empty()) store_.hold(*use.block, site, {});
        for (const Region& region : slab.touched[value].regions())
            use.isRead ? store_.fetch(*use.block, site, job_.bytesOf(value, region))
                       : store_.hold(*use.block, site, job_.bytesOf(value, region));
        // The site will count as the holder of the gaps in what it writes.
        for (const Region& region : slab.stored[value].regions())
            if (!partOf(job_.task.values[value].box, region).isDense())
                store_.fetch(*use.block, site, job_.bytesOf(value, region));
    }

    void pack(Staged& staged, int value, int set) {
        const int site = staged.visit.assignment.site;
        const Job::Use& use = job_.uses[value];
        const Footprint& touched = staged.slab.touched[value];
        Value& given = staged.task.values[value];
        const Window window(given, touched, hasMargins(job_, value, sites_[site]));
        const Lease& held = staged.visit.windows[set].at(windowKeyOf(job_, value));
        for (const Region& region : touched.regions())
            if (use.isRead)
                copy({held.get(), partOf(window.box, region)},
                     {use.block, partOf(given.box, region)}, given.elementBytes, site, staged.lane);
        given = {window.box, given.elementBytes, held->id};
        staged.windows[value] = held.get();
    }

    void start(Staged& staged) {
        const int site = staged.visit.assignment.site;
        hasBegun_ = true;
        for (int value = 0; value < job_.valueCount(); ++value) {
            if (staged.visit.assignment.placements[value] == Placement::InPrivateCopy) continue;
            const Value& given = staged.task.values[value];
            Block& block =
                *(staged.windows[value] ? staged.windows[value] : job_.uses[value].block);
            for (const Region& region : staged.slab.stored[value].regions())
                Store::noteWritten(block, site,
                                   Range::around(partOf(given.box, region), given.elementBytes));
        }
        // Unpacking needs the windows' boxes.
        const bool hasWindows = std::ranges::any_of(staged.windows, std::identity());
        hasWindows ? sites_.add(site, staged.task) : sites_.add(site, std::move(staged.task));
    }

    void unpack(const Staged& staged) {
        const Assignment& assignment = staged.visit.assignment;
        const bool spills = !assignment.passes.empty() && sites_[assignment.site].spills();
        for (int value = 0; value < job_.valueCount(); ++value)
            for (const Region& region : staged.slab.stored[value].regions())
                if (const Value& stream = job_.task.values[value]; staged.windows[value])
                    copy({job_.uses[value].block, partOf(stream.box, region)},
                         {staged.windows[value], partOf(staged.task.values[value].box, region)},
                         stream.elementBytes, spills ? sites_.host() : anySite, staged.lane);
    }

    /// The memory of each side is a Block, unless it is on the host.
    void copy(const CopySide& to, const CopySide& from, int64_t elementBytes, int site,
              int lane = noLane) {
        splitIntoRows(elementBytes, to, from,
                      [&](const Rows& target, const Rows& source, size_t bytes, size_t count) {
                          store_.copy(BlockRows::of(target, site), BlockRows::of(source),
                                      static_cast<int64_t>(bytes), static_cast<int64_t>(count),
                                      lane);
                      });
    }

    /// Starts to bring it to the host.
    std::vector<std::byte> download(Block& block) {
        std::vector<std::byte> bytes(block.size);
        store_.copy(onHost(bytes.data()), {&block}, block.size, 1);
        return bytes;
    }

    /// A small stream stays on the host, which is likely to be the one that reads it.
    void upload(std::vector<std::byte>& bytes, int value) {
        const Value& stream = job_.task.values[value];
        Block& block = *job_.uses[value].block;
        copy({&block, stream.box},
             {bytes.data(), Box::dense(stream.box.rank, stream.box.extents), true},
             stream.elementBytes, store_.isLarge(block.size) ? anySite : sites_.host());
        sites_.flush();
    }

    void joinRuns() {
        if (!visits_[0].partials) return;
        for (const Visit& visit : visits_) onHost_.push_back(download(*visit.partials));
        report();
        sites_.flush();
        int64_t offset = 0;
        for (int stage = 0; stage < job_.stageCount(); ++stage) {
            if (!task_.stages[stage].shape.isReduction()) continue;
            RunJoiner joiner(job_, stage, *sites_[sites_.host()].device);
            for (size_t index = 0; index < visits_.size(); ++index)
                for (int64_t at = offset; const Run& run : visits_[index].runs)
                    joiner.add(run, &onHost_[index][std::exchange(at, at + bytesOfRun_)]);
            offset += static_cast<int64_t>(joiner.partialBytes());
            const int value =
                task_.stages[stage].operands[job_.kernels[stage]->ir.resultParameter()].written;
            if (job_.uses[value].isStored) upload(onHost_.emplace_back(joiner.results()), value);
        }
    }

    AccumulatedArray accumulatedIn(int value) const {
        const std::vector<Operand>& operands = job_.root().operands;
        return {job_.kernels[0]->ir,
                static_cast<int>(std::ranges::find(operands, value, &Operand::written) -
                                 operands.begin())};
    }

    void joinPrivateCopies(int value) {
        if (!visits_[0].privateCopies.contains(value)) return;
        const Value& stream = job_.task.values[value];
        std::vector<std::byte>& all =
            onHost_.emplace_back(stream.box.count() * stream.elementBytes);
        copy({all.data(), Box::dense(stream.box.rank, stream.box.extents), true},
             {job_.uses[value].block, stream.box}, stream.elementBytes, anySite);
        const size_t first = onHost_.size();
        for (const Visit& visit : visits_)
            onHost_.push_back(download(*visit.privateCopies.at(value)));
        report();
        sites_.flush();
        const AccumulatedArray array = accumulatedIn(value);
        for (size_t index = first; index < onHost_.size(); ++index)
            array.join(all.data(), onHost_[index].data(), stream.box.count());
        upload(all, value);
    }

    /// Has the profile and the trace time the transfers since the last report.
    void report() {
        if (!watchOptions().watches()) return;
        const int64_t bytes = sites_.bytesSent() - std::exchange(reported_, sites_.bytesSent());
        if (bytes == 0 && (plan_.assignments.size() == 1 || hasBegun_)) return;
        const observe::Span span(device_, [&] {
            observe::Label label = job_.label();
            label.kind = observe::Kind::Transfer;
            label.name = concat(hasBegun_ ? "results of " : "halos for ", label.name);
            label.schedule = describeCuts(plan_, sites_);
            for (const std::string& remark : remarksOn(plan_, job_, sites_))
                append(label.schedule, "; it ", remark);
            return observe::Work{std::move(label), bytes};
        });
        sites_.flush();
    }

    void explain() const {
        const std::string name = job_.label().name;
        graph::explain(concat(name, " runs ", describeCuts(plan_, sites_), ", and sends ",
                              counted(sites_.bytesSent() - sentBefore_, "byte")));
        for (const std::string& remark : remarksOn(plan_, job_, sites_))
            graph::explain(concat(name, ' ', remark));
    }

    const Job& job_;
    const Plan& plan_;
    Sites& sites_;
    Store& store_;
    Device& device_;
    Task task_ = job_.task;
    int64_t bytesOfRun_ = 0; ///< The partial results of all the reductions.
    int64_t sentBefore_;
    int64_t reported_;
    bool hasBegun_ = false;
    std::deque<Visit> visits_;
    std::vector<int> sitesWithLanes_;
    /// What transfers that are on their way may still write or read.
    std::deque<std::vector<std::byte>> onHost_;
};

} // namespace

std::vector<Lease> leaseTemporaries(Job& job, Store& store) {
    std::vector<Lease> leases;
    std::vector<int> lastStages;
    for (int value = 0; value < job.valueCount(); ++value) {
        Job::Use& use = job.uses[value];
        if (use.block) continue;
        Value& stream = job.task.values[value];
        const int64_t size = stream.box.count() * stream.elementBytes;
        size_t free = 0;
        while (free < leases.size() &&
               (leases[free]->size != size || lastStages[free] >= use.writer))
            ++free;
        if (free == leases.size()) leases.push_back(lease(store, size)), lastStages.push_back(0);
        lastStages[free] = use.lastStage;
        use.block = leases[free].get();
        stream.block = use.block->id;
    }
    return leases;
}

void dispatch(const Job& job, const Plan& plan, Sites& sites, Store& store, Device& device) {
    Dispatcher(job, plan, sites, store, device).run();
}

} // namespace brook::runtime::slabs

#include "host/ptx_build.h"

#include "codegen/emit/gpu_source.h"
#include "support/text.h"

#include <algorithm>

namespace brook::host {
namespace {

/// On a core of an AMD EPYC, about 0.3 s of NVRTC 13's time, against 10 ms to start it.
constexpr size_t sourceBytesInBatch = 128 << 10;

/// NVRTC's full pipeline takes twice as long as its quick one. For straight code, ptxas 13 makes as
/// many instructions of either for sm_90, but the quick one's may need a quarter more registers. So
/// it is only for huge kernels, and never for tiles, whose sizes were chosen by their registers.
/// With fast math, the two might also contract different sums.
gpu::Effort effortFor(const gpu::Schedules& schedules, const std::string& source) {
    constexpr size_t hugeSource = 96 << 10;
    const ir::Kernel& kernel = schedules.kernel();
    const bool isStraight = !kernel.isReduction() && kernel.groupSize == 0 &&
                            !contains(kernel.body.body, ir::Op::Loop) &&
                            kernel.body.arrayBytes(ir::Storage::Private) == 0;
    const bool mayBeQuick = isStraight && schedules.tiles().tilings.empty() && !kernel.fastMath;
    return mayBeQuick && source.size() >= hugeSource ? gpu::Effort::Quick : gpu::Effort::Full;
}

} // namespace

PtxBuild::PtxBuild(std::span<const ir::Kernel> kernels)
    : kernels_(kernels), mapped_(kernels.size()) {}

void PtxBuild::addMappingJobs(std::vector<Job>& jobs) {
    for (size_t index = 0; index < kernels_.size(); ++index)
        jobs.push_back({ir::countInstructions(kernels_[index].body.body), [this, index] {
                            const gpu::Schedules schedules(kernels_[index], gpu::Target::cuda());
                            const std::string source = emit::gpuEntriesOf(schedules);
                            mapped_[index] = {schedules.plan(), source,
                                              effortFor(schedules, source)};
                        }});
}

std::string PtxBuild::compile(const std::string& entries, gpu::Effort effort) const {
    const bool fastMath = !kernels_.empty() && kernels_[0].fastMath;
    return gpu::compileToPtx(emit::preludeOf(emit::Language::Cuda, fastMath) + entries, fastMath,
                             effort);
}

void PtxBuild::addCompilingJobs(std::vector<Job>& jobs, module::Module& module) const {
    module.cudaVersion = gpu::nvrtcLevel().cudaVersion;
    module.cudaArchitecture = gpu::nvrtcLevel().architecture;
    for (const gpu::Effort effort : {gpu::Effort::Full, gpu::Effort::Quick}) {
        std::vector<size_t> chosen;
        std::vector<size_t> sizes;
        for (size_t index = 0; index < mapped_.size(); ++index) {
            if (mapped_[index].effort != effort) continue;
            chosen.push_back(index);
            sizes.push_back(mapped_[index].source.size());
        }
        for (const Batch batch : batchesOf(sizes, sourceBytesInBatch)) {
            const size_t slot = module.ptx.size();
            module.ptx.emplace_back();
            std::string entries;
            for (const size_t index :
                 std::span(chosen).subspan(batch.begin, batch.end - batch.begin)) {
                module.kernels[index].ptx = static_cast<int>(slot);
                module.kernels[index].cuda = mapped_[index].plan;
                entries += mapped_[index].source;
            }
            jobs.push_back({batch.size, [this, &module, slot, effort, entries] {
                                module.ptx[slot] = module::Compressed::of(compile(entries, effort));
                            }});
        }
    }
}

std::string PtxBuild::listing() const {
    const bool needsFull = std::ranges::count(mapped_, gpu::Effort::Full, &Mapped::effort) > 0;
    return compile(join(mapped_, "", [](const Mapped& each) { return each.source; }),
                   needsFull ? gpu::Effort::Full : gpu::Effort::Quick);
}

} // namespace brook::host

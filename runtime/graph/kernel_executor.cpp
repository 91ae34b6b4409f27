#include "graph/executor.h"

#include "base/background.h"
#include "base/options.h"
#include "graph/sightings.h"
#include "launch/launch.h"
#include "passes/fuse.h"

#include <algorithm>
#include <numeric>

namespace brook::runtime::graph {
namespace {

using ir::ParameterKind;

constexpr size_t mostKernels = 1024;
/// A program with such temporaries is not short, and may have no room for them.
constexpr size_t bytesWorthWaiting = size_t{2} << 30;

/// All that a fused kernel's code depends on.
struct Recipe {
    std::vector<const ir::Kernel*> kernels;
    std::vector<passes::Link> links;

    auto operator<=>(const Recipe&) const = default;
};

/// How the members of one group join into a kernel, and what that kernel is passed.
class Wiring {
public:
    explicit Wiring(const Group& group) {
        const size_t parameters = std::transform_reduce(
            group.members.begin(), group.members.end(), size_t{0}, std::plus(),
            [](const Member& member) { return member.node->bindings.size(); });
        recipe_.kernels.reserve(group.members.size());
        recipe_.links.reserve(parameters);
        operands_.reserve(parameters);
        for (const Member& member : group.members) {
            recipe_.kernels.push_back(&member.node->kernel.ir);
            for (int index = 0; index < member.node->parameterCount(); ++index)
                recipe_.links.push_back(linkOf(group, member, index));
        }
    }

    const Recipe& recipe() const { return recipe_; }
    std::span<const Operand> operands() const { return operands_; }

    bool loads() const {
        return std::ranges::any_of(operands_, [](const Operand& each) {
            return each.kind == ParameterKind::Input || each.kind == ParameterKind::Gather;
        });
    }

    ir::Kernel fuse() const {
        std::vector<passes::Stage> stages;
        auto links = recipe_.links.begin();
        for (const ir::Kernel* kernel : recipe_.kernels) {
            stages.push_back({kernel, {links, links + std::ssize(kernel->parameters)}});
            links += std::ssize(kernel->parameters);
        }
        std::vector<ir::Parameter> parameters;
        for (const Operand& operand : operands_)
            parameters.push_back({operand.node->parameter(operand.parameter).name, operand.kind,
                                  operand.element(), operand.rank});
        return passes::fuse(stages, std::move(parameters));
    }

    void bindMemory(ArgumentBlock& block) const {
        for (int index = 0; index < std::ssize(operands_); ++index)
            if (operands_[index].kind != ParameterKind::Constant)
                block.setBuffer(block.call().kernel().layout.bufferOf(index),
                                operands_[index].memory());
    }

private:
    passes::Link linkOf(const Group& group, const Member& member, int index) {
        const Binding& binding = member.node->bindings[index];
        const ir::Parameter& parameter = member.node->parameter(index);
        passes::Link link;
        if (binding.producer()) {
            link = {group.indexOf(binding.producer()), binding.read->parameter};
        } else if (binding.read) {
            const int rank = parameter.isElementwise() ? member.gatherRank : parameter.rank;
            link.source = addInput({member.node, index,
                                    rank > 0 ? ParameterKind::Gather : ParameterKind::Input, rank});
        } else if (parameter.kind == ParameterKind::Constant) {
            link.source = add({member.node, index, parameter.kind});
        }
        if (member.stores(index)) link.target = add({member.node, index, parameter.kind});
        return link;
    }

    int add(const Operand& operand) {
        operands_.push_back(operand);
        return static_cast<int>(operands_.size()) - 1;
    }

    int addInput(const Operand& input) {
        const auto found = std::ranges::find_if(operands_, [&](const Operand& other) {
            return other.kind == input.kind && other.rank == input.rank &&
                   other.binding().readsSameAs(input.binding()) &&
                   other.element().fields == input.element().fields;
        });
        return found == operands_.end() ? add(input) : static_cast<int>(found - operands_.begin());
    }

    Recipe recipe_;
    std::vector<Operand> operands_;
};

/// The kernel of one recipe, from its first sighting on.
struct Fused {
    Sightings sightings;
    std::atomic<bool> isWanted = false; ///< It has earned its compiling, and is kept for good.
    Once built;
    std::unique_ptr<LoadedKernel> kernel;
    std::atomic<const char*> whyNever = nullptr;
    Once failed;
    std::string failure;

    void build(const Wiring& wiring) {
        kernel = std::make_unique<LoadedKernel>(wiring.fuse());
        if (kernel->traits.isReduction && wiring.loads() && !kernel->traits.isStreaming)
            whyNever = "a reduction that gathers or computes so much loads its inputs slowly";
    }

    void compileOrThrow(DeviceCode& code, codegen::Variant variant) const {
        // The variant comes last, so that once it is there, no launch waits for the compiler.
        if (kernel->traits.isReduction) code.compile(code.planner().merge());
        code.compile(variant);
    }

    void compile(DeviceCode& code, codegen::Variant variant) {
        try {
            compileOrThrow(code, variant);
        } catch (const std::exception& cause) {
            failed.run([&] { whyNever = (failure = cause.what()).c_str(); });
        }
    }
};

class KernelExecutor final : public Executor {
public:
    KernelExecutor(Device& device, Twins& twins) : device_(device), twins_(twins) {}

    Result run(const Group& group) override {
        const Wiring wiring(group);
        const std::shared_ptr<Fused> fused = find(wiring.recipe());
        if (!fused) return {Outcome::Never, "too many kernels have been fused"};
        const auto isUrgent = [&] {
            return fusionOptions().isForced || group.bytesNotStored() >= bytesWorthWaiting;
        };
        if (!fused->isWanted && !isUrgent() && !fused->sightings.areEnough(device_))
            return {Outcome::NotYet, "it has not run for long enough to pay for compiling"};
        fused->built.run([&] {
            fused->isWanted = true;
            fused->build(wiring);
        });
        if (fused->whyNever) return {Outcome::Never, fused->whyNever};

        Call call(*fused->kernel, device_);
        ArgumentBlock block = group.blockOf(call, wiring.operands());
        const codegen::Variant variant = block.planner().choose(block.work());
        if (!block.code().isCompiled(variant)) {
            const auto compile = [fused, &code = block.code(), variant] {
                fused->compile(code, variant);
            };
            if (!isUrgent()) {
                offerToBackground(fused.get(), compile);
                return {Outcome::NotYet, "it is being compiled"};
            }
            // Tests should see a compiler's complaint, where a program can as well run unfused.
            if (fusionOptions().isForced) fused->compileOrThrow(block.code(), variant);
            compile();
            if (fused->whyNever) return {Outcome::Never, fused->whyNever};
        }

        LoadedKernel& kernel = twins_.prepare(group, *fused->kernel, wiring.operands());
        group.provideMemory(device_);
        const auto launch = [&](ArgumentBlock& chosen, std::string_view suffix) {
            wiring.bindMemory(chosen);
            chosen.describeAs([&] {
                observe::Work work = group.describe();
                work.label.name += suffix;
                return work;
            });
            launchCall(chosen);
        };
        if (&kernel == fused->kernel.get()) {
            launch(block, "");
        } else {
            Call ofTwin(kernel, device_);
            ArgumentBlock inPlanes = group.blockOf(ofTwin, wiring.operands());
            launch(inPlanes, twinSuffix);
        }
        return {};
    }

private:
    std::shared_ptr<Fused> find(const Recipe& recipe) {
        const std::lock_guard lock(mutex_);
        if (const auto known = known_.find(recipe); known != known_.end()) return known->second;
        // One that another thread holds may be about to be wanted.
        if (known_.size() == mostKernels)
            std::erase_if(known_, [](const auto& entry) {
                return entry.second.use_count() == 1 && !entry.second->isWanted;
            });
        if (known_.size() == mostKernels) return nullptr;
        return known_[recipe] = std::make_shared<Fused>();
    }

    Device& device_;
    Twins& twins_;
    std::mutex mutex_;
    std::map<Recipe, std::shared_ptr<Fused>> known_;
};

} // namespace

std::unique_ptr<Executor> makeKernelExecutor(Device& device, Twins& twins) {
    return std::make_unique<KernelExecutor>(device, twins);
}

} // namespace brook::runtime::graph

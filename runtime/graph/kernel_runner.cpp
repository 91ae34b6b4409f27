#include "graph/kernel_runner.h"

#include "base/options.h"
#include "graph/background.h"
#include "launch/launch.h"
#include "passes/fuse.h"

#include <algorithm>
#include <chrono>

namespace brook::runtime::fusion {
namespace {

using Clock = std::chrono::steady_clock;
using ir::ParameterKind;
using namespace std::chrono_literals;

constexpr size_t mostKernels = 1024;
/// A pass that has come back for as long as compiling takes is likely to go on until it is done.
constexpr int fewestSightings = 4;
constexpr Clock::duration patienceOnGpu = 100ms;
constexpr Clock::duration patienceOnCpu = 3s;
/// A program with such temporaries is not short, and may have no room for them.
constexpr size_t bytesWorthWaiting = size_t{2} << 30;

/// All that a fused kernel's code depends on.
struct Recipe {
    std::vector<const ir::Kernel*> kernels;
    std::vector<passes::Link> links;

    auto operator<=>(const Recipe&) const = default;
};

/// A parameter of the fused kernel.
struct Operand {
    const QueuedCall* call;
    int parameter;
    ParameterKind kind;
    int rank = 0;

    const Binding& binding() const { return call->bindings[parameter]; }
    const ir::Element& element() const { return call->parameter(parameter).element; }
    bool isWritten() const {
        return kind == ParameterKind::Output || kind == ParameterKind::Result;
    }
};

struct Fused {
    Clock::time_point firstSeen = Clock::now();
    int sightings = 0;
    std::unique_ptr<LoadedKernel> kernel;
    std::array<std::atomic<bool>, codegen::variantCount> isCompiled{};
    std::atomic<const char*> whyNever = nullptr;
    std::string failure;

    void compileOrThrow(DeviceCode& code, codegen::Variant variant) const {
        code.compile(variant);
        if (kernel->traits.isReduction) code.compile(code.planner().merge());
    }

    void compile(DeviceCode& code, codegen::Variant variant) {
        try {
            compileOrThrow(code, variant);
            isCompiled[static_cast<size_t>(variant)] = true;
        } catch (const std::exception& cause) {
            static std::mutex mutex;
            const std::lock_guard lock(mutex);
            if (!whyNever) whyNever = (failure = cause.what()).c_str();
        }
    }
};

class KernelRunner final : public Runner {
public:
    explicit KernelRunner(Device& device) : device_(device) {}

    Result run(Pass& pass) override {
        describe(pass);
        Fused* fused = find();
        if (!fused) return {Outcome::Never, "too many kernels have been fused"};
        const auto isUrgent = [&] {
            return fusionOptions().isForced || pass.bytesNotStored() >= bytesWorthWaiting;
        };
        if (!fused->kernel) {
            if (!isUrgent() && !isDue(*fused))
                return {Outcome::NotYet, "it has not run for long enough to pay for compiling"};
            build(*fused);
        }
        if (fused->whyNever) return {Outcome::Never, fused->whyNever};

        Call call(*fused->kernel, device_);
        bind(call);
        ArgumentBlock block = pass.isReduction() ? ArgumentBlock(call, pass.root->rank, pass.header)
                                                 : ArgumentBlock(call, pass.root->space());
        const codegen::Variant variant = block.planner().choose(block.work());
        if (!fused->isCompiled[static_cast<size_t>(variant)]) {
            const auto compile = [fused, &code = block.code(), variant] {
                fused->compile(code, variant);
            };
            if (!isUrgent()) {
                startInBackground(compile);
                return {Outcome::NotYet, "it is being compiled"};
            }
            // Tests should see a compiler's complaint, where a program can just as well run
            // unfused.
            if (fusionOptions().isForced) fused->compileOrThrow(block.code(), variant);
            compile();
            if (fused->whyNever) return {Outcome::Never, fused->whyNever};
        }
        pass.provideMemory();
        for (int index = 0; index < call.parameterCount(); ++index)
            if (operands_[index].isWritten())
                block.setBuffer(call.kernel().layout.bufferOf(index),
                                operands_[index].binding().outputMemory());
        block.standFor(pass);
        pass.isReduction() ? launchReduction(block) : pass.launch(block);
        return {};
    }

private:
    void describe(const Pass& pass) {
        recipe_.kernels.clear();
        recipe_.links.clear();
        operands_.clear();
        for (const Member& member : pass.members) {
            recipe_.kernels.push_back(&member.call->kernel.ir);
            for (int index = 0; index < member.call->parameterCount(); ++index)
                recipe_.links.push_back(linkOf(pass, member, index));
        }
    }

    passes::Link linkOf(const Pass& pass, const Member& member, int index) {
        const Binding& binding = member.call->bindings[index];
        const ir::Parameter& parameter = member.call->parameter(index);
        passes::Link link;
        if (binding.producer()) {
            link = {pass.indexOf(binding.producer()), binding.read.storage->queue.parameter};
        } else if (binding.read.storage) {
            const int rank = parameter.isElementwise() ? member.gatherRank : parameter.rank;
            link.source = addInput({member.call, index,
                                    rank > 0 ? ParameterKind::Gather : ParameterKind::Input, rank});
        } else if (parameter.kind == ParameterKind::Constant) {
            link.source = add({member.call, index, parameter.kind});
        }
        if (member.stores(index)) link.target = add({member.call, index, parameter.kind});
        return link;
    }

    int add(const Operand& operand) {
        operands_.push_back(operand);
        return static_cast<int>(operands_.size()) - 1;
    }

    int addInput(const Operand& input) {
        const auto found = std::ranges::find_if(operands_, [&](const Operand& other) {
            return other.kind == input.kind && other.rank == input.rank &&
                   other.binding().read == input.binding().read &&
                   other.element().fields == input.element().fields;
        });
        return found == operands_.end() ? add(input) : static_cast<int>(found - operands_.begin());
    }

    Fused* find() {
        if (const auto known = known_.find(recipe_); known != known_.end()) return &known->second;
        if (known_.size() == mostKernels)
            std::erase_if(known_, [](const auto& entry) { return !entry.second.kernel; });
        return known_.size() < mostKernels ? &known_[recipe_] : nullptr;
    }

    bool isDue(Fused& fused) const {
        return ++fused.sightings >= fewestSightings &&
               Clock::now() - fused.firstSeen >= (device_.isGpu() ? patienceOnGpu : patienceOnCpu);
    }

    void build(Fused& fused) const {
        std::vector<passes::Stage> stages;
        auto links = recipe_.links.begin();
        for (const ir::Kernel* kernel : recipe_.kernels) {
            stages.push_back({kernel, {links, links + std::ssize(kernel->parameters)}});
            links += std::ssize(kernel->parameters);
        }
        std::vector<ir::Parameter> parameters;
        bool loads = false;
        for (const Operand& operand : operands_) {
            parameters.push_back({operand.call->parameter(operand.parameter).name, operand.kind,
                                  operand.element(), operand.rank});
            loads |= operand.kind == ParameterKind::Input || operand.kind == ParameterKind::Gather;
        }
        fused.kernel = std::make_unique<LoadedKernel>(passes::fuse(stages, std::move(parameters)));
        if (fused.kernel->traits.isReduction && loads && !fused.kernel->traits.isStreaming)
            fused.whyNever = "a reduction that gathers or computes so much loads its inputs slowly";
    }

    void bind(Call& call) const {
        for (int index = 0; const Operand& operand : operands_) {
            const Binding& binding = operand.binding();
            if (operand.kind == ParameterKind::Constant)
                call.bindConstant(index++, &operand.call->constants[binding.constant]);
            else
                call.bind(index++, operand.isWritten() ? binding.written : binding.read);
        }
    }

    Device& device_;
    std::map<Recipe, Fused> known_;
    // Of the pass in hand.
    Recipe recipe_;
    std::vector<Operand> operands_;
};

} // namespace

std::unique_ptr<Runner> makeKernelRunner(Device& device) {
    return std::make_unique<KernelRunner>(device);
}

} // namespace brook::runtime::fusion

#include "graph/planes.h"

#include "base/background.h"
#include "base/options.h"
#include "graph/sightings.h"
#include "ir/builder.h"
#include "launch/launch.h"

namespace brook::runtime::graph {
namespace {

using State = Value::State;

constexpr uint32_t wordBytes = 4;
constexpr size_t mostTwins = 256;
/// A call earns its twin one credit, and one that needed a conversion costs it this many.
constexpr int costOfConversion = 7;
constexpr int mostCredit = 32;

/// The length of the planes of such a stream, or zero if it is to have none.
int64_t planeLengthOf(const Device& device, const ir::Element& element, int64_t count) {
    constexpr size_t fewestBytes = size_t{4} << 20;
    const size_t bytes = count * element.size;
    // For a while, a value may need room for both layouts.
    const bool fits = bytes <= device.memoryBytes() / 8 && count <= INT32_MAX;
    const bool pays = fusionOptions().isForced || (device.isGpu() && bytes >= fewestBytes);
    return fits && pays && device.hasCompiler() && !device.isCompound() && tuningOptions().isOn
               ? count
               : 0;
}

/// Copies words from one layout to the other.
ir::Kernel copier(uint32_t elementBytes, int64_t count, bool splits) {
    const std::vector types(elementBytes / wordBytes, ir::Scalar::U32);
    ir::Kernel kernel;
    kernel.name = splits ? "structs to planes" : "planes to structs";
    kernel.parameters = {{"from", ir::ParameterKind::Input, ir::packedElement(types)},
                         {"to", ir::ParameterKind::Output, ir::packedElement(types)}};
    kernel.parameters[splits].element.planeLength = count;
    ir::Builder b;
    const ir::Values words = b.emit({.op = ir::Op::Read, .target = 0}, types);
    b.emit({.op = ir::Op::Write, .target = 1, .operands = words});
    kernel.body = b.finish();
    return kernel;
}

} // namespace

/// Between the layouts of values of one size.
struct Conversions {
    Conversions(Device& device, uint32_t elementBytes, int64_t count)
        : device(device), line(Box::dense(1, {static_cast<int32_t>(count), 1, 1, 1})),
          splitter(copier(elementBytes, count, true)), joiner(copier(elementBytes, count, false)) {}

    Device& device;
    const Box line;
    LoadedKernel splitter;
    LoadedKernel joiner;

    template <typename Use> void withBlock(LoadedKernel& kernel, Memory from, Memory to, Use use) {
        Call call(kernel, device);
        call.bind(0, line, from);
        call.bind(1, line, to);
        ArgumentBlock block(call, Space{1, line.extents, {}, line.extents});
        use(block);
    }

    Buffer converted(LoadedKernel& kernel, const Buffer& from, const Value& value, const Box& box) {
        Buffer to = takeBuffer(device, value, box);
        try {
            withBlock(kernel, from.memory(), to.memory(), launchMap);
        } catch (const Interrupted& cause) {
            throw Failure(cause.what(), cause.code); // It wrote over nothing.
        }
        return to;
    }
};

struct Twin {
    Sightings sightings;
    Once built;
    std::unique_ptr<LoadedKernel> kernel;
    std::atomic<int> credit = mostCredit;   ///< It is given up below zero.
    std::atomic<bool> hasConverted = false; ///< Since its last call.
};

namespace {

void convertToStructs(Value& value, const Box& box, bool isCharged) {
    const std::lock_guard lock(value.planes.mutex);
    if (value.state != State::Planar) return;
    Conversions& conversions = *value.planes.conversions;
    value.buffer = conversions.converted(conversions.joiner, value.planes.buffer, value, box);
    if (isCharged) value.planes.maker->hasConverted = true;
    value.state = State::Ready;
}

void convertToPlanes(Value& value, const Box& box, Conversions& conversions, Twin& reader) {
    const std::lock_guard lock(value.planes.mutex);
    if (value.planes.buffer.memory()) return;
    reader.hasConverted = true;
    value.planes.buffer = conversions.converted(conversions.splitter, value.buffer, value, box);
}

} // namespace

bool suitsPlanes(const Call& call) {
    for (int index = 0; index < call.parameterCount(); ++index)
        if (call.kernel().profile.suitsPlanes(index) &&
            planeLengthOf(call.device(), call.parameter(index).element, call.box(index)->count()))
            return true;
    return false;
}

void interleave(Value& value, const Box& box) { convertToStructs(value, box, true); }

Twins::Twins(Device& device) : device_(device) {}
Twins::~Twins() = default;

Twin* Twins::find(const Key& key) {
    const std::lock_guard lock(mutex_);
    if (twins_.size() == mostTwins && !twins_.contains(key)) return nullptr;
    std::unique_ptr<Twin>& twin = twins_[key];
    if (!twin) twin = std::make_unique<Twin>();
    return twin.get();
}

Conversions& Twins::conversionsOf(const ir::Element& element, int64_t count) {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Conversions>& found = conversions_[{element.size, count}];
    if (!found) found = std::make_unique<Conversions>(device_, element.size, count);
    return *found;
}

/// Whether all the code is there that this launch, and any conversion of its streams, would need.
bool Twins::isReady(Twin& twin, const Key& key, const Group& group,
                    std::span<const Operand> operands) {
    const bool isForced = fusionOptions().isForced;
    if (!isForced && !twin.sightings.areEnough(device_)) return false;
    twin.built.run([&] {
        ir::Kernel kernel = key.first->ir;
        kernel.name += twinSuffix;
        for (size_t index = 0; index < key.second.size(); ++index)
            kernel.parameters[index].element.planeLength = key.second[index];
        twin.kernel = std::make_unique<LoadedKernel>(std::move(kernel));
    });

    std::vector<std::pair<DeviceCode*, codegen::Variant>> missing;
    const auto require = [&](ArgumentBlock& block) {
        std::vector variants{block.planner().choose(block.work())};
        if (block.call().kernel().traits.isReduction) variants.push_back(block.planner().merge());
        for (const codegen::Variant variant : variants)
            if (!block.code().isCompiled(variant)) missing.emplace_back(&block.code(), variant);
    };
    for (const ir::Parameter& parameter : twin.kernel->ir.parameters) {
        if (parameter.element.planeLength == 0) continue;
        Conversions& both = conversionsOf(parameter.element, parameter.element.planeLength);
        for (LoadedKernel* kernel : {&both.splitter, &both.joiner})
            both.withBlock(*kernel, nullptr, nullptr, require);
    }
    Call call(*twin.kernel, device_);
    ArgumentBlock block = group.blockOf(call, operands);
    require(block);
    if (missing.empty()) return true;

    const auto compile = [missing] {
        for (const auto& [code, variant] : missing) code->compile(variant);
    };
    // Tests should see a compiler's complaint, where a program can as well go without.
    if (isForced) return compile(), true;
    offerToBackground(&twin, [&twin, compile] {
        try {
            compile();
        } catch (const std::exception&) {
            twin.credit = INT32_MIN / 2;
        }
    });
    return false;
}

LoadedKernel& Twins::prepare(const Group& group, LoadedKernel& kernel,
                             std::span<const Operand> operands) {
    Key key{&kernel, {}};
    for (size_t index = 0; index < operands.size(); ++index) {
        if (!kernel.profile.suitsPlanes(static_cast<int>(index))) continue;
        const Binding& binding = operands[index].binding();
        const int64_t length =
            planeLengthOf(device_, operands[index].element(),
                          binding.read ? binding.read->elementCount : binding.box.count());
        if (length == 0 || binding.isShared) continue;
        key.second.resize(operands.size());
        key.second[index] = length;
    }
    Twin* twin = key.second.empty() ? nullptr : find(key);
    if (twin && twin->credit < 0) twin = nullptr;
    bool runsTwin = twin && isReady(*twin, key, group, operands);
    try {
        for (size_t index = 0; runsTwin && index < operands.size(); ++index)
            if (const Binding& binding = operands[index].binding();
                key.second[index] > 0 && binding.read && !binding.producer())
                convertToPlanes(*binding.read, binding.box,
                                conversionsOf(operands[index].element(), key.second[index]), *twin);
    } catch (const OutOfMemory&) {
        twin->credit = INT32_MIN / 2;
        runsTwin = false;
    }

    for (size_t index = 0; index < operands.size(); ++index) {
        Binding& binding = operands[index].binding();
        if (runsTwin && key.second[index] > 0) {
            binding.planes = {twin, &conversionsOf(operands[index].element(), key.second[index])};
            binding.donor = nullptr;
        } else if (binding.read && binding.read->state == State::Planar) {
            // A twin that is on its way is no reason to give up the one that made the value.
            convertToStructs(*binding.read, binding.box, !twin || runsTwin);
        }
    }
    if (!runsTwin) return kernel;
    const int earned = twin->hasConverted.exchange(false) ? -costOfConversion : 1;
    twin->credit = std::min(twin->credit + earned, mostCredit);
    return *twin->kernel;
}

} // namespace brook::runtime::graph

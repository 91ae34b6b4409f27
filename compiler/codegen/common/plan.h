// How a call becomes launches. A Planner reads a kernel's plan records and nothing of its IR: see
// the Note in module/plan.h.
#pragma once

#include "codegen/common/arguments.h"

#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <span>

namespace brook::codegen {

/// A variant's index in its kernel's plan.
enum class Variant : uint8_t {};
constexpr size_t variantCount = module::mostVariants;
constexpr size_t indexOf(Variant variant) { return static_cast<size_t>(variant); }

/// "brook_saxpy_tiles"
std::string entryName(std::string_view kernel, std::string_view variant);

/// One variant of a kernel, mapped onto a kind of device.
struct Entry {
    /// A StreamView in the argument block.
    struct View {
        size_t offset = 0;
        size_t rank = 0;
    };

    std::string name;
    ir::Function function;
    int argumentBytes = 0;
    int groupSize = 0;                  ///< The threads of a GPU's group.
    std::vector<bool> isBufferReadOnly; ///< Nothing changes what the entry reads there.
    /// So many groups must fit a GPU's processor, which sets the registers that a thread has. With
    /// zero, the device's compiler chooses.
    int residentGroups = 0;
    /// It computes so much between its loads of these that a CPU would not have enough of them in
    /// flight.
    std::set<int> prefetchedBuffers{};
    std::map<int, View> gatherViews{}; ///< By buffer.
    /// It never reads what it writes, so its stores obey its schedule's `bypassesCaches`.
    bool mayBypassCaches = false;
    bool hasFewLanes = false; ///< It is for the CPU, and has no more than fill one register.
    bool isScalar = false;    ///< It is for the CPU, and has one lane.
    /// It is made for one launch, so its addresses have numbers that show their alignment.
    bool isSpecialized = false;
};

/// Facts about a simplified kernel. Those that are added here only decide its schedules.
struct Traits : module::Traits {
    explicit Traits(const ir::Kernel& kernel);

    bool usesRows = false;  ///< It uses its position in y.
    bool usesDepth = false; ///< It uses its position in z or w.
    /// The fewest neighbouring positions that move the largest `<>` element in the widest accesses.
    int run = 1;
    int inputBytes = 0;            ///< Of the `<>` inputs, for one position.
    int valuesPerThread = 0;       ///< How many values one thread or lane combines in a stage.
    std::vector<ir::Op> freeJoins; ///< From `analysis::freeJoinsOf`.
};

/// A call after the runtime's checks, with dimensions merged where that changes nothing.
struct Work {
    LaunchHeader header;
    bool resizes = false; ///< An input needs more than a stride of zero where its extent is one.
    std::span<const std::byte> arguments{}; ///< The kernel's parameters are filled in.
    // Powers of two that divide the first element of every `<>` stream, and that of every row.
    int startAlignment = 16;
    int rowAlignment = 16;
    /// Every input has the launch's shape and no gaps.
    bool inputsAreDense = true;
    bool repeatsAlongX = false; ///< An input has a stride of zero there.
    bool writesInPlace = false; ///< An output has the memory of an input, or of its own old values.
    bool isHuge = false;        ///< A stream's last element lies 2^30 or more into its buffer.
    // Of one tile of a fused chain, on the CPU.
    bool isSerial = false;     ///< One thread runs all of it.
    bool staysInCache = false; ///< Its outputs are about to be read.

    StreamView viewAt(int offset) const { return viewIn(arguments, offset); }
};

struct Launch {
    Variant variant{};
    LaunchHeader header;
    std::array<int64_t, 3> grid{1, 1, 1}; ///< Thread groups; on the CPU, grid[0] items.
    int groupSize = 0;                    ///< GPU only.
    /// Of the group's threads along y and z, unless they are launched as one line.
    std::array<int, 2> groupLayers{1, 1};
    // CPU only.
    int64_t itemCost = 0;
    int64_t grain = 1; ///< A task should start at a multiple of this item.

    ScheduleParameters parameters{};

    /// Takes the `Parameters` of the variant's schedule.
    template <typename Parameters> void setParameters(const Parameters& given) {
        static_assert(sizeof given <= sizeof parameters);
        static_assert(std::has_unique_object_representations_v<Parameters>, "it has padding");
        std::memcpy(parameters.data(), &given, sizeof given);
    }

    /// Fills in the part of an argument block that comes before the kernel's parameters.
    void writeTo(std::span<std::byte> arguments) const {
        std::memcpy(arguments.data(), &header, sizeof header);
        std::memcpy(arguments.data() + scheduleOffset, parameters.data(), sizeof parameters);
    }
};

using Launcher = std::function<void(const Launch&)>;

/// The obstacles that both kinds of device have.
namespace obstacles {
constexpr const char* resizes = "an input is stretched or shrunk";
constexpr const char* guards =
    "a float subscript or a counter may be too large to be exact, or is not whole";
constexpr const char* assumptions = "the sizes leave room for a subscript out of range";
} // namespace obstacles

/// Plans the launches of one kernel.
class Planner {
public:
    virtual ~Planner() = default;

    /// The variant that starts this call.
    Variant choose(const Work& work) const;
    /// The variants that are worth timing on this call.
    std::vector<Variant> candidatesFor(const Work& work) const;
    /// Whether the variant would give this call's right result.
    bool takes(Variant variant, const Work& work) const {
        return variant == general_ || !obstacleTo(variant, work);
    }
    virtual const std::string& nameOf(Variant variant) const = 0;
    /// The name of the variant that `choose` gave, and what kept the call from a faster one.
    std::string describe(Variant chosen, const Work& work) const;
    /// The variant that can start any call.
    Variant general() const { return general_; }
    /// The variant that runs the later stages of a reduction.
    Variant merge() const { return static_cast<Variant>(indexOf(general_) + 1); }

    virtual void planMap(Variant variant, const Work& work, const Launcher& run) const = 0;
    /// Chooses `chunks` for the given `length`. A chunk may hold any power of two of values: the
    /// result is the same for all of them.
    virtual Launch planReductionPass(Variant variant, const Work& work) const = 0;

protected:
    Planner(size_t count, const module::Traits& traits)
        : general_(static_cast<Variant>(count - (traits.isReduction ? 2 : 1))) {}

    /// Whether it has any chance to be the fastest.
    virtual bool mayWin(Variant variant, const Work& work) const = 0;

    // These two are asked only of the variants before the general one.

    /// Why the variant would not give this call's right result, or null.
    virtual const char* obstacleTo(Variant variant, const Work& work) const = 0;
    /// Whether it is likely to beat the variants that follow it.
    virtual bool suits(Variant variant, const Work& work) const = 0;

private:
    Variant general_;
};

int64_t countGroups(const module::GroupShape& shape, const LaunchHeader& header);

} // namespace brook::codegen

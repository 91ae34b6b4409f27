#include "codegen/gpu/group_on_threads.h"

#include "analysis/divergence.h"
#include "codegen/common/groups.h"
#include "passes/copier.h"

#include <bit>
#include <utility>

namespace brook::gpu {
namespace {

using namespace ir;
using namespace codegen;

// The spare threads of a short group must reach its barriers. So they follow its last member, and
// write nothing.
class Group {
public:
    explicit Group(Binder& binder)
        : b_(binder.builder()), kernel_(binder.kernel()), copier_(b_, kernel_.body),
          divergence_(kernel_.body, kernel_.parameters),
          hasAtomics_(contains(kernel_.body.body, isAtomic)),
          place_(binder, b_.convert(b_.emitValue({.op = Op::Group}, Scalar::I32), Scalar::I64)),
          thread_(b_.emitValue({.op = Op::Lane}, Scalar::I32)),
          // The mask tells the device's compiler which subscripts need no clamp.
          member_(kernel_.isTiled
                      ? thread_
                      : b_.bitAnd(b_.min(thread_, b_.sub(place_.count, b_.i32(1))),
                                  b_.i32(static_cast<int>(
                                      std::bit_ceil<unsigned>(kernel_.groupSize) - 1)))),
          isReal_(kernel_.isTiled ? b_.boolean(true) : b_.eq(member_, thread_)),
          position_(place_.positionOf(member_)) {}

    void emit() {
        if (!kernel_.isTiled) {
            for (int variable = 0; variable < std::ssize(kernel_.body.variables); ++variable)
                if (isShared(variable)) clear(variable);
            b_.emit({.op = Op::Barrier});
        }
        copy(kernel_.body.body);
    }

private:
    bool isShared(int variable) const {
        return kernel_.body.variables[variable].storage == Storage::Shared;
    }

    void clear(int variable) {
        const Variable& info = kernel_.body.variables[variable];
        const auto clearAt = [&](Value index) {
            b_.set(copier_.variableFor(variable), index, b_.constant(info.type, 0));
        };
        // The device's compiler makes one store of each run.
        int whole = 0;
        for (const int run : {4, 1}) {
            const int step = run * kernel_.groupSize;
            const int start = std::exchange(whole, info.length - info.length % step);
            if (start == whole) continue;
            b_.forRange(b_.i32(start), b_.i32(whole), b_.i32(step), [&](Value first) {
                for (int index = 0; index < run; ++index)
                    clearAt(b_.add(b_.add(first, b_.mul(thread_, b_.i32(run))), b_.i32(index)));
            });
        }
        if (whole < info.length)
            b_.ifThen(b_.lt(thread_, b_.i32(info.length - whole)),
                      [&] { clearAt(b_.add(thread_, b_.i32(whole))); });
    }

    /// A spare thread sees no atomic's true result, so a loop that waits for one would not end.
    bool isLeftBySpares(const Instruction& control) const {
        return hasAtomics_ && control.op == Op::Loop &&
               (divergence_.labelDiverges(control.target) || divergence_.losesLanes(control));
    }

    void copy(const Block& block) {
        for (const Instruction& instruction : block) {
            if (instruction.blocks.empty()) {
                copier_.copy({&instruction, 1},
                             [&](const Instruction& each, const Values& operands) {
                                 return bind(each, operands);
                             });
                continue;
            }
            copier_.copyControl(instruction, [&](const Block& nested) {
                if (isLeftBySpares(instruction))
                    b_.ifThen(b_.bitNot(isReal_), [&] {
                        copier_.copyControl({.op = Op::Leave, .target = instruction.target}, {});
                    });
                copy(nested);
            });
        }
    }

    std::optional<Values> bind(const Instruction& instruction, const Values& operands) {
        const Op op = instruction.op;
        const bool writes = op == Op::Write || op == Op::Scatter || isAtomic(op) ||
                            (op == Op::Set && isShared(instruction.target));
        if (!writes) return place_.bind(instruction, operands, member_, position_);
        return b_.choose(
            isReal_,
            [&] {
                if (auto bound = place_.bind(instruction, operands, member_, position_))
                    return *bound;
                return b_.emit(copier_.translated(instruction, operands),
                               copier_.resultTypesOf(instruction));
            },
            [&] { return isAtomic(op) ? Values{b_.like(operands.back(), 0)} : Values{}; });
    }

    Builder& b_;
    const Kernel& kernel_;
    passes::Copier copier_;
    analysis::Divergence divergence_;
    bool hasAtomics_;
    GroupPlace place_;
    Value thread_;
    Value member_;
    Value isReal_;
    Coordinates position_;
};

} // namespace

void emitGroup(Binder& binder) { Group(binder).emit(); }

} // namespace brook::gpu

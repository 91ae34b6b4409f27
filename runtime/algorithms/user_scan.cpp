// Scans by a `reduce` kernel of the user's.
#include "api/library/scan_constants.h"
#include "fill.h"
#include "ir/fold.h"
#include "move_kernels.h"
#include "moves.h"
#include "scan.h"

#include <algorithm>
#include <map>
#include <set>

namespace brook::algorithms {
namespace {

/// What a reduction's IR says about it.
class Reduction {
public:
    explicit Reduction(const ir::Kernel& kernel)
        : kernel_(kernel), element_(kernel.parameters[kernel.resultParameter()].element) {
        // A choice has an identity too, and so has a merge that some positions leave out.
        if (kernel.identity.empty() || contains(kernel.combine.body, ir::Op::Select)) return;
        walk(kernel.combine.body, [&](const ir::Instruction& instruction) {
            for (int op = JOIN_PLUS; op <= JOIN_XOR; ++op)
                if (instruction.op == opOf(static_cast<ir::Join>(op + 1))) ops_.insert(op);
        });
    }

    /// The reduction's operator, if it accumulates and all its fields have one type and one
    /// operator.
    std::optional<int> op() const {
        const bool isAlike =
            std::ranges::count(element_.fields, scalar(), &ir::Field::type) * sizeOf(scalar()) ==
            element_.size;
        return isAlike && ops_.size() == 1 ? std::optional(*ops_.begin()) : std::nullopt;
    }
    Scalar scalar() const { return element_.fields[0].type; }
    int64_t components() const { return std::ssize(element_.fields); }

    /// Whether an element contributes itself, so that results can be reduced again.
    bool isPlain() const {
        const ir::Function& body = kernel_.body;
        std::map<ir::Value, int> fields;
        bool isPlain = true;
        walk(body.body, [&](const ir::Instruction& instruction) {
            const ir::Values& operands = instruction.operands;
            if (instruction.op == ir::Op::Read &&
                kernel_.parameters[instruction.target].element.fields == element_.fields) {
                for (int field = 0; field < std::ssize(instruction.results); ++field)
                    fields[instruction.results[field]] = field;
            } else if (instruction.op == ir::Op::Write) {
                for (int field = 0; field < std::ssize(operands); ++field)
                    isPlain &= fields.contains(operands[field]) && fields[operands[field]] == field;
            } else if (const ir::Value kept = operandKeptBy(instruction); fields.contains(kept)) {
                fields[instruction.results[0]] = fields[kept];
            } else {
                isPlain = false;
            }
        });
        return isPlain;
    }

private:
    /// If the instruction joins a value with the identity, as an accumulating body's first update
    /// does, returns that value.
    ir::Value operandKeptBy(const ir::Instruction& instruction) const {
        for (size_t side = 0; instruction.operands.size() == 2 && side < 2; ++side) {
            const auto known = kernel_.body.constantOf(instruction.operands[side]);
            const bool joins = isIn(instruction.op, ir::OpInfo::Joins);
            if (known && joins && *known == ir::vanishingValueOf(instruction.op, known->type))
                return instruction.operands[1 - side];
        }
        return {};
    }

    const ir::Kernel& kernel_;
    const ir::Element& element_;
    std::set<int> ops_;
};

/// `old`, resized to `lines`, with the elements of `from` at positions first, first + step and so
/// on.
stream spreadOver(In old, In from, int first, int step, const Lines& lines) {
    const stream indices = scratchBeside(old, Shape(lines.length), typeOf(Scalar::I32));
    Kernel{brookSpreadIndices}(first, step, indices);
    return merged(from, aliasOf(indices, Shape(1, lines.length, 1)), old, lines);
}

stream reducedInPairs(In from, int64_t first, const Kernel& kernel) {
    const int64_t pairs = (from.shape()[1] - first) / 2;
    const stream to = scratchBeside(from, withExtent(from.shape(), 1, pairs), typeOf(from));
    kernel(partOfLines(from, first, first + 2 * pairs), to);
    return to;
}

/// Brent and Kung's method: the odd positions are the scan of the pairs, and each even one joins
/// the odd one before it.
stream scannedInPairs(In from, const Kernel& kernel) {
    const Lines lines = Lines::along(from, 1);
    if (lines.length == 1) return from;
    const stream odd = scannedInPairs(reducedInPairs(from, 0, kernel), kernel);
    stream withOdd = spreadOver(from, odd, 1, 2, lines);
    if (lines.length == 2) return withOdd;
    return spreadOver(withOdd, reducedInPairs(withOdd, 1, kernel), 2, 2, lines);
}

void scanInto(In from, Out to, Reducer reducer, const AnyValue* start, int dimension) {
    const Lines lines = Lines::along(from, dimension);
    requireShape(to, "to", from.shape());
    const Kernel kernel = Kernel::calledBy(reducer.function());
    const std::array<Argument, 2> arguments{from, to};
    const ir::Kernel& definition = kernel.definitionFor(arguments.data());
    if (!definition.isReduction()) refuse("'kernel' must be a reduction");
    // A call on no elements checks the streams' types, which the scan itself may never do.
    kernel(scratchBeside(from, Shape(0), typeOf(from)), scratchBeside(to, Shape(0), typeOf(to)));
    const Reduction reduction(definition);
    const auto op = reduction.op();
    if (!op && !reduction.isPlain())
        refuse("a kernel that chooses, merges or accumulates in several ways must take its "
               "input's fields as they are");
    const stream first = scratchBeside(to, Shape(1, 1, op ? 1 : lines.inner), typeOf(to));
    if (start) fillWith(first, *start, "first");
    if (from.size() == 0) return;

    stream values = from;
    if (!reduction.isPlain()) {
        values = scratchLike(to);
        kernel(from, values);
    }
    if (!op) {
        values = aliasOf(values, lines.shape());
        if (start) values = spreadOver(first, values, 1, 1, lines);
        return deliver(scannedInPairs(values, kernel), to);
    }
    const Scalar scalar = reduction.scalar();
    const auto asScalars = [&](In each, const Shape& shape) {
        return converted(aliasOf(each, shape, typeOf(scalar)), computedTypeOf(scalar));
    };
    Scan scan{*op, start != nullptr};
    if (start) scan.first = asScalars(first, Shape(reduction.components()));
    deliver(converted(scanned(asScalars(values, Shape(lines.outer, lines.length,
                                                      lines.inner * reduction.components())),
                              scan),
                      scalar),
            to);
}

} // namespace

void inclusiveScan(In from, Out to, Reducer kernel, int dimension) {
    perform("inclusiveScan", {&to}, [&] { scanInto(from, to, kernel, nullptr, dimension); });
}

void exclusiveScan(In from, Out to, Reducer kernel, Value first, int dimension) {
    perform("exclusiveScan", {&to}, [&] { scanInto(from, to, kernel, &first, dimension); });
}

} // namespace brook::algorithms

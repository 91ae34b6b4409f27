#include "fold_kernels.h"
#include "reduction_kernels.h"
#include "support/text.h"
#include "types.h"

namespace brook::algorithms {
namespace {

/// Writes a result of the given type, in the shape of the user's.
class Destination {
public:
    Destination(In values, Result result) : result_(result) {
        if (result.asStream())
            target_ = *result.asStream();
        else if (findScalar(result.type()))
            target_ = scratchBeside(values, Shape(1), result.type());
        else
            refuse("'result' must be a number, or a stream of scalars");
        scalarOf(target_, "result");
    }

    Scalar type() const { return scalarOf(target_, "result"); }

    stream temporary(Scalar type) const {
        return scratchBeside(target_, target_.shape(), typeOf(type));
    }

    /// Fails unless the result's type can hold a block's length minus `spare`.
    void requireRoom(In values, int spare) const {
        if (target_.size() > 0 && !isFloat(type()))
            requireRoomFor(static_cast<int64_t>(values.size() / target_.size()) - spare, target_,
                           "result");
    }

    void write(Scalar type, const std::function<void(const stream&)>& reduce) const {
        writeAs(type, target_, reduce);
        if (!result_.asStream()) download(target_, const_cast<void*>(result_.data()));
    }

private:
    Result result_;
    stream target_;
};

/// `body` gets the values in the type that they compute in.
template <typename Body> void reduce(const char* name, In values, Result result, const Body& body) {
    perform(name, {result.asStream()}, [&] {
        const Scalar type = computedTypeOf(scalarOf(values, "values"));
        const Destination destination(values, result);
        body(converted(values, type), type, destination);
    });
}

/// The types in which a kernel takes its values and accumulates them.
struct Accumulation {
    Scalar values;
    Scalar total;

    /// Keeps the range and the digits of both the stored values and the result. Each term is a
    /// product of `factors` values.
    static Accumulation of(Scalar stored, Scalar result, int64_t factors) {
        const Scalar type = computedTypeOf(stored);
        if (isFloat(type)) {
            const bool hasMoreDigits = sizeOf(result) >= 4 && result != Scalar::F32;
            return {type, hasMoreDigits ? Scalar::F64 : type};
        }
        // 64 bits hold a sum of 32-bit terms exactly, which a double does not.
        if (isFloat(result) && factors * ir::bitsOf(stored) > 32) return {Scalar::F64, Scalar::F64};
        return {type, isSigned(type) ? Scalar::I64 : Scalar::U64};
    }
};

template <typename Reduce>
void accumulate(const char* name, In values, Result result, int64_t factors, const Reduce& kernel) {
    perform(name, {result.asStream()}, [&] {
        const Scalar stored = scalarOf(values, "values");
        const Destination to(values, result);
        const auto types = Accumulation::of(stored, to.type(), factors);
        to.write(types.total,
                 [&](const stream& total) { kernel(converted(values, types.values), total); });
    });
}

void requireElements(In values) {
    if (values.size() == 0)
        refuse(concat("'values' of shape ", describeShape(values.shape()), " has no element"));
}

void findBest(const char* name, In values, Result result, const Kernel& kernel) {
    reduce(name, values, result, [&](const stream& wide, Scalar type, const Destination& to) {
        to.write(type, [&](const stream& best) {
            if (best.size() > 0) requireElements(values);
            kernel(wide, best);
        });
    });
}

void locateBest(const char* name, In values, Result result, const Kernel& kernel) {
    reduce(name, values, result, [&](const stream& wide, Scalar type, const Destination& to) {
        const stream best = to.temporary(type);
        if (best.size() == 0) return;
        to.requireRoom(values, 1);
        requireElements(values);
        kernel(wide, best);
        const Shape blocks = pairedShapeOf(best, values);
        std::vector<int64_t> extents = extentsOf(values.shape());
        int4 block(1, 1, 1, 1);
        for (int dimension = 0; dimension < std::ssize(extents); ++dimension) {
            extents[dimension] /= blocks[dimension];
            block[std::ssize(extents) - 1 - dimension] = static_cast<int>(extents[dimension]);
        }
        to.write(Scalar::I64, [&](const stream& index) {
            Kernel{brookFindFirst_kernel}(wide, aliasOf(best, blocks), block,
                                          stridesOf(shapeOf(extents)), index);
        });
    });
}

void test(const char* name, In values, Result result, bool wantsAll) {
    reduce(name, values, result, [&](const stream& wide, Scalar /*type*/, const Destination& to) {
        const stream count = to.temporary(Scalar::I64);
        Kernel{brookCount_kernel}(wide, wantsAll, count);
        to.write(Scalar::I32, [&](const stream& answer) {
            Kernel{brookCompareWithZero}(count, wantsAll, answer);
        });
    });
}

} // namespace

void sum(In values, Result result) {
    accumulate("sum", values, result, 1, Kernel(brookSum_kernel));
}
void product(In values, Result result) {
    constexpr int64_t anyNumber = INT32_MAX;
    accumulate("product", values, result, anyNumber, Kernel(brookProduct_kernel));
}
void min(In values, Result result) { findBest("min", values, result, brookMin_kernel); }
void max(In values, Result result) { findBest("max", values, result, brookMax_kernel); }
void argmin(In values, Result result) { locateBest("argmin", values, result, brookMin_kernel); }
void argmax(In values, Result result) { locateBest("argmax", values, result, brookMax_kernel); }
void any(In values, Result result) { test("any", values, result, false); }
void all(In values, Result result) { test("all", values, result, true); }

void count(In values, Result result) {
    reduce(
        "count", values, result, [&](const stream& wide, Scalar /*type*/, const Destination& to) {
            to.requireRoom(values, 0);
            to.write(Scalar::I64,
                     [&](const stream& total) { Kernel{brookCount_kernel}(wide, false, total); });
        });
}

void dot(In left, In right, Result result) {
    accumulate("dot", left, result, 2, [&](const stream& wide, const stream& total) {
        requireTypeOf(left, "left", right, "right");
        requireShape(right, "right", left.shape());
        Kernel{brookDot_kernel}(wide, converted(right, scalarOf(wide, "left")), total);
    });
}

} // namespace brook::algorithms

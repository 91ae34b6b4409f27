#include "matrix_kernels.h"
#include "support/text.h"
#include "vendor.h"

namespace brook::algorithms {

void matrixProduct(In left, In right, Out to) {
    perform("matrixProduct", {&to}, [&] {
        const Scalar given = scalarOf(left, "left");
        const Scalar type = computedTypeOf(given);
        requireTypeOf(left, "left", right, "right");
        if (!isHalfFloat(given))
            requireTypeOf(left, "left", to, "to");
        else if (const auto wanted = findScalar(typeOf(to)); wanted != given && wanted != type)
            refuse(concat("'to' needs a stream of float or of ", brookName(given), ", not of ",
                          describeType(to)));
        const int last = dimensionOf(left, -2) + 1;
        const int64_t depth = left.shape()[last];
        const bool isVector = right.shape().rank() == 1;
        const int64_t columns = isVector ? 1 : right.shape()[right.shape().rank() - 1];

        std::vector<int64_t> extents = extentsOf(withExtent(left.shape(), last, columns));
        requireShape(right, "right",
                     isVector ? Shape(depth) : withExtent(shapeOf(extents), last - 1, depth));
        if (isVector) extents.pop_back();
        requireShape(to, "to", shapeOf(extents));

        const Lines lines = Lines::along(left, -2);
        const int64_t batch = isVector ? 1 : lines.outer;
        const int64_t rows = isVector ? lines.outer * lines.length : lines.length;
        const ElementType bits = typeOf(withSign(type));
        if (depth == 0 || to.size() == 0)
            return deliver(zerosBeside(to, to.shape(), typeOf(to)), to);
        const stream a = aliasOf(left, Shape(batch, rows, depth));
        const stream b = aliasOf(right, Shape(batch, depth, columns));
        const stream product = scratchBeside(left, Shape(batch, rows, columns), bits);
        // Tensor cores take the narrow floats as they are.
        if (!isHalfFloat(given) || !multiplyByVendor(a, b, product)) {
            const stream wideA = aliasOf(converted(a, type), a.shape(), bits);
            const stream wideB = aliasOf(converted(b, type), b.shape(), bits);
            if (!isFloat(type) || !multiplyByVendor(wideA, wideB, product))
                Kernel{brookMultiplyMatrices_kernel}(wideA, wideB, static_cast<int>(depth),
                                                     product);
        }
        deliverConverted(aliasOf(product, product.shape(), typeOf(type)), to);
    });
}

} // namespace brook::algorithms

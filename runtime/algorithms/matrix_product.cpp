#include "matrix_kernels.h"
#include "vendor.h"

namespace brook::algorithms {

void matrixProduct(In left, In right, Out to) {
    perform("matrixProduct", {&to}, [&] {
        const Scalar type = computedTypeOf(scalarOf(left, "left"));
        requireTypeOf(left, "left", right, "right");
        requireTypeOf(left, "left", to, "to");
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
        const stream a = aliasOf(converted(left, type), Shape(batch, rows, depth), bits);
        const stream b = aliasOf(converted(right, type), Shape(batch, depth, columns), bits);
        const stream product = scratchBeside(left, Shape(batch, rows, columns), bits);
        if (!isFloat(type) || !multiplyByVendor(a, b, product))
            Kernel{brookMultiplyMatrices_kernel}(a, b, static_cast<int>(depth), product);
        deliverConverted(aliasOf(product, product.shape(), typeOf(type)), to);
    });
}

} // namespace brook::algorithms

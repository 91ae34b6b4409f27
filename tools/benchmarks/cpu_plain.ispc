// Our kernels as an ISPC programmer would first write them.
#define PREFIX plain
#include "cpu_common.isph"

#define AT(y, x) a[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)]

PEER(Mandelbrot) {
    OUTPUT(int); EXTENTS;
    uniform float step = 3.0f / width;
    foreach (row = first ... end, column = 0 ... width) {
        float cx = -2 + column * step, cy = -1.5f + row * step;
        float x = cx, y = cy;
        int i;
        for (i = 0; i < MANDELBROT_LIMIT; i++) {
            if (x * x + y * y > 4.0f) break;
            float nextX = x * x - y * y + cx;
            y = 2.0f * x * y + cy;
            x = nextX;
        }
        result[row * width + column] = i;
    }
    return 0;
}

PEER(Stencil) {
    INPUT(float, a, 0); OUTPUT(float); EXTENTS;
    foreach (y = first ... end, x = 0 ... width)
        result[y * width + x] = 0.2f * (AT(y, x) + AT(y, x - 1) + AT(y, x + 1) + AT(y - 1, x) + AT(y + 1, x));
    return 0;
}

PEER(ByteBlur) {
    INPUT(unsigned int8, a, 0); OUTPUT(unsigned int8); EXTENTS;
    foreach (y = first ... end, x = 0 ... width) {
        int total = 0;
        for (uniform int dy = -1; dy <= 1; dy++)
            for (uniform int dx = -1; dx <= 1; dx++) total += AT(y + dy, x + dx);
        result[y * width + x] = total / 9;
    }
    return 0;
}

PEER(Transpose) {
    INPUT(float, a, 0); OUTPUT(float); EXTENTS;
    foreach (y = first ... end, x = 0 ... width) result[y * width + x] = a[x * height + y];
    return 0;
}

PEER(Product) {
    INPUT(float, a, 0); INPUT(float, b, 1); OUTPUT(float); EXTENTS;
    foreach (y = first ... end, x = 0 ... width) {
        float total = 0;
        for (uniform int k = 0; k < width; k++) total += a[y * width + k] * b[k * width + x];
        result[y * width + x] = total;
    }
    return 0;
}

PEER(SparseProduct) {
    INPUT(int, starts, 0); INPUT(int, columns, 1); INPUT(float, values, 2); INPUT(float, x, 3); OUTPUT(float);
    foreach (row = first ... end) {
        float total = 0;
        for (int entry = starts[row]; entry < starts[row + 1]; entry++) total += values[entry] * x[columns[entry]];
        result[row] = total;
    }
    return 0;
}

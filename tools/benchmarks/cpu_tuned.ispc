// Hand-tuned ISPC: uniform rows, edges peeled off, no needless blends, and blocks for the registers
// and the cache. Extents and shares must be multiples of 32.
#include "cpu_common.isph"

PEER(Mandelbrot) {
    OUTPUT(int); EXTENTS;
    uniform float step = 3.0f / width;
    for (uniform int row = first; row < end; row++) {
        uniform float cy = -1.5f + row * step;
        foreach (column = 0 ... width) {
            float cx = -2 + column * step;
            float x = cx, y = cy;
            int i;
            for (i = 0; i < MANDELBROT_LIMIT; i++) {
                if (x * x + y * y > 4.0f) break;
                float nextX = x * x - y * y + cx, nextY = 2.0f * x * y + cy;
                unmasked { x = nextX; y = nextY; }
            }
            result[row * width + column] = i;
        }
    }
    return 0;
}

// The first and the last gang of a row fix up one lane each.
#define FILTER(T, VALUE)                                                                           \
    INPUT(T, a, 0); OUTPUT(T); EXTENTS;                                                            \
    for (uniform int y = first; y < end; y++) {                                                    \
        const uniform T* uniform up = a + max(y - 1, 0) * width;                                   \
        const uniform T* uniform own = a + y * width;                                              \
        const uniform T* uniform down = a + min(y + 1, height - 1) * width;                        \
        uniform T* uniform row = result + y * width;                                               \
        for (uniform int start = 0; start < width; start += programCount) {                        \
            int x = clamp(start, 1, width - 1 - programCount) + programIndex;                      \
            row[x] = VALUE(x - 1, x, x + 1);                                                       \
        }                                                                                          \
        row[0] = VALUE(0, 0, 1);                                                                   \
        row[width - 1] = VALUE(width - 2, width - 1, width - 1);                                   \
    }                                                                                              \
    return 0

#define CROSS(left, x, right) 0.2f * (own[x] + own[left] + own[right] + up[x] + down[x])
PEER(Stencil) { FILTER(float, CROSS); }

// For any sum of nine bytes, this product and shift divide by nine.
#define COLUMN(x) ((unsigned int16)up[x] + own[x] + down[x])
#define SQUARE(left, x, right) (unsigned int)(COLUMN(left) + COLUMN(x) + COLUMN(right)) * 7282 >> 16
PEER(ByteBlur) { FILTER(unsigned int8, SQUARE); }

// Each round interleaves row i with the row half a square further on.
PEER(Transpose) {
    INPUT(float, a, 0); OUTPUT(float); EXTENTS;
    const int low = (programIndex >> 1) + (programIndex & 1) * programCount;
    for (uniform int left = 0; left < width; left += programCount)
        for (uniform int top = first; top < end; top += programCount) {
            float rows[programCount], next[programCount];
#pragma unroll
            for (uniform int i = 0; i < programCount; i++) rows[i] = a[(left + i) * height + top + programIndex];
#pragma unroll
            for (uniform int round = 1; round < programCount; round *= 2) {
#pragma unroll
                for (uniform int i = 0; i < programCount / 2; i++) {
                    next[2 * i] = shuffle(rows[i], rows[i + programCount / 2], low);
                    next[2 * i + 1] = shuffle(rows[i], rows[i + programCount / 2], low + programCount / 2);
                }
#pragma unroll
                for (uniform int i = 0; i < programCount; i++) rows[i] = next[i];
            }
#pragma unroll
            for (uniform int i = 0; i < programCount; i++) result[(top + i) * width + left + programIndex] = rows[i];
        }
    return 0;
}

#define ROWS 8
PEER(Product) {
    INPUT(float, a, 0); INPUT(float, b, 1); OUTPUT(float); EXTENTS;
    for (uniform int left = 0; left < width; left += programCount)
        for (uniform int top = first; top < end; top += ROWS) {
            float totals[ROWS];
#pragma unroll
            for (uniform int i = 0; i < ROWS; i++) totals[i] = 0;
            for (uniform int k = 0; k < width; k++) {
                float fromB = b[k * width + left + programIndex];
#pragma unroll
                for (uniform int i = 0; i < ROWS; i++) totals[i] += a[(top + i) * width + k] * fromB;
            }
#pragma unroll
            for (uniform int i = 0; i < ROWS; i++) result[(top + i) * width + left + programIndex] = totals[i];
        }
    return 0;
}

// The products come first, with the lanes along the entries. The sums then keep their order.
#define BATCH 32
#define LONGEST_ROW 32
PEER(SparseProduct) {
    INPUT(int, starts, 0); INPUT(int, columns, 1); INPUT(float, values, 2); INPUT(float, x, 3); OUTPUT(float);
    uniform float products[BATCH * LONGEST_ROW];
    for (uniform int top = first; top < end; top += BATCH) {
        uniform int base = starts[top];
        foreach (entry = base ... starts[top + BATCH]) products[entry - base] = values[entry] * x[columns[entry]];
        foreach (row = top ... top + BATCH) {
            float total = 0;
            int stop = starts[row + 1] - base;
            for (int entry = starts[row] - base; entry < stop; entry++) total += products[entry];
            result[row] = total;
        }
    }
    return 0;
}

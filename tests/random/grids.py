"""Writes a kernel that calls `extent` and `sample` on a random array, and its check, for meaning.py."""

import math

SAMPLES = 12

TEXT = """
kernel void probeGrid(float grid{brackets}, out float samples[], out int4 shape[]) {{
shape[0] = extent(grid);
{stores}
}}
void checkGrid() {{
    float grid<{sizes}>, samples<{count}>, sampled[{count}], values[] = {{{values}}};
    int4 shapes<1>, shape;
    streamRead(grid, values);
    probeGrid(grid, samples, shapes);
    streamWrite(samples, sampled);
    streamWrite(shapes, &shape);
{checks}
}}
"""


def interpolate(values, sizes, position):
    """The slowest dimension comes first."""
    if not sizes:
        return values[0]
    stride = len(values) // sizes[0]
    below = math.floor(position[0])

    def plane(index):
        start = min(max(index, 0), sizes[0] - 1) * stride
        return interpolate(values[start : start + stride], sizes[1:], position[1:])

    weight = position[0] - below
    return plane(below) * (1 - weight) + plane(below + 1) * weight


def grid_check(random):
    """Small whole values and positions in eighths make every step exact, in any order."""
    sizes = [random.randint(1, 5) for _ in range(random.randint(1, 4))]
    values = [random.randint(-99, 99) for _ in range(math.prod(sizes))]
    vector = "float" if len(sizes) == 1 else f"float{len(sizes)}"
    checks = [
        f"check(__LINE__, shape.{axis}, {size});"
        for axis, size in zip("xyzw", sizes[::-1] + [1, 1, 1])
    ]
    stores = []
    for number in range(SAMPLES):
        position = [random.randint(-12, 8 * size + 4) / 8 for size in sizes]
        written = ", ".join(f"{each}f" for each in reversed(position))
        stores.append(f"samples[{number}] = sample(grid, {vector}({written}));")
        expected = interpolate(values, sizes, position)
        checks.append(f"check(__LINE__, sampled[{number}], {expected}f);")
    return TEXT.format(
        brackets="[]" * len(sizes),
        sizes=", ".join(map(str, sizes)),
        values=", ".join(map(str, values)),
        count=SAMPLES,
        stores="\n".join(stores),
        checks="\n".join(checks),
    )

"""Brook sources of any size, for compile_time.py. Their kernels differ, so nothing can be shared."""


def stencils(count: int) -> str:
    return "".join(
        f"""kernel void k{number}(float a[][], float b<>, float c, out float o<>) {{
    int x = instance().x, y = instance().y;
    o = b + c * (a[y][x - 1] + a[y][x + 1] + a[y - 1][x] + a[y + 1][x] - {number + 4} * a[y][x]);
}}
"""
        for number in range(count)
    )


def gathers(count: int) -> str:
    """Each kernel makes 32 irregular gathers of a float3, as a BrookGPU program would."""
    inputs = ", ".join(f"float4 p{index}<>" for index in range(8))
    total = " + ".join(f"fetch(p{index}, grid)" for index in range(8))
    return """kernel float3 fetch(float4 at, float3 grid[][]) {
    float4 x = fmod(at, 64.0f), y = round((at - x) / 64.0f);
    return grid[float2(x.x, y.x)] + grid[float2(x.y, y.y)] +
           grid[float2(x.z, y.z)] + grid[float2(x.w, y.w)];
}
""" + "".join(
        f"""kernel void k{number}({inputs}, float3 grid[][], out float3 o<>) {{
    o = ({total}) * {number + 2};
}}
"""
        for number in range(count)
    )


def arithmetic(count: int) -> str:
    """Kernels of 50 lines, with branches and a loop."""
    lines: list[str] = []
    for number in range(count):
        lines += [
            f"kernel void k{number}(float a<>, float b[], int n, out float o<>) {{",
            "    float t = a;",
            "    int i;",
        ]
        for step in range(50 * number, 50 * number + 9):
            lines += [
                f"    t = t * {step}.5f + a;",
                f"    if (t > {step}.0f) t = t - a * a;",
                f"    t += abs(t - {step}.25f);",
                f"    t = a < {step}.0f ? t : t * 0.5f;",
                f"    t -= a * {step}.75f;",
            ]
        lines += ["    for (o = t, i = 0; i < n; i++) o += b[i];", "}"]
    return "\n".join(lines) + "\n"


def cases(count: int) -> str:
    body = "".join(f"case {n}: o = x * {n + 2} + 1; break;\n" for n in range(count))
    return f"kernel void k(int a<>, float x<>, out float o<>) {{ switch (a) {{\n{body}}} }}\n"


def parameters(count: int) -> str:
    inputs = "".join(f"float p{n}<>, " for n in range(count))
    body = "".join(f"o = o * 0.5f + p{n};\n" for n in range(count))
    return f"kernel void k({inputs}out float o<>) {{\n{body}}}\n"


def members(count: int) -> str:
    fields = "".join(f"float m{n};\n" for n in range(count))
    body = "".join(f"o.m{n} = a.m{(n + 1) % count} * {n + 2};\n" for n in range(count))
    return f"struct S {{\n{fields}}};\nkernel void k(S a<>, out S o<>) {{\n{body}}}\n"


def group_sums(count: int) -> str:
    body = "".join(f"o = groupSum(o * {n + 2} + a);\n" for n in range(count))
    return f"Attribute[GroupSize(64, 1, 1)]\nkernel void k(float a<>, out float o<>) {{\n{body}}}\n"

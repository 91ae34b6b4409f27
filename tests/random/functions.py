"""Writes random plain functions for meaning.py, which calls each from a kernel and from the host.

Each gives C++ that ends in `double NAME(n, big, u, c, x, y)`."""

NUMBERS = "bool char short int unsigned long float double".split()
ARGUMENTS = (
    "n big u c x y fixed n+1 true 'a' 1.5 2.5f (short)n Wrapped(x) float2(x,1)".split()
)
ENUMS = {
    "Plain": "enum Plain { plain = 2 };",
    "Huge": "enum Huge { huge = 0xffffffff };",
    "Short": "enum Short : short { little = -3 };",
    "Long": "enum Long : long { large = 5 };",
    "Scoped": "enum class Scoped : char { one = 1 };",
}
ENUMERATORS = "plain huge little large Scoped::one".split()
OF_ENUMS = ENUMERATORS + "kept +little (n?plain:kept) (n?little:plain) Long(n)".split()

OF_ONE = (
    "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor lgamma "
    "log log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc"
).split()
OF_TWO = "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder".split()
OWN_OF_ONE = "abs degrees frac length normalize radians rsqrt saturate sign".split()
OWN_OF_TWO = "distance dot max min step".split()
OF_THREE = "clamp fma lerp smoothstep".split()
ON_BITS = "popcount({0}) clz({0}) ctz({0}) rotate({0},{1}) mul_hi({0},{1}) as_uint({0})".split()
ON_BITS += "wrap({0},{1}) mirror({0},{1}) abs({0}) max({0},{1}) dot({0},{1})".split()


def overloads(random, name, parameters):
    """Which overload does a call choose?"""
    count = random.choice([1, 1, 2])
    types = NUMBERS + ["float2", "Wrapped", "T", *ENUMS]

    def parameter():
        return random.choice(["{}", "{}", "{}", "const {}&", "{}&"]).format(
            random.choice(types)
        )

    lists = {}
    for _ in range(random.randint(2, 4)):
        chosen = [parameter() for _ in range(count)]
        lists[", ".join(chosen)] = any(each.strip("const &") == "T" for each in chosen)
    functions = "".join(
        f"{'template <typename T> ' * is_template}int pick({text}) {{ return {number}; }} "
        for number, (text, is_template) in enumerate(lists.items())
    )
    arguments = ", ".join(random.choices(ARGUMENTS + OF_ENUMS, k=count))
    return (
        f"namespace {name}_ {{ struct Wrapped {{ Wrapped(double v) : v(v) {{}} double v; }}; "
        f"{' '.join(ENUMS.values())} {functions}}} "
        f"double {name}({parameters}) {{ using namespace {name}_; "
        f"const int fixed = n; Plain kept = plain; return pick({arguments}); }}"
    )


def enum_operators(random, name, parameters):
    """Does an operator on enums call an overload, and which?"""
    choice = random.choice
    symbol = choice("+ - * & | << < == &&".split())
    count = 1 if symbol in "+-" and random.random() < 0.3 else 2
    own, value = choice(list(zip(ENUMS, ENUMERATORS)))
    places = {"beside": "", "apart": "", "later": ""}
    # GCC finds some comparisons of references ambiguous, which C++ does not.
    forms = ["{}"] if symbol in ("<", "==") else ["{}", "{}", "const {}&"]
    declared = set()
    for number in range(random.randint(1, 3)):
        types = [choice([own, own, "T"]), choice([own, own, "T", *NUMBERS, *ENUMS])][
            :count
        ]
        random.shuffle(types)
        # One template is enough.
        key = "T" if "T" in types else tuple(types)
        if key in declared:
            continue
        declared.add(key)
        listed = ", ".join(choice(forms).format(each) for each in types)
        places[choice(["beside", *places])] += (
            f"{'template <typename T> ' * ('T' in types)}"
            f"int operator{symbol}({listed}) {{ return {1000 + number}; }} "
        )
    # A shift by a negative or a large number would be undefined.
    others = ["plain", "large", "n", "true"] + ["little", "c", "x", "1.5"] * (
        symbol in "+-*<=="
    )
    operands = [value, choice([value, value, *others])]
    if symbol != "<<":
        random.shuffle(operands)
    elif own in ("Huge", "Short"):
        operands[1] = choice(others)
    use = symbol.join(operands) if count == 2 else symbol + value
    return (
        f"namespace {name}_ {{ {' '.join(ENUMS.values())} {places['beside']}"
        f"namespace apart {{ {places['apart']}}} {choice(['', 'using namespace apart;'])} "
        f"double use({parameters}) {{ return {use}; }} {places['later'] * (own != 'Scoped')}}} "
        f"double {name}({parameters}) {{ return {name}_::use(n, big, u, c, x, y); }}"
    )


def objects(random, name, parameters):
    """Methods and operators of a template, on objects that may be one and the same."""
    choice = random.choice
    scalar, length = (
        choice(["int", "unsigned", "float", "double"]),
        random.randint(1, 4),
    )
    passed = choice(["const V&", "V", "V&"])
    each = "for (int i = 0; i < N; ++i)"
    step = f"at[i] {choice('+-*')}= other[(i + {random.randint(0, 2)}) % N]"
    members = [
        f"T at[N]{choice(['', '{}', ' = {3}'])};",
        f"V(T first, int step = {random.randint(1, 3)}) : extra(first) {{ {each} at[i] = first + i * step; }}",
        f"V() : V({random.randint(1, 5)}) {{}}",
        f"T extra{choice(['', ' = 9'])};",
        "T& operator[](int i) { if (i == N) return extra; return at[i]; }",
        "const T& operator[](int i) const { return i == N ? extra : at[i]; }",
        f"V& operator+=({passed} other) {{ {each} {step}; return *this; }}",
        "friend V operator+(V a, V b) { return a += b; }",
        "V operator-() const { return {extra, -1}; }",
        "static V unit() { return V(1, 0); }",
        f"auto sum() const {{ double total = extra; {each} total = 3 * total + at[i]; return total; }}",
    ]
    random.shuffle(members)
    exchange = "template <typename T> void exchange(T& a, T& b) { T kept = a; a = b + kept; b = kept; }"

    def one():
        return choice(["p", "q", "r", "(n % 2 ? p : q)"])

    def part():
        return f"{one()}[{choice(['0', 'n', 'u'])} % {length + 1}]"

    def statement():
        return choice(
            [
                f"{one()} += {choice('pqr')};",
                f"{choice('pqr')} = -{one()} + {choice(['2', 'V::unit()', one()])};",
                f"{part()} += {part()};",
                f"exchange({part()}, {part()});",
                f"exchange({choice('pqr')}, {choice('pqr')});",
                f"{{ auto& same = {part()}; {choice('pqr')} = {{4, 2}}; same *= 2; }}",
                f"for ({choice(['auto', 'auto&', scalar])} item : {choice('pqr')}.at) {{ item += 1; {part()} += item; }}",
            ]
        )

    body = " ".join(statement() for _ in range(random.randint(1, 5)))
    return (
        f"namespace {name}_ {{ template <typename T, int N> struct V {{ {' '.join(members)} }}; "
        f"{exchange} }} double {name}({parameters}) {{ using {name}_::exchange; "
        f"using V = {name}_::V<{scalar}, {length}>; V p(n), q; V& r = {choice(['p', 'q', 'c < 0 ? q : p'])}; "
        f"{body} return p.sum() - 7 * q.sum(); }}"
    )


def arithmetic(random, name, parameters):
    """Built-ins and operators, on scalars and vectors."""
    choice = random.choice

    def whole(depth):
        if depth == 0:
            return choice(["n", "u", "3", "k", "k", "uint3(u, 0, 5)"])
        a, b = whole(depth - 1), whole(depth - 1)
        return choice(
            [
                choice(ON_BITS).format(a, b),
                f"({choice('-~')}{a})",
                f"philox(uint4(u, 1, n, 3), uint2(big, 9)).{choice('xyzw')}",
                f"((k + {a}) {choice('+ - * / % & | ^ << >>'.split())} {b})",
            ]
        )

    def real(depth):
        if depth == 0:
            return choice(["x", "y", "0.3", "2", "v", "v", "double3(y, -2, 1e3)"])
        a, b, c = (real(depth - 1) for _ in range(3))
        of_c = choice(["{}", "{}f", "std::{}"])
        return choice(
            [
                f"{of_c.format(choice(OF_ONE))}({a})",
                f"{of_c.format(choice(OF_TWO))}({a}, {b})",
                f"{choice(OWN_OF_ONE)}({a})",
                f"{choice(OWN_OF_TWO)}({a}, {b})",
                f"{choice(OF_THREE)}({a}, {b}, {c})",
                f"cross(v, v * {a})",
                f"({a} * {b} {choice('+-')} {c})",
                f"((x + {a}) / {b})",
                f"(x * {whole(1)})",
            ]
        )

    # The sign of a NaN is free, so none may reach copysign or the result.
    value = choice([whole, real, real])(2).replace("copysign", "fmax")
    template = choice(["", "template <typename Unused = int> "])
    return (
        f"{template}double {name}({parameters}) {{ const float3 v(x, -1.25f, 40); "
        f"const int3 k(n, c, -2147483647); const double3 r = {value}; double total = 0; "
        "for (int i = 0; i < 3; ++i) total += isnan(r[i]) ? 5 : atan(r[i]) * (i + 1); return total; }"
    )


WRITERS = [overloads, enum_operators, objects, arithmetic, arithmetic]

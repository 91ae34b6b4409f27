#include "numbers.h"

#include <complex>
#include <numbers>

namespace {

using Complexes = std::vector<std::complex<double>>;

Complexes directTransform(const Complexes& values, const Case& each) {
    Complexes roots;
    for (int64_t k = 0; k < each.length(); ++k)
        roots.emplace_back(std::polar(1.0L, -2 * std::numbers::pi_v<Number> * k / each.length()));
    Complexes result(values.size());
    for (const auto& line : each.lines())
        for (size_t k = 0; k < line.size(); ++k)
            for (size_t at = 0; at < line.size(); ++at)
                result[line[k]] += values[line[at]] * roots[k * at % line.size()];
    return result;
}

template <typename Complex> class Fft : public testing::Test {
protected:
    static Complexes randomFor(const Case& each) {
        const Numbers parts = typeNamed("int").random(2 * each.size(), 100);
        Complexes values;
        for (size_t index = 0; index < each.size(); ++index)
            values.emplace_back(parts[2 * index], parts[2 * index + 1]);
        return values;
    }

    static stream streamOf(const Case& each, const Complexes& values) {
        const stream made = each.make(brook::detail::elementTypeOf<Complex>());
        made.read(std::vector<std::complex<Real>>(values.begin(), values.end()).data());
        return made;
    }

    /// The error is relative to the whole result.
    static void expectNear(const stream& given, const Complexes& expected) {
        ASSERT_EQ(given.error(), BR_NO_ERROR);
        std::vector<std::complex<Real>> got(expected.size());
        given.write(got.data());
        double error = 0;
        double size = 0;
        for (size_t index = 0; index < got.size(); ++index) {
            error += std::norm(std::complex<double>(got[index]) - expected[index]);
            size += std::norm(expected[index]);
        }
        EXPECT_LE(std::sqrt(error), (sizeof(Real) == 4 ? 1e-6 : 1e-14) * std::sqrt(size))
            << got.size() << " elements";
    }

    static void expectRoundTrip(const Case& each) {
        const Complexes values = randomFor(each);
        const stream data = streamOf(each, values);
        brook::fft(data, data, each.dimension);
        expectNear(data, directTransform(values, each));
        brook::inverseFft(data, data, each.dimension);
        expectNear(data, values);
    }

    using Real = decltype(Complex::x);
};

using ComplexTypes = testing::Types<float2, double2>;
TYPED_TEST_SUITE(Fft, ComplexTypes);

TYPED_TEST(Fft, AnyLengthAlongAnyDimension) {
    std::vector<Case> cases{{Shape(3, 37, 6), 0}, {Shape(3, 37, 6), 1, true}, {Shape(3, 37, 6)}};
    for (const int length : {0, 1, 2, 3, 4, 8, 31, 37, 64, 74, 360, 1009, 1024, 2048})
        cases.push_back({Shape(length)});
    for (const Case& each : cases) this->expectRoundTrip(each);
}

TYPED_TEST(Fft, ManyLinesAlongAnyDimension) {
    for (const Case& each : {Case{Shape(67, 16)}, Case{Shape(32, 70), 0}, Case{Shape(23, 62, 3), 1},
                             Case{Shape(2, 45, 33), 1, true}, Case{Shape(64, 37)}})
        this->expectRoundTrip(each);
}

// A CPU takes many lines in another way than few. cuFFT promises no such thing.
TYPED_TEST(Fft, ALineHasTheSameBitsAloneAndAmongMany) {
    if (std::string_view(brook::deviceName()).starts_with("cuda")) GTEST_SKIP();
    for (const int length : {30, 512, 520, 4096}) {
        const Case each{Shape(65, length)};
        const stream many = this->streamOf(each, this->randomFor(each));
        const stream last = many.domain(Shape(64, 0), Shape(65, length));
        const brook::Stream<TypeParam> alone{1, length};
        brook::inverseFft(last, alone);
        brook::inverseFft(many, many);
        std::vector<std::byte> expected(length * sizeof(TypeParam));
        std::vector<std::byte> got(expected.size());
        alone.write(expected.data());
        last.write(got.data());
        EXPECT_TRUE(got == expected) << length;
    }
}

TYPED_TEST(Fft, TwoDimensionsInBatches) {
    for (const Shape& shape : {Shape(1, 5), Shape(16, 32), Shape(3, 41, 12), Shape(5, 16, 20)}) {
        const Complexes values = this->randomFor({shape});
        const stream from = this->streamOf({shape}, values);
        const brook::Stream<TypeParam> to(shape);
        brook::fft2(from, to);
        this->expectNear(to, directTransform(directTransform(values, {shape, -1}), {shape, -2}));
        brook::inverseFft2(to, to);
        this->expectNear(to, values);
    }
}

TYPED_TEST(Fft, OfRealNumbers) {
    const brook::Stream<TypeParam> to{4};
    brook::fft(Case{Shape(4)}.make(typeNamed("int"), {1, 2, 3, 4}), to);
    this->expectNear(to, {{10, 0}, {-2, 2}, {-2, 0}, {-2, -2}});
}

} // namespace

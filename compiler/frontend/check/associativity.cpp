#include "frontend/check/associativity.h"

#include "frontend/check/interpreter.h"
#include "ir/fold.h"
#include "ir/text.h"
#include "passes/simplify.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

namespace brook::frontend {
namespace {

using namespace ir;
using Element = std::vector<Constant>;

/// Runs a combine function. Every constant parameter, and all of every gather, holds `setting`.
class Combiner {
public:
    Combiner(const Function& function, int result) : function_(function), result_(result) {}

    int64_t setting = 2;

    /// Returns nothing if the function runs too long.
    std::optional<Element> operator()(const Element& left, const Element& right) {
        constexpr int64_t mostSteps = 1'000'000;
        if (stepsLeftInAll_ <= 0) return std::nullopt;
        Element written;
        const auto outside = [&](const Instruction& each, const Element& operands) {
            if (each.op == Op::Write) written = operands;
            if (each.op == Op::Read && each.target == result_)
                return each.index == 0 ? left : right;
            Element results;
            for (const Value result : each.results)
                results.push_back(convertConstant(Constant::fromInteger(Scalar::I64, setting),
                                                  function_.typeOf(result)));
            return results;
        };
        int64_t stepsLeft = mostSteps;
        const bool hasEnded = Interpreter(function_).run(stepsLeft, outside);
        stepsLeftInAll_ -= mostSteps - stepsLeft;
        return hasEnded ? std::optional(written) : std::nullopt;
    }

private:
    const Function& function_;
    int result_;
    int64_t stepsLeftInAll_ = 30'000'000;
};

double numberOf(Constant value) { return convertConstant(value, Scalar::F64).asDouble(); }

std::string digitsOf(const Element& element) {
    const std::string components = join(element, ", ", [](Constant value) {
        return isFloat(value.type)    ? floatDigits(value)
               : isSigned(value.type) ? concat(value.asInteger())
                                      : concat(value.bits);
    });
    return element.size() == 1 ? components : concat('{', components, '}');
}

class Trials {
public:
    Trials(const Function& combine, int result, const std::vector<Field>& fields)
        : function_(passes::simplify(combine)), result_(result), fields_(fields),
          combine_(function_, result_) {}

    std::optional<std::string> find() {
        if (!readsResult()) {
            const Element right = filledWith(3);
            return concat("discards the result so far: after ", digitsOf(filledWith(2)), " and ",
                          digitsOf(right), " it holds ",
                          digitsOf(combine_(filledWith(2), right).value_or(right)),
                          ", whatever came first");
        }
        auto fault = tryEqualFields({1, 2, 3, 5, 0});
        // C's remainder of a negative number breaks gcd and modular sums, which are not meant for
        // negative inputs. Nor is a mean with its count, since counts would then add up to zero.
        const bool takesNegatives = !contains(function_.body, Op::Rem) &&
                                    (fields_.size() == 1 || !contains(function_.body, Op::Div));
        if (!fault && takesNegatives) fault = tryEqualFields({-3, -1, 2, 4});
        if (!fault) fault = tryEqualFields(valuesAroundConstants());
        if (!fault && fields_.size() > 1) fault = tryUnequalFields();
        if (!fault) return std::nullopt;
        return "is not associative: " + *fault;
    }

private:
    using Triple = std::array<Element, 3>;

    bool readsResult() const {
        bool reads = false;
        walk(function_.body, [&](const Instruction& each) {
            reads |= each.op == Op::Read && each.target == result_ && each.index == 0;
        });
        return reads;
    }

    /// The value nearest to `number` that the field can hold.
    static Constant valueFor(Field field, double number) {
        if (isFixedPoint(field.type)) number = std::clamp(number / 8, 0.0, 1.0);
        return convertConstant(Constant::fromDouble(Scalar::F64, number), valueTypeOf(field.type));
    }

    Element filledWith(double number) const {
        Element element;
        for (const Field field : fields_) element.push_back(valueFor(field, number));
        return element;
    }

    /// Values on both sides of the body's constants, so that a test such as `a > 100` goes both
    /// ways.
    std::vector<double> valuesAroundConstants() const {
        constexpr double largest = 1000;
        constexpr size_t mostValues = 7;
        std::set<double> values;
        for (const ValueInfo& value : function_.values)
            if (const double number = numberOf({value.type, value.bits.value_or(0)});
                number >= 4 && number <= largest && values.size() + 2 <= mostValues)
                values.insert({std::floor(number) - 1, std::floor(number) + 1});
        if (!values.empty()) values.insert(2);
        return {values.begin(), values.end()};
    }

    bool differ(const Element& first, const Element& second, const Triple& given) const {
        double scale = 1;
        for (const Element* element : {&first, &second, &given[0], &given[1], &given[2]})
            for (const Constant value : *element)
                if (isFloat(value.type)) scale = std::max(scale, std::fabs(numberOf(value)));
        for (size_t field = 0; field < fields_.size(); ++field) {
            // Floats round differently in each order. A NaN or an infinity proves nothing.
            const double tolerance = isStorageOnly(fields_[field].type) ? 1e-2 : 2e-5;
            if (isFloat(first[field].type) ? std::fabs(numberOf(first[field]) -
                                                       numberOf(second[field])) > tolerance * scale
                                           : first[field] != second[field])
                return true;
        }
        return false;
    }

    std::optional<std::string> tryOne(const Triple& given) {
        const auto& [a, b, c] = given;
        const auto firstTwo = combine_(a, b);
        const auto lastTwo = combine_(b, c);
        const auto inOrder = firstTwo ? combine_(*firstTwo, c) : std::nullopt;
        const auto regrouped = lastTwo ? combine_(a, *lastTwo) : std::nullopt;
        if (!inOrder || !regrouped || !differ(*inOrder, *regrouped, given)) return std::nullopt;
        return concat(digitsOf(a), ", ", digitsOf(b), " and ", digitsOf(c), " give ",
                      digitsOf(*inOrder), " in a loop, but ", digitsOf(*regrouped),
                      " if the last two are joined first");
    }

    // A struct's fields may depend on each other, as a count and a length do. A trial value whose
    // fields are all equal rarely breaks such an invariant.
    std::optional<std::string> tryEqualFields(const std::vector<double>& numbers) {
        const size_t count = numbers.size();
        for (size_t choice = 0; choice < count * count * count; ++choice) {
            const Triple given{filledWith(numbers[choice / count / count]),
                               filledWith(numbers[choice / count % count]),
                               filledWith(numbers[choice % count])};
            if (fields_.size() > 1 && std::ranges::any_of(given, [](const Element& each) {
                    return std::ranges::any_of(each, [](Constant value) {
                        return isInteger(value.type) && numberOf(value) <= 0;
                    });
                }))
                continue;
            for (const int setting : {2, 0}) {
                combine_.setting = setting;
                if (auto fault = tryOne(given)) return fault;
            }
        }
        return std::nullopt;
    }

    // Unequal fields do break such invariants, so here only a mismatch that comes up often counts.
    std::optional<std::string> tryUnequalFields() {
        constexpr int trials = 64;
        std::minstd_rand random;
        std::optional<std::string> first;
        int faults = 0;
        combine_.setting = 2;
        for (int trial = 0; trial < trials; ++trial) {
            Triple given;
            for (Element& element : given)
                for (const Field field : fields_) {
                    const auto number = static_cast<double>(random() % 13);
                    element.push_back(valueFor(
                        field, field.type == Scalar::Bool ? std::fmod(number, 2) : number + 1));
                }
            const auto fault = tryOne(given);
            faults += fault ? 1 : 0;
            if (!first) first = fault;
        }
        return faults > trials / 4 ? first : std::nullopt;
    }

    Function function_;
    int result_;
    std::vector<Field> fields_;
    Combiner combine_;
};

} // namespace

std::optional<std::string> findCounterexample(const Function& combine, int result,
                                              const std::vector<Field>& fields) {
    return Trials(combine, result, fields).find();
}

} // namespace brook::frontend

// Polynomials with whole coefficients, in which the access analysis states subscripts.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace brook::analysis {

struct Atom {
    enum class Kind : uint8_t {
        Position,  ///< In dimension `id`.
        Iteration, ///< Of the loop with label `id`, from zero.
        Invariant, ///< The value `id`, which is the same throughout a call.
    };

    Kind kind = Kind::Position;
    int id = 0;

    static constexpr Atom position(int dimension) { return {Kind::Position, dimension}; }
    static constexpr Atom iteration(int label) { return {Kind::Iteration, label}; }

    auto operator<=>(const Atom&) const = default;
};

class Polynomial {
public:
    /// Sorted. It is empty in the constant term.
    using Product = std::vector<Atom>;

    Polynomial() = default;
    Polynomial(int64_t constant) { add({}, constant); }
    Polynomial(Atom atom) { add({atom}, 1); }

    const std::map<Product, int64_t>& terms() const { return terms_; }
    int64_t constantTerm() const;
    bool isConstant() const { return terms_.empty() || terms_.rbegin()->first.empty(); }
    bool has(Atom atom) const;
    bool has(Atom::Kind kind) const;

    /// These two require that the polynomial is at most linear in the atom.
    Polynomial coefficientOf(Atom atom) const;
    Polynomial with(Atom atom, const Polynomial& replacement) const;

    /// Whether it is of first degree in positions and iterations, and small enough that arithmetic
    /// on it is quick and cannot overflow.
    bool isSimple() const;

    friend Polynomial operator+(Polynomial left, const Polynomial& right);
    friend Polynomial operator*(const Polynomial& left, const Polynomial& right);
    friend Polynomial operator-(const Polynomial& left, const Polynomial& right) {
        return left + right * -1;
    }
    auto operator<=>(const Polynomial&) const = default;

private:
    void add(const Product& product, int64_t coefficient);

    std::map<Product, int64_t> terms_;
};

} // namespace brook::analysis

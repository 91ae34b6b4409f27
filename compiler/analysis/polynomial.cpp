#include "analysis/polynomial.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>

namespace brook::analysis {

void Polynomial::add(const Product& product, int64_t coefficient) {
    const int64_t sum = terms_[product] += coefficient;
    if (sum == 0) terms_.erase(product);
}

int64_t Polynomial::constantTerm() const {
    const auto found = terms_.find({});
    return found == terms_.end() ? 0 : found->second;
}

bool Polynomial::has(Atom atom) const {
    return std::ranges::any_of(
        terms_, [&](const auto& term) { return std::ranges::count(term.first, atom) > 0; });
}

bool Polynomial::has(Atom::Kind kind) const {
    return std::ranges::any_of(terms_, [&](const auto& term) {
        return std::ranges::count(term.first, kind, &Atom::kind) > 0;
    });
}

Polynomial Polynomial::coefficientOf(Atom atom) const {
    Polynomial result;
    for (const auto& [product, coefficient] : terms_) {
        Product rest = product;
        if (std::erase(rest, atom) > 0) result.add(rest, coefficient);
    }
    return result;
}

Polynomial Polynomial::with(Atom atom, const Polynomial& replacement) const {
    return *this + coefficientOf(atom) * (replacement - atom);
}

bool Polynomial::isSimple() const {
    constexpr size_t mostTerms = 24;
    constexpr int64_t mostFactors = 4;
    constexpr int64_t largestCoefficient = int64_t{1} << 24;
    return terms_.size() <= mostTerms && std::ranges::all_of(terms_, [](const auto& term) {
               const int64_t factors = std::ssize(term.first);
               const int64_t invariants =
                   std::ranges::count(term.first, Atom::Kind::Invariant, &Atom::kind);
               return factors <= mostFactors && factors - invariants <= 1 &&
                      std::abs(term.second) <= largestCoefficient;
           });
}

Polynomial operator+(Polynomial left, const Polynomial& right) {
    for (const auto& [product, coefficient] : right.terms_) left.add(product, coefficient);
    return left;
}

Polynomial operator*(const Polynomial& left, const Polynomial& right) {
    Polynomial result;
    for (const auto& [leftProduct, leftCoefficient] : left.terms_) {
        for (const auto& [rightProduct, rightCoefficient] : right.terms_) {
            Polynomial::Product product;
            std::ranges::merge(leftProduct, rightProduct, std::back_inserter(product));
            result.add(product, leftCoefficient * rightCoefficient);
        }
    }
    return result;
}

} // namespace brook::analysis

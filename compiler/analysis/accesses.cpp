#include "analysis/accesses.h"

#include <cmath>

namespace brook::analysis {

using namespace ir;

namespace {

bool isOwnPosition(const AffineAccess& access, size_t dimension) {
    return access.subscripts[dimension] == Polynomial(Atom::position(static_cast<int>(dimension)));
}

/// No position reaches the border's length, which must be positive.
Guard positionsWithin(const Border& border, size_t dimension) {
    return {Polynomial(Atom::position(static_cast<int>(dimension))) - border.length, 0};
}

} // namespace

bool AffineAccess::walksRowWith(Atom atom) const {
    return subscripts[0].has(atom) && subscripts[0].coefficientOf(atom).isConstant() &&
           std::none_of(subscripts.begin() + 1, subscripts.end(),
                        [&](const Polynomial& each) { return each.has(atom); });
}

AffineAccess AffineAccess::moved(int x, int y, int z) const {
    AffineAccess result = *this;
    for (Polynomial& subscript : result.subscripts)
        subscript = subscript + subscript.coefficientOf(Atom::position(0)) * x +
                    subscript.coefficientOf(Atom::position(1)) * y +
                    subscript.coefficientOf(Atom::position(2)) * z;
    return result;
}

Accesses::Accesses(Function function, std::span<const Parameter> parameters, Guards guards,
                   bool floatsMayBeWhole)
    : guards_(std::move(guards)), function_(std::move(function)),
      invariants_(function_, parameters), forms_(function_, invariants_, floatsMayBeWhole) {
    findJointLoops(function_.body);
    findAffineAccesses();
    shareBorders();
}

void Accesses::findJointLoops(const Block& block) {
    for (const Instruction& loop : block) {
        const CountedLoop* count = loop.op == Op::Loop ? forms_.countOf(loop.target) : nullptr;
        if (!count || count->hasOtherExits || count->distance.has(Atom::Kind::Position)) continue;
        jointLabels_.insert(loop.target);
        guards_.insert(count->guards.begin(), count->guards.end());
        findJointLoops(loop.blocks[0]);
    }
}

void Accesses::findAffineAccesses() {
    const auto iterationsAreJoint = [&](const Polynomial& subscript) {
        for (const auto& term : subscript.terms())
            for (const Atom atom : term.first)
                if (atom.kind == Atom::Kind::Iteration && !jointLabels_.contains(atom.id))
                    return false;
        return true;
    };
    walk(function_.body, [&](const Instruction& gather) {
        if (gather.op != Op::Gather) return;
        AffineAccess access{gather.target, {}};
        Guards needed;
        for (const Value subscript : gather.operands) {
            const Form* form = forms_.of(subscript);
            if (!form || !iterationsAreJoint(form->whole)) return;
            if (form->border) access.borders[access.subscripts.size()] = *form->border;
            access.subscripts.push_back(form->whole);
            needed.insert(form->guards.begin(), form->guards.end());
        }
        affine_.emplace(&gather, std::move(access));
        guards_.merge(needed);
    });
}

// A stencil writes `g[y][x]` beside `g[wrap(y + 1, n)][x]`. With the same border, the next row's
// first access is this row's second, and they can share a load.
void Accesses::shareBorders() {
    std::map<std::pair<int, size_t>, std::set<Border>> ofArrays;
    for (const auto& [gather, access] : affine_)
        for (const auto& [dimension, border] : access.borders)
            ofArrays[{access.parameter, dimension}].insert(border);
    for (const auto& [place, borders] : ofArrays) {
        const auto [parameter, dimension] = place;
        const Border& border = *borders.begin();
        if (borders.size() > 1 || !isPositive(border.length)) continue;
        for (auto& [gather, access] : affine_)
            if (access.parameter == parameter && isOwnPosition(access, dimension) &&
                access.borders.emplace(dimension, border).second)
                guards_.insert(positionsWithin(border, dimension));
    }
}

bool Accesses::isPositive(const Polynomial& length) const {
    if (length.isConstant()) return length.constantTerm() > 0;
    const Atom atom = length.terms().rbegin()->first.front();
    const Instruction* definition = invariants_.definitionOf({atom.id});
    return length == Polynomial(atom) && definition && definition->op == Op::Max &&
           function_.constantOf(definition->operands[1]) == Constant{Scalar::I32, 1};
}

bool Accesses::isWithinBorder(const AffineAccess& access, size_t dimension) const {
    return isOwnPosition(access, dimension) &&
           guards_.contains(positionsWithin(access.borders.at(dimension), dimension));
}

const AffineAccess* Accesses::affineAccessOf(const Instruction& gather) const {
    const auto found = affine_.find(&gather);
    return found == affine_.end() ? nullptr : &found->second;
}

Pattern Accesses::patternOf(const Instruction& gather) const {
    const AffineAccess* access = affineAccessOf(gather);
    if (!access) return Pattern::Irregular;
    if (access->has(Atom::Kind::Iteration)) return Pattern::LoopAffine;
    return access->has(Atom::Kind::Position) ? Pattern::Affine : Pattern::Uniform;
}

std::vector<Reach> Accesses::footprintOf(int parameter) const {
    std::vector<Reach> footprint;
    bool isBounded = true;
    walk(function_.body, [&](const Instruction& gather) {
        if (gather.op != Op::Gather || gather.target != parameter) return;
        const AffineAccess* access = affineAccessOf(gather);
        isBounded &= access != nullptr;
        for (int dimension = 0; isBounded && dimension < std::ssize(gather.operands); ++dimension) {
            const Polynomial offset = access->subscripts[dimension] - Atom::position(dimension);
            isBounded = offset.isConstant();
            const int64_t distance = offset.constantTerm();
            if (dimension == std::ssize(footprint)) footprint.push_back({distance, distance});
            Reach& reach = footprint[dimension];
            reach = {std::min(reach.low, distance), std::max(reach.high, distance)};
        }
    });
    return isBounded ? footprint : std::vector<Reach>{};
}

const CountedLoop* Accesses::jointCountOf(const Instruction& loop) const {
    const bool isJoint = loop.op == Op::Loop && jointLabels_.contains(loop.target);
    return isJoint ? forms_.countOf(loop.target) : nullptr;
}

bool Accesses::scalesByFloats() const {
    const auto isFloatConstant = [&](Atom atom) {
        return atom.kind == Atom::Kind::Invariant && isFloat(function_.typeOf({atom.id}));
    };
    for (const auto& [gather, access] : affine_)
        for (const Polynomial& subscript : access.subscripts)
            for (const auto& [product, coefficient] : subscript.terms())
                if (access.subscripts.size() > 1 && std::ranges::any_of(product, isFloatConstant) &&
                    product.front().kind == Atom::Kind::Position)
                    return true;
    return false;
}

bool Accesses::isCounter(Value value) const {
    const Form* form = forms_.of(value);
    return form && !form->whole.has(Atom::Kind::Position);
}

} // namespace brook::analysis

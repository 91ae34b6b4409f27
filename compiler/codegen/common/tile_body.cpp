#include "codegen/common/tile_body.h"
#include "codegen/common/guards.h"
#include "ir/exact_functions.h"
#include "ir/words.h"
#include "passes/pipeline.h"
#include "passes/remove_dead_code.h"

namespace brook::codegen {

using namespace ir;
using analysis::AffineAccess;
using analysis::Atom;

size_t wordsOf(const Element& element) {
    size_t words = 0;
    for (const Field& field : element.fields) words += wordsIn(field.type);
    return words;
}

// Leaves out the code that only serves affine subscripts, which a tile does not compute at each
// point.
PointCost::PointCost(const analysis::Accesses& accesses) {
    Function rest = accesses.function();
    std::vector<bool> isRegular;
    walk(accesses.function().body,
         [&](const Instruction& each) { isRegular.push_back(accesses.affineAccessOf(each)); });
    size_t next = 0;
    walk(rest.body, [&](Instruction& each) {
        if (isRegular[next++]) each.operands.clear();
    });
    passes::removeDeadCode(rest);
    const bool hasLoop = contains(rest.body, Op::Loop);
    std::set<int> carried;
    walk(rest.body, [&](const Instruction& each) {
        constexpr size_t sizeOfCall = 8;
        instructions += each.op == Op::Call || each.op == Op::Div ? sizeOfCall : 1;
        if (each.op == Op::Get && !accesses.isCounter(each.results[0]) &&
            (hasLoop || rest.variables[each.target].isArray()))
            carried.insert(each.target);
    });
    for (const int variable : carried) {
        const Variable& info = rest.variables[variable];
        if (info.storage == Storage::Private)
            carriedWords += std::max(info.length, 1) * wordsIn(info.type);
    }
}

std::set<AffineAccess> affineAccessesOf(const analysis::Accesses& accesses,
                                        std::span<const Instruction> instructions,
                                        std::span<const Point> points) {
    std::set<AffineAccess> affine;
    walk(instructions, [&](const Instruction& instruction) {
        if (const AffineAccess* access = accesses.affineAccessOf(instruction))
            for (const Point point : points)
                affine.insert(access->moved(point.x, point.y, point.z));
    });
    return affine;
}

bool sharesPlanes(const std::set<AffineAccess>& accesses) {
    return std::ranges::any_of(accesses, [&](const AffineAccess& each) {
        return each.has(Atom::position(2)) && accesses.contains(each.moved(0, 0, 1));
    });
}

const Instruction* obstacleToTiles(const analysis::Accesses& accesses) {
    const Instruction* obstacle = nullptr;
    walk(accesses.function().body, [&](const Instruction& instruction) {
        const Op op = instruction.op;
        const bool isObstacle =
            usesScatterArray(op) || (op == Op::Loop && !accesses.jointCountOf(instruction));
        if (isObstacle && !obstacle) obstacle = &instruction;
    });
    return obstacle;
}

std::pair<std::shared_ptr<const analysis::Accesses>, std::vector<module::Assumption>>
accessesForTiles(const Kernel& kernel, bool floatsMayBeWhole) {
    auto asWritten = passes::analyzeAccesses(kernel, floatsMayBeWhole);
    if (!obstacleToTiles(*asWritten)) return {asWritten, {}};
    const passes::Rewritten inside = passes::assumeInBounds(kernel, symbolsOf(kernel));
    if (inside.assumptions.empty() || !contains(inside.kernel.body.body, Op::Loop))
        return {asWritten, {}};
    auto accesses = passes::analyzeAccesses(inside.kernel, floatsMayBeWhole);
    if (obstacleToTiles(*accesses)) return {asWritten, {}};
    return {accesses, recordOf(inside.assumptions)};
}

TileBody::TileBody(Binder& binder, const analysis::Accesses& accesses, std::vector<Point> points)
    : binder_(binder), b_(binder.builder()), accesses_(accesses), points_(std::move(points)),
      inputs_(points_.size(), ParameterValues(binder.kernel().parameters.size())),
      copiers_(points_.size(), passes::Copier(b_, accesses.function())), outputs_(inputs_) {}

void TileBody::moveTo(const Coordinates& origin) {
    for (int dimension = 0; dimension < maxRank; ++dimension)
        atoms_[Atom::position(dimension)] = origin[dimension];
}

std::vector<ParameterValues> TileBody::run(const Coordinates& origin) {
    moveTo(origin);
    runBlock(accesses_.function().body);
    return outputs_;
}

void TileBody::runBlock(Stretch block) {
    auto start = block.begin();
    for (auto next = start; next != block.end(); ++next) {
        const analysis::CountedLoop* count = accesses_.jointCountOf(*next);
        if (!count) continue;
        runStretch({start, next});
        runJointLoop(*next, *count);
        start = next + 1;
    }
    runStretch({start, block.end()});
}

void TileBody::runStretch(Stretch stretch) {
    preload(stretch);
    for (size_t point = 0; point < points_.size(); ++point) {
        preloadFor(points_[point], stretch);
        copiers_[point].copy(stretch, [&](const Instruction& instruction, const Values& operands) {
            return bind(point, instruction, operands);
        });
    }
    loaded_.clear();
}

void TileBody::runJointLoop(const Instruction& loop, const analysis::CountedLoop& count) {
    b_.setLocation(loop.location);
    const Value distance = b_.max(valueOf(count.distance), b_.i32(0));
    const Value iterations = b_.div(b_.add(distance, b_.i32(count.step - 1)), b_.i32(count.step));
    const Stretch body(loop.blocks[0]);
    runLoop(loop, iterations, [&](Value iteration) {
        atoms_[Atom::iteration(loop.target)] = iteration;
        const auto preloaded = loaded_;
        runStretch(body.first(count.test));
        loaded_ = preloaded;
        runBlock(body.subspan(count.test + 1));
    });
}

void TileBody::runLoop(const Instruction& /*loop*/, Value iterations, const Iteration& body) {
    b_.forRange(b_.i32(0), iterations, b_.i32(1), body);
}

std::optional<Values> TileBody::bind(size_t point, const Instruction& instruction,
                                     const Values& operands) {
    if (auto cheaper = shortcut(points_[point], instruction, operands)) return cheaper;
    const int parameter = instruction.target;
    switch (instruction.op) {
    case Op::Position:
    case Op::IndexOf: return Values{positionOf(points_[point])[instruction.index]};
    case Op::Write: outputs_[point][parameter] = operands; return Values{};
    case Op::Gather: {
        const AffineAccess* atOrigin = accesses_.affineAccessOf(instruction);
        if (!atOrigin) return binder_.gather(parameter, operands);
        const auto [x, y, z] = points_[point];
        const AffineAccess access = atOrigin->moved(x, y, z);
        const auto found = loaded_.find(access);
        return found != loaded_.end() ? found->second : gather(access);
    }
    case Op::Read:
        if (binder_.kernel().parameters[parameter].isElementwise())
            return inputs_[point][parameter];
        [[fallthrough]];
    default: return bindAnywhere(instruction, operands);
    }
}

std::optional<Values> TileBody::bindAnywhere(const Instruction& instruction,
                                             const Values& operands) {
    if (!isOperator(instruction.op)) return binder_.bindAnywhere(instruction, operands);
    return passes::defineArithmetic(b_, instruction.op, operands,
                                    accesses_.function().typeOf(instruction.results[0]),
                                    binder_.arithmetic());
}

std::set<int> TileBody::inputsOf(Stretch stretch) const {
    std::set<int> inputs;
    walk(stretch, [&](const Instruction& instruction) {
        if (instruction.op == Op::Read &&
            binder_.kernel().parameters[instruction.target].isElementwise())
            inputs.insert(instruction.target);
    });
    return inputs;
}

Coordinates TileBody::positionOf(Point point) {
    return {b_.add(atoms_.at(Atom::position(0)), b_.i32(point.x)),
            b_.add(atoms_.at(Atom::position(1)), b_.i32(point.y)),
            b_.add(atoms_.at(Atom::position(2)), b_.i32(point.z)), atoms_.at(Atom::position(3))};
}

Values TileBody::subscriptsOf(const AffineAccess& access, const std::map<Atom, Value>& given) {
    Values subscripts;
    for (const analysis::Polynomial& each : access.subscripts)
        subscripts.push_back(valueOf(each, given));
    for (const auto& [dimension, border] : access.borders)
        if (!accesses_.isWithinBorder(access, dimension))
            subscripts[dimension] =
                exact::border(b_, border.op, subscripts[dimension], valueOf(border.length));
    return subscripts;
}

Values TileBody::subscriptsInsideRow(AffineAccess access) {
    access.borders.erase(0);
    return subscriptsOf(access);
}

Value TileBody::rowEndOf(const AffineAccess& access) {
    const Value extent = binder_.extent(access.parameter, 0);
    if (!access.borders.contains(0)) return extent;
    return b_.clamp(valueOf(access.borders.at(0).length), b_.i32(0), extent);
}

// The constant comes last, so that neighbouring affine accesses share the rest.
Value TileBody::valueOf(const analysis::Polynomial& polynomial,
                        const std::map<Atom, Value>& given) {
    const auto valueOfAtom = [&](Atom atom) {
        if (atom.kind != Atom::Kind::Invariant)
            return (given.contains(atom) ? given : atoms_).at(atom);
        const Values value{invariant({atom.id})};
        return passes::defineArithmetic(b_, Op::Convert, value, Scalar::I32, {}).value_or(value)[0];
    };
    Value sum = b_.i32(0);
    for (const auto& [product, coefficient] : polynomial.terms()) {
        if (product.empty()) continue;
        Value term = b_.i32(coefficient);
        for (const Atom atom : product) term = b_.mul(term, valueOfAtom(atom));
        sum = b_.add(sum, term);
    }
    return b_.add(sum, b_.i32(polynomial.constantTerm()));
}

Value TileBody::invariant(Value original) {
    const Function& source = accesses_.function();
    if (const auto known = source.constantOf(original)) return b_.constant(*known);
    Instruction instruction = *accesses_.invariants().definitionOf(original);
    for (Value& operand : instruction.operands) operand = invariant(operand);
    if (const auto bound = bindAnywhere(instruction, instruction.operands))
        return (*bound)[accesses_.invariants().fieldOf(original)];
    return b_.emitValue(std::move(instruction), source.typeOf(original));
}

} // namespace brook::codegen

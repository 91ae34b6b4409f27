#include "frontend/check/shape_parameters.h"

namespace brook::frontend {

using namespace ir;

void addShapeParameters(Routine& routine) {
    const Type shape(Scalar::I32, maxRank);
    std::map<int, int> hidden;
    walk(routine.function.body, [&](Instruction& each) {
        if (each.op != Op::Extent) return;
        const auto [entry, isNew] = hidden.try_emplace(each.target, routine.parameters.size());
        if (isNew) {
            routine.parameters.push_back({.name = nameOfShape(routine.parameters[each.target]),
                                          .element = shape.asDeclaredElement(),
                                          .role = Role::Shape});
            routine.types.push_back(shape);
        }
        // A read gives all components. Those that were not asked for get new, unused values.
        Values results;
        for (int dimension = 0; dimension < maxRank; ++dimension) {
            results.push_back(dimension == each.index
                                  ? each.results[0]
                                  : Value{static_cast<int>(routine.function.values.size())});
            if (dimension != each.index) routine.function.values.push_back({Scalar::I32});
        }
        each = {
            .op = Op::Read, .target = entry->second, .results = results, .location = each.location};
    });
}

} // namespace brook::frontend

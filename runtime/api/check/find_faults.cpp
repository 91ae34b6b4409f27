#include "api/check/find_faults.h"

#include "api/check/findings.h"
#include "api/check/interpreter.h"
#include "api/check/probes.h"
#include "codegen/common/groups.h"

#include <algorithm>
#include <set>

namespace brook::runtime::check {
namespace {

using ir::Constant;
using Constants = Interpreter::Constants;
using Fields = std::vector<Constant>;

const ProbedKernel& probesOf(const ir::Kernel& kernel) {
    static std::mutex mutex;
    static auto& known = *new std::map<const ir::Kernel*, ProbedKernel>;
    const std::lock_guard lock(mutex);
    return known.try_emplace(&kernel, kernel).first->second;
}

Constant number(int64_t value) { return Constant::fromInteger(ir::Scalar::I64, value); }

Extents coordinatesOf(Constants values) {
    Extents coordinates{};
    std::ranges::transform(values, coordinates.begin(),
                           [](Constant value) { return static_cast<int32_t>(value.bits); });
    return coordinates;
}

class FaultFinder {
public:
    FaultFinder(ArgumentBlock& block, int rank)
        : call_(block.call()), kernel_(call_.kernel().ir), rank_(rank),
          header_(block.work().header), body_(interpreterOf(probesOf(kernel_).body, block)),
          combine_(interpreterOf(probesOf(kernel_).combine, block)),
          positions_(std::max(kernel_.groupSize, 1)), writers_(call_.parameterCount()) {}

    void run() {
        if (kernel_.isReduction()) {
            for (int64_t result = 0; result < header_.resultCount; ++result) reduce(result);
            return;
        }
        const int64_t count = kernel_.groupSize > 0 ? codegen::countGroups(kernel_, header_)
                                                    : header_.positionCount();
        for (int64_t item = 0; item < count; ++item) {
            firstPhaseOfItem_ = body_.phase();
            body_.run(std::array{number(item)}, static_cast<int>(positions_.size()));
        }
    }

private:
    struct Writer {
        Extents position{};
        int64_t phase = -1;
    };
    /// Some neighbouring values of a reduction, joined.
    struct Partial {
        Fields fields;
        Extents first;
        int level = 0;
        std::vector<Fields> halves{};
    };

    Interpreter interpreterOf(const ir::Function& function, ArgumentBlock& block) {
        return {function, block.bytesFor({.header = header_}), block.buffers(),
                [this](const ir::Instruction& report, Constants operands, int member) {
                    member_ = member;
                    location_ = report.location;
                    hear(static_cast<Probe>(report.index), report.target, operands);
                }};
    }

    template <typename Describe> void found(Finding finding, const Describe& describe) {
        if (isTrial_ || !seen_.emplace(finding, location_.file, location_.line).second) return;
        if (isNews(finding, kernel_, location_))
            tell(kernel_, location_,
                 concat(" at ", describePosition(rank_, positions_[member_]), ": ", describe()));
    }

    void hear(Probe probe, int parameter, Constants operands) {
        switch (probe) {
        case Probe::Position: positions_[member_] = coordinatesOf(operands); break;
        case Probe::Result: result_.assign(operands.begin(), operands.end()); break;
        case Probe::Gather: isInside(Finding::Clamped, parameter, coordinatesOf(operands)); break;
        case Probe::Scatter: noteScatter(parameter, operands); break;
        case Probe::DivisionByZero:
            found(Finding::DivisionByZero, [] { return "a division by zero"; });
            break;
        case Probe::NanMade:
            found(Finding::Nan, [] { return "the first NaN is computed here"; });
            break;
        case Probe::NanRead:
            found(Finding::Nan, [&] {
                return concat("the first NaN is read from '", call_.parameter(parameter).name,
                              '\'');
            });
        }
    }

    std::string nameOf(int parameter, const Extents& subscripts) const {
        return describeElement(call_.parameter(parameter).name, call_.parameter(parameter).rank,
                               subscripts);
    }

    bool isInside(Finding otherwise, int parameter, const Extents& subscripts) {
        const Box& view = *call_.box(parameter);
        if (std::ranges::equal(subscripts, view.extents, std::less<uint32_t>())) return true;
        found(otherwise, [&] {
            return concat(nameOf(parameter, subscripts), " is outside the shape ",
                          describe(view.shape()),
                          otherwise == Finding::Clamped ? ", so the gather was clamped"
                                                        : ", so the scatter was dropped");
        });
        return false;
    }

    void noteScatter(int parameter, Constants operands) {
        const Extents subscripts = coordinatesOf(operands.first(operands.size() - 2));
        const size_t firstField = operands[operands.size() - 2].bits;
        if (!isInside(Finding::Dropped, parameter, subscripts) || operands.back().bits == 0) return;
        const Box& view = *call_.box(parameter);
        const size_t fieldCount = call_.parameter(parameter).element.fields.size();
        std::vector<Writer>& writers = writers_[parameter];
        writers.resize(view.count() * fieldCount);
        int64_t element = 0;
        for (int dimension = 0; dimension < ir::maxRank; ++dimension)
            element += subscripts[dimension] * view.strides[dimension];
        for (Writer& earlier :
             std::span(writers).subspan(element * fieldCount + firstField, operands.back().bits)) {
            const bool isOrdered =
                earlier.position == positions_[member_] ||
                (earlier.phase >= firstPhaseOfItem_ && earlier.phase < body_.phase());
            if (earlier.phase >= 0 && !isOrdered)
                found(Finding::WrittenTwice, [&] {
                    return concat(nameOf(parameter, subscripts), " is also written at ",
                                  describePosition(rank_, earlier.position));
                });
            earlier = {positions_[member_], body_.phase()};
        }
    }

    Fields joined(Fields left, const Fields& right) {
        left.insert(left.end(), right.begin(), right.end());
        combine_.run(left);
        return result_;
    }

    /// Where the device computes (a b) c, this also tries a (b c).
    void join(Partial& left, const Partial& right) {
        positions_[0] = left.first;
        const Fields whole = joined(left.fields, right.fields);
        if (!left.halves.empty()) {
            isTrial_ = true;
            const Fields other = joined(left.halves[0], joined(left.halves[1], right.fields));
            isTrial_ = false;
            compareGroupings({left.halves[0], left.halves[1], right.fields, whole, other});
        }
        left.halves = {std::exchange(left.fields, whole), right.fields};
        ++left.level;
    }

    void compareGroupings(const std::array<Fields, 5>& values) {
        double scale = 0;
        for (const Fields& fields : values)
            for (const Constant field : fields) scale = std::max(scale, magnitudeOf(field));
        if (std::ranges::equal(values[3], values[4], [&](Constant one, Constant other) {
                return areClose(one, other, scale);
            }))
            return;
        location_ = kernel_.location;
        found(Finding::NotAssociative, [&] {
            return concat("it is not associative: ", describeValues(values[0]), ", ",
                          describeValues(values[1]), " and ", describeValues(values[2]), " give ",
                          describeValues(values[3]), " from the left, but ",
                          describeValues(values[4]), " from the right");
        });
    }

    void reduce(int64_t result) {
        std::vector<Partial> open;
        for (int64_t index = 0; index < header_.length; ++index) {
            body_.run(std::array{number(result), number(index)});
            open.push_back({result_, positions_[0]});
            const bool isLast = index + 1 == header_.length;
            for (; open.size() > 1 && (isLast || open.back().level == open.end()[-2].level);
                 open.pop_back())
                join(open.end()[-2], open.back());
        }
    }

    const Call& call_;
    const ir::Kernel& kernel_;
    int rank_;
    codegen::LaunchHeader header_;
    Interpreter body_;
    Interpreter combine_;

    std::vector<Extents> positions_;           ///< By member.
    std::vector<std::vector<Writer>> writers_; ///< By parameter, then by element and field.
    std::set<std::tuple<Finding, int, int>> seen_;
    int64_t firstPhaseOfItem_ = 0;
    bool isTrial_ = false;

    // These come from the latest `report` instruction.
    int member_ = 0;
    ir::Location location_;
    Fields result_;
};

} // namespace

void findFaults(ArgumentBlock& block, int rank) { FaultFinder(block, rank).run(); }

} // namespace brook::runtime::check

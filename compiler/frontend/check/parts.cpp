#include "frontend/check/parts.h"

#include <algorithm>
#include <utility>

namespace brook::frontend {
namespace {

using namespace ir;

template <typename Renumber> void retarget(Function& function, const Renumber& renumber) {
    walk(function.body, [&](Instruction& each) {
        if (infoOf(each.op).target == TargetKind::Parameter) each.target = renumber(each.target);
    });
}

class Parts {
public:
    Parts(Kernel kernel, Reduction reduction)
        : kernel_(std::move(kernel)), reduction_(std::move(reduction)),
          state_(static_cast<int>(kernel_.parameters.size())) {
        std::ranges::copy_if(kernel_.parameters, std::back_inserter(results_),
                             &Parameter::isResult);
        needsSplit_ = reduction_.types.size() > results_[0].element.fields.size();
    }

    std::vector<Kernel> make() {
        const bool isMap = hasOutputs(kernel_);
        std::vector<Kernel> parts{kernel_};
        Kernel& own = parts[0];
        own.body = std::move(reduction_.body);
        if (!isMap) {
            own.combine = std::move(reduction_.combine);
            own.identity = std::move(reduction_.identity);
        }
        if (!isMap && !needsSplit_) {
            const int result = own.resultParameter();
            for (Function* function : {&own.body, &own.combine})
                retarget(*function, [&](int index) { return index == state_ ? result : index; });
            return parts;
        }
        for (Parameter& parameter : own.parameters) {
            if (!parameter.isResult()) continue;
            parameter.kind = ParameterKind::Constant;
            parameter.role = Role::Deferred;
        }
        own.parameters.push_back(stateAs(isMap ? ParameterKind::Output : ParameterKind::Result));
        if (isMap) parts.push_back(join());
        if (needsSplit_) parts.push_back(split());
        return parts;
    }

private:
    /// Messages about its shape should name a stream that the caller knows.
    Parameter stateAs(ParameterKind kind) const {
        ir::Element element = packedElement(reduction_.types);
        element.name = "state";
        element.isStruct = true;
        return {.name = results_[0].name, .kind = kind, .element = element, .role = Role::State};
    }

    Kernel partFor(const std::string& job) const {
        Kernel part;
        part.name = module::nameOfPart(kernel_.name, job);
        part.files = kernel_.files;
        part.location = kernel_.location;
        part.parameters = {stateAs(ParameterKind::Input)};
        return part;
    }

    Kernel join() {
        Kernel part = partFor("join");
        std::vector<Parameter>& parameters = part.parameters;
        parameters[0].name = std::ranges::find_if(kernel_.parameters, [](const Parameter& each) {
                                 return each.isWritten() && !each.isResult();
                             })->name;
        parameters.push_back(needsSplit_ ? stateAs(ParameterKind::Result) : results_[0]);
        Builder b;
        b.emit(
            {.op = Op::Write, .target = 1, .operands = b.emit({.op = Op::Read}, reduction_.types)});
        part.body = b.finish();
        part.combine = std::move(reduction_.combine);
        part.identity = std::move(reduction_.identity);
        std::map<int, int> numbers{{state_, 1}};
        retarget(part.combine, [&](int index) {
            const auto [entry, isNew] = numbers.try_emplace(index, parameters.size());
            if (isNew) parameters.push_back(kernel_.parameters[index]);
            return entry->second;
        });
        return part;
    }

    Kernel split() const {
        Kernel part = partFor("split");
        Builder b;
        const Values fields = b.emit({.op = Op::Read}, reduction_.types);
        auto next = fields.begin();
        for (const Parameter& result : results_) {
            const auto first = std::exchange(next, next + std::ssize(result.element.fields));
            b.emit({.op = Op::Write,
                    .target = static_cast<int>(part.parameters.size()),
                    .operands = {first, next}});
            part.parameters.emplace_back(result).kind = ParameterKind::Output;
        }
        part.body = b.finish();
        return part;
    }

    Kernel kernel_;
    Reduction reduction_;
    int state_; ///< The number by which the reduction's functions name it.
    std::vector<Parameter> results_;
    bool needsSplit_ = false;
};

} // namespace

bool hasOutputs(const Kernel& kernel) {
    return std::ranges::any_of(kernel.parameters, [](const Parameter& each) {
        return each.isWritten() && !each.isResult();
    });
}

std::vector<Kernel> partsOf(Kernel kernel, Reduction reduction) {
    return Parts(std::move(kernel), std::move(reduction)).make();
}

} // namespace brook::frontend

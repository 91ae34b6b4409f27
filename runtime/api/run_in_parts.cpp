// Calls the parts of a kernel in turn. See the Note in frontend/check/parts.h.
#include "api/run.h"
#include "api/stream_handle.h"
#include "launch/numbers.h"

#include <algorithm>
#include <cstring>

namespace brook::runtime {
namespace {

using ir::Role;

int stateWrittenBy(const ir::Kernel& kernel) {
    const auto found = std::ranges::find_if(kernel.parameters, [](const ir::Parameter& each) {
        return each.role == Role::State && each.isWritten();
    });
    return found == kernel.parameters.end() ? -1
                                            : static_cast<int>(found - kernel.parameters.begin());
}

/// A call of a later part. Making it checks the results that it takes, and changes no data.
class PartCall {
public:
    PartCall(LoadedKernel& part, const StreamCall& own, const View& state, bool isChecked)
        : state_(detail::StreamHandle::streamOf(state)),
          options_{.queue = own.options().queue, .isFromProgram = isChecked},
          arguments_(argumentsFor(part.ir, own)), call(part, arguments_.data(), options_) {}

private:
    std::vector<detail::Argument> argumentsFor(const ir::Kernel& part,
                                               const StreamCall& own) const {
        const std::vector<ir::Parameter>& given = own.kernel().ir.parameters;
        std::vector<detail::Argument> arguments;
        int result = -1;
        for (const ir::Parameter& wanted : part.parameters) {
            if (wanted.role == Role::State) {
                arguments.emplace_back(state_);
            } else if (wanted.isWritten()) {
                while (given.at(++result).role != Role::Deferred) continue;
                arguments.push_back(own.argument(result));
            } else {
                const auto namesake = std::ranges::find(given, wanted.name, &ir::Parameter::name);
                arguments.push_back(own.argument(static_cast<int>(namesake - given.begin())));
            }
        }
        return arguments;
    }

    BasicStream state_;
    CallOptions options_;
    std::vector<detail::Argument> arguments_;

public:
    StreamCall call;
};

class CallInParts {
public:
    explicit CallInParts(StreamCall& own) : own_(own) {}

    void run() {
        const bool isMap = !own_.kernel().traits.isReduction;
        const Space space = isMap ? prepareMap() : Space{};
        StreamCall& reduction = isMap ? join_->call : own_;
        const int state = stateWrittenBy(reduction.kernel().ir);
        if (state >= 0) prepareSplit(reduction, state);
        blocksOf(reduction); // It refuses a result that does not fit, before any output changes.
        requireSeparateResults(state >= 0 ? split_->call : reduction);
        bindDeferred();

        if (isMap) runMap(own_, space);
        if (state < 0)
            runReduction(reduction, variableOf(reduction, reduction.kernel().ir.resultParameter()));
        else if (reduction.view(state))
            reduceToStreams(reduction);
        else
            reduceToVariables(reduction, reduction.parameter(state).element);
    }

private:
    View declareState(int rank, const Extents& extents, const ir::Element& element) const {
        return View::declare(own_.device(), shapeOf(rank, extents),
                             {element.size, nullptr, nullptr});
    }

    Space prepareMap() {
        if (own_.options().filter)
            Call::refuse("a kernel with outputs and a result takes no write mask or query");
        const Space space = positionsOf(own_);
        const int state = stateWrittenBy(own_.kernel().ir);
        const View& all = own_.substitute(
            state, declareState(space.rank, space.extents, own_.parameter(state).element));
        join_.emplace(own_.kernel().nextPart(), own_,
                      all.domain(shapeOf(space.rank, space.first), shapeOf(space.rank, space.end)),
                      own_.options().isFromProgram);
        return space;
    }

    /// Unless all the results are host variables, the reduction gets a stream for its state.
    void prepareSplit(StreamCall& reduction, int state) {
        const View* shape = nullptr;
        for (int index = 0; index < own_.parameterCount() && !shape; ++index)
            if (own_.parameter(index).role == Role::Deferred && own_.argument(index).asStream())
                shape = detail::StreamHandle::viewOf(*own_.argument(index).asStream());
        const ir::Element& element = reduction.parameter(state).element;
        split_.emplace(
            reduction.kernel().nextPart(), own_,
            shape ? reduction.substitute(state, declareState(shape->rank, shape->extents, element))
                  : View::withoutMemory(own_.device(), 1, one, {element.size}),
            false);
        const StreamCall& split = split_->call;
        const auto describe = [&](int index) {
            return split.view(index)
                       ? split.describe(index)
                       : concat("the variable for '", split.parameter(index).name, '\'');
        };
        const auto extentsOf = [&](int index) {
            return split.view(index) ? split.view(index)->extents : one;
        };
        for (int index = 2; index < split.parameterCount(); ++index)
            if (extentsOf(index) != extentsOf(1))
                Call::refuse(concat("the results must have one shape, unlike ", describe(1),
                                    " and ", describe(index)));
    }

    void requireSeparateResults(const StreamCall& last) const {
        for (int result = 1; result < last.parameterCount(); ++result)
            for (int output = 0; last.view(result) && output < own_.parameterCount(); ++output)
                if (last.parameter(result).role != Role::State && own_.view(output) &&
                    own_.parameter(output).isWritten() &&
                    own_.view(output)->overlaps(*last.view(result)))
                    Call::refuse(concat("the outputs ", own_.describe(output), " and ",
                                        last.describe(result), " overlap"));
    }

    void bindDeferred() {
        for (int index = 0; index < own_.parameterCount(); ++index) {
            if (own_.parameter(index).role != Role::Deferred) continue;
            const size_t size = own_.parameter(index).element.size;
            own_.bindConstant(index, std::memset(own_.arena()->allocate(size), 0, size));
        }
    }

    void reduceToVariables(StreamCall& reduction, const ir::Element& state) {
        std::vector<std::byte> bytes(state.size);
        runReduction(reduction, bytes.data());
        const std::vector<ir::Constant> fields = decode(state, bytes);
        const StreamCall& split = split_->call;
        std::span rest(fields);
        for (int index = 1; index < split.parameterCount(); ++index) {
            const ir::Element& element = split.parameter(index).element;
            encode(element, rest, static_cast<std::byte*>(variableOf(split, index)));
            rest = rest.subspan(element.fields.size());
        }
    }

    void reduceToStreams(StreamCall& reduction) {
        runReduction(reduction, nullptr);
        StreamCall& split = split_->call;
        for (int index = 1; index < split.parameterCount(); ++index)
            if (!split.view(index))
                split.substitute(index, View::scratch(split.device(), 1, one,
                                                      {split.parameter(index).element.size}));
        const View& state = *split.view(0);
        runMap(split, {state.rank, state.extents, {}, state.extents});
        for (int index = 1; index < split.parameterCount(); ++index)
            if (void* variable = variableOf(split, index)) split.view(index)->copyToHost(variable);
    }

    static constexpr Extents one{1, 1, 1, 1};

    StreamCall& own_;
    std::optional<PartCall> join_;
    std::optional<PartCall> split_;
};

} // namespace

void runInParts(StreamCall& call) { CallInParts(call).run(); }

} // namespace brook::runtime

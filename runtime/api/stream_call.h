// A call on streams, with its arguments checked and its inputs made safe from its outputs.
#pragma once

#include "api/call_options.h"
#include "api/view.h"

#include <brook/core/generated.h>

#include <forward_list>

namespace brook::runtime {

class StreamCall : public Call {
public:
    /// Throws Failure, having changed no data.
    StreamCall(LoadedKernel& kernel, const detail::Argument* arguments, const CallOptions& options);

    const CallOptions& options() const { return options_; }
    const detail::Argument& argument(int index) const { return arguments_[index]; }
    /// Null for a constant; and until they have a substitute, for a result that is a host variable
    /// and for a packed or hidden parameter or a state that is written.
    const View* view(int index) const { return static_cast<const View*>(box(index)); }
    /// Lets the kernel use another view in place of the one that was given.
    const View& substitute(int index, const View& other);
    /// Says that the call leaves some positions out.
    void notePartial() { isPartial_ = true; }

    /// Offer the call to the graph, and give whether it took it.
    bool hold(const Space& space);
    bool holdReduction(const codegen::LaunchHeader& blocks);
    bool reduceInGraph(const codegen::LaunchHeader& blocks);

    // To run it at once: these two bind the parameters to memory, and `commit` ends the call.
    /// With `mayMoveOutputs`, an output that overlaps an input gets new memory where it can, which
    /// spares a copy of the input.
    void prepareInputs(bool mayMoveOutputs = false);
    void prepareOutputs();
    void commit();
    /// After the call, for the outputs that had to be copied to its device.
    void returnBorrowedOutputs();

private:
    bool mayWait() const;
    void bindView(int index, const View& view);
    void bindStream(int index, const BasicStream& given);
    void bindTable(int index);
    void bindShape(int index);
    void bindValue(int index);
    void requireSeparateOutputs() const;
    void borrowPlainStreams();
    bool isReplaced(int index) const;
    bool conflicts(int input, int output) const;
    bool canMove(int output, int input) const;
    observe::Label labelOfSnapshot(int input, int output) const;
    graph::Graph& graph() const;

    const detail::Argument* arguments_;
    const CallOptions& options_;
    bool isPartial_ = false;
    bool hasOtherComponents_ = false;
    std::pmr::forward_list<int> movedOutputs_{arena()};
    std::pmr::vector<graph::Cell*> cells_;
    std::pmr::forward_list<View> temporaries_{arena()};
    std::pmr::forward_list<std::pair<const View*, const View*>> borrowed_{
        arena()}; ///< And the copies.
    std::pmr::forward_list<Replacement> replacements_{arena()};
};

} // namespace brook::runtime

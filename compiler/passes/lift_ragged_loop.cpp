#include "passes/lift_ragged_loop.h"

#include "passes/copier.h"

namespace brook::passes {
namespace {

using namespace ir;

/// Cuts the outermost instruction around the loop in three: the way up to the loop, which the
/// positions that miss it follow to its end; the loop; and the way on from there.
class LoopLifter {
public:
    LoopLifter(const Function& source, const analysis::RaggedLoop& ragged)
        : source_(source), ragged_(ragged), path_(ragged.enclosing), copier_(b_, source) {
        path_.push_back(&ragged.loads.loop());
    }

    Function run() {
        for (const Instruction& each : source_.body)
            if (&each == path_[0])
                emitParts();
            else
                copier_.copy({&each, 1});
        return b_.finish();
    }

private:
    using Instructions = std::span<const Instruction>;

    struct Around {
        const Block* block;
        Instructions before;
        Instructions after;
    };

    /// What surrounds the path's next instruction, inside the one at this depth.
    Around around(size_t depth) const {
        for (const Block& block : path_[depth]->blocks)
            for (size_t index = 0; index < block.size(); ++index)
                if (&block[index] == path_[depth + 1])
                    return {&block, Instructions(block).first(index),
                            Instructions(block).subspan(index + 1)};
        throw InternalError("a loop is not where its path says");
    }

    bool isLoop(size_t depth) const { return depth + 1 == path_.size(); }
    static bool isPure(const Instruction& each) { return infoOf(each.op).effect == Effect::Pure; }

    int zeroed(const std::string& name, Scalar type) {
        const int variable = b_.addVariable({name, type});
        b_.set(variable, b_.constant(type, 0));
        return variable;
    }

    void emitParts() {
        b_.setLocation(path_.back()->location);
        std::vector<const Instruction*> earlier;
        for (size_t depth = 0; !isLoop(depth); ++depth)
            for (const Instruction& each : around(depth).before) earlier.push_back(&each);
        for (const Instruction* each : earlier)
            if (!isPure(*each))
                for (const Value result : each->results)
                    kept_[result] = zeroed("kept", source_.typeOf(result));
        reached_ = zeroed("reached", Scalar::Bool);
        b_.scope([&](int done) { copyUpToLoop(0, done); });

        // Computing a value again keeps what the analyses know of it, which a variable would not.
        for (const Instruction* each : earlier)
            if (isPure(*each))
                copier_.copy({each, 1});
            else
                for (const Value result : each->results)
                    copier_.define(result, b_.get(kept_[result]));
        const Value isReached = b_.get(reached_);
        const int counter = copier_.variableFor(ragged_.counter.get->target);
        const Value start = b_.get(counter);
        b_.set(counter, b_.select(isReached, start, b_.i32(INT32_MAX)));
        copier_.copy({path_.back(), 1});
        b_.ifThen(isReached, [&] { copyAfterLoop(0, isReached); }, [&] { b_.set(counter, start); });
    }

    void copyUpToLoop(size_t depth, int done) {
        if (isLoop(depth)) {
            for (const auto& [value, variable] : kept_) b_.set(variable, copier_.valueFor(value));
            b_.set(reached_, b_.boolean(true));
            return b_.leave(done);
        }
        const Around parts = around(depth);
        copier_.copyControl(*path_[depth], [&](const Block& block) {
            if (&block != parts.block) return copier_.copy(block);
            copier_.copy(parts.before);
            copyUpToLoop(depth + 1, done);
            if (!isLoop(depth + 1)) copier_.copy(parts.after);
        });
    }

    void copyAfterLoop(size_t depth, Value isReached) {
        if (isLoop(depth)) return;
        const auto copyRest = [&] {
            copyAfterLoop(depth + 1, isReached);
            copier_.copy(around(depth).after);
        };
        // An `if` stays one, since its block may end by leaving.
        if (path_[depth]->op == Op::If)
            b_.ifThen(isReached, copyRest);
        else
            copier_.copyControl(*path_[depth], [&](const Block&) { copyRest(); });
    }

    const Function& source_;
    const analysis::RaggedLoop& ragged_;
    std::vector<const Instruction*> path_; ///< From the outermost instruction to the loop.
    Builder b_;
    Copier copier_;
    int reached_ = 0;
    std::map<Value, int> kept_; ///< The variable that carries a value from the first part.
};

} // namespace

Function liftRaggedLoop(const Function& body, const analysis::RaggedLoop& loop) {
    return LoopLifter(body, loop).run();
}

} // namespace brook::passes

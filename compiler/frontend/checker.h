// Checks a file's kernels and turns them into IR. This class holds what the kernels share: types,
// constants and each other. Each is worked out once, when it is first needed.
#pragma once

#include "frontend/syntax.h"
#include "frontend/types.h"

#include <map>

namespace brook::frontend {

/// A kernel as its callers see it. If it returns a value, it writes that to one more parameter.
struct Routine {
    const syntax::Function* source = nullptr;
    Type returnType{};
    std::vector<Type> types{}; ///< Of each parameter's element.
    std::vector<ir::Parameter> parameters{};
    ir::Function function{};
    int groupSize = 0;
    std::vector<int> resultVariables{}; ///< Those that hold the `reduce` parameter.
};

struct KnownValue {
    Type type;
    std::vector<ir::Constant> leaves;
};

/// What the host can launch.
struct Kernels {
    std::vector<ir::Kernel> defined;
    std::vector<ir::Kernel> declared; ///< Only their names and parameters.
};

class Checker {
public:
    explicit Checker(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

    Kernels check(const syntax::Unit& unit);

    // These throw Abandoned if what they are asked for has a fault.
    Type resolve(const syntax::Type& type, SourceLocation where);
    Type arrayOf(const Type& element, int64_t length, SourceLocation where);
    int64_t integerValue(const syntax::Expression& expression);
    const KnownValue& valueOf(const syntax::Variable& constant, SourceLocation use);
    const Routine& routineOf(const syntax::Function& function, SourceLocation use);

    Diagnostics& diagnostics() { return diagnostics_; }

private:
    template <typename Result> struct Memo {
        std::optional<Result> result;
        bool isInProgress = true;
    };

    template <typename Key, typename Result, typename Compute>
    const Result& once(std::map<Key, Memo<Result>>& memos, Key key, SourceLocation use,
                       const std::string& cycleMessage, const Compute& compute);

    Type resolveAggregate(const syntax::Type& type, SourceLocation where);
    void addParameter(Routine& routine, const syntax::Variable& variable);
    Routine signatureOf(const syntax::Function& function);
    void requireLaunchable(const Routine& routine, const ir::Kernel& kernel);
    ir::Kernel kernelOf(const Routine& routine);

    Diagnostics& diagnostics_;
    std::map<const syntax::Type*, Memo<Type>> types_;
    std::map<const syntax::Variable*, Memo<KnownValue>> constants_;
    std::map<const syntax::Function*, Memo<Routine>> routines_;
};

} // namespace brook::frontend

// Checks a file's kernels and lowers them. This class holds what the kernels share: types,
// constants and each other. Each is worked out once, when it is first needed.
#pragma once

#include "frontend/check/arithmetic.h"
#include "frontend/check/setting.h"
#include "frontend/scan/types.h"
#include "frontend/syntax/syntax.h"

#include <list>
#include <map>
#include <span>

namespace brook::frontend {

/// A kernel as its callers see it. If it returns a value, it writes that to one more parameter.
struct Routine {
    const syntax::Function* source = nullptr;
    std::string name{}; ///< With its type arguments.
    Type returnType{};
    std::vector<Type> types{}; ///< Of each parameter's element.
    std::vector<ir::Parameter> parameters{};
    ir::Function function{};
    int groupSize = 0;
    std::array<int, 3> groupBox{};
    ir::Block unreachable{}; ///< Dead code, which may hold a reduction's only update.
};

struct KnownValue {
    Type type;
    std::vector<ir::Constant> leaves;
};

class Checker {
public:
    explicit Checker(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

    /// What the names in the code at hand depend on.
    struct Context {
        const std::vector<Type>* types = nullptr; ///< The template arguments.
        Rules rules = Rules::Kernel;              ///< For local constants.
        int depth = 0;
    };

    /// Holds until its result is destroyed.
    [[nodiscard]] Setting<Context> within(const std::vector<Type>* types, SourceLocation use,
                                          Rules rules = Rules::Function);
    /// Gives the void ones their defaults. Equal lists have one address. Null if one has no
    /// default.
    const std::vector<Type>* withDefaults(std::span<const syntax::TemplateParameter> parameters,
                                          std::vector<Type> types, SourceLocation use);

    // These throw Abandoned if what they are asked for has a fault.
    Type resolve(const syntax::Type& type, SourceLocation where);
    Type arrayOf(const Type& element, int64_t length, SourceLocation where);
    int64_t integerValue(const syntax::Expression& expression);
    const KnownValue& valueOf(const syntax::Variable& constant, SourceLocation use);
    /// One for each type parameter. Those that are not given are void.
    std::vector<Type> typeArgumentsOf(const syntax::Function& function,
                                      std::span<const syntax::Type* const> given,
                                      SourceLocation use);
    const Routine& routineOf(const syntax::Function& function, const std::vector<Type>& types,
                             SourceLocation use);
    /// A routine with the function's parameters, and no body.
    Routine signatureOf(const syntax::Function& function, const std::vector<Type>& types);

    /// Returns the message's index.
    int addMessage(ir::Message message);
    const std::vector<ir::Message>& messages() const { return messages_; }

    bool isInTemplate() const { return context_.types && !context_.types->empty(); }
    Diagnostics& diagnostics() { return diagnostics_; }

private:
    template <typename Result> struct Memo {
        std::optional<Result> result;
        bool isInProgress = true;
    };

    /// A kernel with its type arguments, if it takes any.
    struct Instance {
        std::vector<Type> types;
        Memo<Routine> routine{};
    };
    /// What depends on type arguments is worked out once for each set of them.
    template <typename Node> using Bound = std::pair<const Node*, const std::vector<Type>*>;

    template <typename Key, typename Result, typename Compute>
    const Result& once(std::map<Key, Memo<Result>>& memos, Key key, SourceLocation use,
                       const std::string& cycleMessage, const Compute& compute);

    /// Null for a type of the file, which depends on no type arguments.
    const std::vector<Type>* bindingOf(const syntax::Type& type);
    const std::vector<Type>* intern(std::vector<Type> types);
    std::vector<Type> resolveArguments(const std::string& name,
                                       std::span<const syntax::TemplateParameter> parameters,
                                       std::span<const syntax::Type* const> given,
                                       SourceLocation use);
    ir::Constant integerConstant(const syntax::Expression& expression);

    // user_types.cpp
    const std::vector<Type>* argumentsOf(const syntax::Type& type);
    Type resolveStruct(const syntax::Type& type, SourceLocation where);
    Type resolveEnum(const syntax::Type& type, SourceLocation where);
    Type resolveInstance(const syntax::Type& type, SourceLocation where);
    Type resolveNested(const syntax::Type& type, SourceLocation where);
    size_t alignmentOf(const syntax::Alignment& alignment);

    void addParameter(Routine& routine, const syntax::Variable& variable);
    Routine lower(const syntax::Function& function, const std::vector<Type>& types);

    Diagnostics& diagnostics_;
    std::map<Bound<syntax::Type>, Memo<Type>> types_;
    std::map<Bound<syntax::Variable>, Memo<KnownValue>> constants_;
    std::map<Bound<syntax::Variable>, KnownValue> enumerators_;
    std::map<const syntax::Function*, std::list<Instance>> instances_;
    std::multimap<std::string, std::vector<Type>> typeLists_; ///< By their names.
    Context context_;
    std::vector<ir::Message> messages_;
};

} // namespace brook::frontend

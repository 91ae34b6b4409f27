#include "frontend/syntax/desugar.h"

#include "frontend/scan/builtin_names.h"
#include "frontend/scan/namespaces.h"
#include "frontend/scan/types.h"
#include "frontend/syntax/code_writer.h"
#include "support/text.h"

#include <algorithm>
#include <utility>

namespace brook::frontend {
namespace {

class Desugarer : CodeWriter {
public:
    Desugarer(const Selection& selection, SourceLocation start, Diagnostics& diagnostics)
        : CodeWriter(selection, start), diagnostics_(diagnostics) {}

    Desugared run() {
        const Selection& selection = *result_.selection;
        addBuiltins();
        add({"struct"});
        addName(unitWrapper);
        add({"{"});
        for (const DeclarationText& declaration : selection.declarations)
            addDeclaration(declaration);
        for (const KernelText& kernel : selection.kernels)
            if (kernel.isParsed)
                kernel.isInstantiation ? addInstantiation(kernel) : addKernel(kernel);
        for (const Tokens type : selection.hostTypes)
            addStub(hostTypeStub, type[0].location, type, {});
        for (const auto& [name, arguments] : selection.hostArguments) {
            result_.instantiations[name->location] = unqualified(name->text);
            addStub(hostCallStub, name->location, arguments, {});
        }
        for (const auto& [name, function] : selection.functions)
            if (function.isWithinLimits) addWrapper(function);
        add({"}", ";", "}", ";"});
        return std::move(result_);
    }

private:
    void addPlaceholder(std::string_view name, StructScope::Member kind) {
        if (kind == StructScope::Member::Function) add({"template", "<", "class", "...", ">"});
        if (kind == StructScope::Member::Type)
            add({"typedef", "typename"});
        else
            add({"static"});
        addName(dependentType);
        if (kind == StructScope::Member::Type) {
            add({"::"});
            addName(name);
        }
        addName(name);
        if (kind == StructScope::Member::Function) add({"(", "...", ")"});
        add({";"});
    }

    void addBuiltins() {
        using enum StructScope::Member;
        add({"template", "<", "class"});
        addName(dependentType);
        add({">", "struct"});
        addName(builtinsWrapper);
        add({"{"});
        for (const auto& [name, type] : builtinTypes()) addPlaceholder(name, Type);
        for (const std::string& name : builtinFunctionNames()) addPlaceholder(name, Value);
        for (const auto& [name, value] : builtinConstants()) addPlaceholder(name, Value);
        for (const std::string_view name :
             {literalWrapper, openBound, groupSizeCall, mostPushesCall, staticAssertCall})
            addPlaceholder(name, Value);
        addPlaceholder(templateArguments, Function);
        std::set<std::string> functions;
        for (const auto& [origin, meaning] : result_.selection->resolutions)
            if (meaning.isFunction && functions.insert(meaning.name).second)
                addPlaceholder(meaning.name, Function);
    }

    void addPlaceholdersOfMembers(const FunctionText& function) {
        addPlaceholder(selfType, StructScope::Member::Type);
        for (const std::string_view name : {thisObject, initializedObject})
            addPlaceholder(name, StructScope::Member::Value);
        std::set<std::string> names;
        for (const Token& token : function.all) names.insert(partsOf(token.text)[0]);
        for (const auto& [name, kind] : function.owner->members)
            if (names.contains("operator") && name.starts_with("operator")) names.insert(name);
        for (const std::string& name : names)
            if (const auto kind = memberNamed(name)) addPlaceholder(name, *kind);
    }

    void addResultOf(const FunctionText& function) {
        if (function.name == constructorName) return add({"void"});
        std::vector<Token> type;
        for (size_t index = 0;
             (index = skipAttributes(function.result, index)) < function.result.size(); ++index)
            if (!function.result[index].isOneOf({"static", "extern", "constexpr", "explicit",
                                                 "friend", "__inline", "__inline__",
                                                 "__forceinline__", "__host__", "__device__"}))
                type.push_back(function.result[index]);
        addCode(type);
    }

    void addInitializers(const FunctionText& constructor) {
        for (const Tokens initializer : splitAtCommas(constructor.initializers)) {
            const auto open = std::ranges::find_if(initializer, &Token::opens);
            if (open == initializer.end()) continue;
            here_ = initializer[0].location;
            addName(initializedObject);
            add({"."});
            addName(initializer[0].is(constructor.owner->name) ? selfType : initializer[0].text);
            if (open->is("{")) add({"("});
            addCode({open, initializer.end()});
            if (open->is("{")) add({")"});
            add({";"});
        }
    }

    void addWrapper(const FunctionText& function) {
        function_ = &function;
        here_ = function.nameToken->location;
        std::span templates(function.templates);
        if (function.isOfTemplateStruct && !templates.empty()) {
            addTemplateHead(templates[0]);
            templates = templates.subspan(1);
        }
        const std::string name = concat(functionWrapper, result_.wrappers.size());
        result_.wrappers[name] = &function;
        add({"struct"});
        addName(name);
        add({"{"});
        if (function.owner) addPlaceholdersOfMembers(function);
        for (const Tokens parameters : templates) addTemplateHead(parameters);
        add({"static"});
        addResultOf(function);
        here_ = function.nameToken->location;
        addName(wrappedFunction);
        add({"("});
        addCode(function.parameters);
        add({")", "{"});
        if (function.name == constructorName) addInitializers(function);
        if (function.body.empty())
            add({"}"});
        else
            addCode(function.body.subspan(1 + function.usingLength));
        add({"}", ";"});
        function_ = nullptr;
    }

    void addDeclaration(const DeclarationText& declaration) {
        std::vector<Token> tokens;
        int depth = 0;
        for (const Token& token : declaration.forKernels) {
            depth += token.opens() ? 1 : token.closes() ? -1 : 0;
            if (depth > 0 || !token.isOneOf({"static", "extern"})) tokens.push_back(token);
        }
        here_ = tokens[0].location;
        if (!declaration.templateParameters.empty())
            addTemplateHead(declaration.templateParameters);
        // In a class, `typedef struct S T;` would not declare the S that is defined later.
        if (tokens.size() == 4 && tokens[0].is("typedef") && tokens[1].is("struct") &&
            !isRefused(tokens[2])) {
            addCode(between(tokens, 1, 3));
            add({";"});
            if (tokens[2].is(tokens[3].text)) return;
        }
        const size_t afterAttributes = std::min(skipAttributes(tokens, 0), tokens.size());
        addCode(between(tokens, 0, afterAttributes));
        if (declaration.isConstant) add({"static"});
        addCode(between(tokens, afterAttributes, tokens.size()));
        add({";"});
    }

    void addStub(std::string_view name, SourceLocation where, Tokens arguments, Tokens parameters) {
        here_ = where;
        add({"static", "void"});
        addName(concat(name, stubCount_++));
        add({"("});
        addParameters(parameters);
        add({")", "{"});
        addName(templateArguments);
        add({"<"});
        addCode(arguments);
        add({">", "(", ")", ";", "}"});
    }

    void addInstantiation(const KernelText& kernel) {
        result_.instantiations[kernel.name().location] = kernel.qualifiedName;
        const bool isAbridged = kernel.parameters.size() == 1 && kernel.parameters[0].is("...");
        std::vector<Token> types(kernel.types.begin(), kernel.types.end());
        if (!types.empty()) closeInnerList(types, *std::to_address(kernel.types.end()));
        addStub(instantiationStub, kernel.name().location, types,
                isAbridged ? Tokens() : kernel.parameters);
    }

    void addKernel(const KernelText& kernel) {
        here_ = kernel.head[0].location;
        result_.kernels[kernel.name().location] = &kernel;
        if (kernel.isGeneric()) addTemplateHead(kernel.types);
        add({"static"});
        std::vector<Token> head;
        for (const Token& token : kernel.head) {
            if (token.is("reduce")) result_.marks[kernel.name().location].isReduce = true;
            if (!token.isOneOf({"kernel", "reduce", "static", "extern"})) head.push_back(token);
        }
        addCode(head);
        add({"("});
        addParameters(kernel.parameters);
        add({")"});
        if (kernel.body.empty()) {
            add({"{", "}"});
            return;
        }
        addCode(kernel.body.first(1));
        if (!kernel.groupSize.empty()) {
            here_ = kernel.groupSize[0].location;
            addName(groupSizeCall);
            addCode(kernel.groupSize);
            add({";"});
        }
        for (const auto& [name, limit] : pushLimits_) {
            addName(mostPushesCall);
            add({"("});
            addCode({name, 1});
            add({",", "("});
            addCode(limit);
            add({")", ")", ";"});
        }
        addCode(kernel.body.subspan(1 + kernel.usingLength));
    }

    void addParameters(Tokens tokens) {
        pushLimits_.clear();
        for (size_t index = 0; index < tokens.size();) {
            addParameter(tokens, index);
            if (index < tokens.size()) addCode(tokens.subspan(index++, 1));
        }
    }

    /// Reads a leading `iter` or `vout`. Returns the tokens of the N in `vout[N]`, if any.
    static Tokens readLeadingMarks(Tokens tokens, size_t& index, syntax::Marks& marks) {
        if (!tokens[index].isOneOf({"iter", "vout"})) return {};
        const bool hasBrackets = tokens[index].is("vout") && tokenAt(tokens, index + 1).is("[");
        if (!hasBrackets &&
            !(tokenAt(tokens, index + 1).isWord() && tokenAt(tokens, index + 2).isWord()))
            return {};
        marks.isIterator = tokens[index++].is("iter");
        marks.isOut = marks.isPacked = !marks.isIterator;
        if (!hasBrackets) return {};
        const size_t open = std::exchange(index, closerOf(tokens, index) + 1);
        return tokens.subspan(open + 1, index - open - 2);
    }

    /// Stops at the comma after the parameter.
    void addParameter(Tokens tokens, size_t& index) {
        syntax::Marks marks;
        std::vector<Token> plain;
        const Token* name = &tokens[index];
        const Tokens limit = readLeadingMarks(tokens, index, marks);
        for (; index < tokens.size() && !tokens[index].is(","); ++index) {
            const Token& token = tokens[index];
            if (token.isOneOf({"out", "reduce"}) && tokenAt(tokens, index + 1).isWord()) {
                (token.is("out") ? marks.isOut : marks.isReduce) = true;
            } else if (const size_t end = token.is("<") ? skipAngles(tokens, index) : 0;
                       end > index + 2 &&
                       (tokenAt(tokens, end).isWord() || tokenAt(tokens, end).is("&"))) {
                plain.insert(plain.end(), &token, &tokens[end]); // A template's arguments.
                index = end - 1;
            } else if (token.is("<")) {
                marks.isStream = true;
                skipExtents(tokens, index);
            } else if (token.opens()) {
                const size_t closer = closerOf(tokens, index);
                plain.insert(plain.end(), &token, &tokens[closer]);
                if (token.is("[") && closer == index + 1)
                    plain.push_back({Token::Kind::Word, std::string(openBound), token.location});
                plain.push_back(tokens[closer]);
                index = closer;
            } else {
                if (token.isWord()) name = &token;
                plain.push_back(token);
            }
        }
        if (marks.isOut && marks.isReduce)
            diagnostics_.error(name->location, "a parameter cannot be both 'out' and 'reduce'");
        if (marks.isPacked && !marks.isStream)
            diagnostics_.error(name->location, "a 'vout' parameter is a stream, so it needs '<>'");
        if (!limit.empty()) pushLimits_.emplace_back(name, limit);
        result_.marks[name->location] = marks;
        addCode(plain);
    }

    /// A stream parameter takes any shape, so extents between its brackets mean nothing.
    void skipExtents(Tokens tokens, size_t& index) {
        size_t end = index + 1;
        while (tokenAt(tokens, end).is(",") || tokenAt(tokens, end).kind == Token::Kind::Literal ||
               (tokenAt(tokens, end).isWord() && tokenAt(tokens, end + 1).isOneOf({",", ">"})))
            ++end;
        if (tokenAt(tokens, end).is(">"))
            index = end;
        else
            diagnostics_.error(tokens[index].location, "expected '>' to end this stream parameter");
    }

    Diagnostics& diagnostics_;
    int stubCount_ = 0;
    std::vector<std::pair<const Token*, Tokens>> pushLimits_; ///< Of the current kernel.
};

} // namespace

Desugared desugar(const Selection& selection, SourceLocation start, Diagnostics& diagnostics) {
    return Desugarer(selection, start, diagnostics).run();
}

} // namespace brook::frontend

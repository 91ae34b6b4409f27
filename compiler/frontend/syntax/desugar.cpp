#include "frontend/syntax/desugar.h"

#include "frontend/scan/builtin_names.h"
#include "frontend/scan/namespaces.h"
#include "frontend/scan/types.h"
#include "support/text.h"

#include <algorithm>
#include <utility>

namespace brook::frontend {
namespace {

bool isKeyword(const Token& token) {
    return token.isOneOf({"break",  "case",   "const",  "continue", "default", "do",     "else",
                          "enum",   "extern", "for",    "goto",     "if",      "return", "sizeof",
                          "static", "struct", "switch", "typedef",  "union",   "void",   "while"});
}

/// Kernels may use C++'s keywords as names, so a word is a keyword only where no name could stand.
/// Returns the text that Clang gets for such a keyword.
std::optional<std::string_view> keywordOfCpp(Tokens tokens, size_t index) {
    const Token& token = tokens[index];
    const Token& next = tokenAt(tokens, index + 1);
    const Token& third = tokenAt(tokens, index + 2);
    if (token.is("class") && (next.isWord() || next.is("{"))) return "struct";
    if (token.is("constexpr") && next.isWord()) return "const";
    if (token.isOneOf({"alignas", "_Alignas"}) && next.is("(")) return "alignas";
    if (token.is("shared") && next.isWord() && third.isWord()) return "volatile";
    if (token.isOneOf({"using", "auto"}) && next.isWord() && third.isOneOf({"=", "{"}))
        return token.text;
    if (token.is("__attribute__") || (token.is("static_cast") && next.is("<"))) return token.text;
    return std::nullopt;
}

std::string spell(Tokens tokens) {
    std::string text;
    for (const Token& token : tokens)
        append(text, token.followsSpace && !text.empty() ? " " : "", token.text);
    return text;
}

class Desugarer {
public:
    Desugarer(SourceLocation start, Diagnostics& diagnostics)
        : diagnostics_(diagnostics), here_(start) {}

    Desugared run(const Selection& selection) {
        result_.selection = &selection;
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
        add({"}", ";", "}", ";"});
        return std::move(result_);
    }

private:
    void add(std::initializer_list<std::string_view> spellings) {
        for (const std::string_view text : spellings)
            result_.tokens.push_back({Token::Kind::Punctuator, std::string(text), here_});
    }

    void addName(std::string_view name) {
        result_.tokens.push_back({Token::Kind::Word, std::string(name), here_});
    }

    void addBuiltins() {
        const std::string dependent = concat(wrapperPrefix, "dependent");
        add({"template", "<", "class"});
        addName(dependent);
        add({">", "struct"});
        addName(builtinsWrapper);
        add({"{"});
        for (const auto& [name, type] : builtinTypes()) {
            add({"typedef", "typename"});
            addName(dependent);
            add({"::"});
            addName(name);
            addName(name);
            add({";"});
        }
        std::vector<std::string> names = builtinFunctionNames();
        for (const auto& [name, value] : builtinConstants()) names.push_back(name);
        for (const std::string_view name :
             {literalWrapper, openBound, groupSizeCall, mostPushesCall})
            names.emplace_back(name);
        for (const std::string& name : names) {
            add({"static"});
            addName(dependent);
            addName(name);
            add({";"});
        }
    }

    void addCode(Tokens tokens) {
        for (size_t index = 0; index < tokens.size();) {
            const Token& token = tokens[index];
            here_ = token.location;
            if (token.is("assert") && !token.isUnderNdebug && tokenAt(tokens, index + 1).is("("))
                result_.assertions[here_] =
                    spell(between(tokens, index + 2, closerOf(tokens, index + 1)));
            if (token.is("{") && token.packing) result_.packings[here_] = token.packing;
            const auto keyword = keywordOfCpp(tokens, index);
            const std::string text = readTypeWords(tokens, index);
            const Token& next = tokenAt(tokens, index);
            if (token.kind == Token::Kind::Literal || token.isOneOf({"true", "false"})) {
                addName(literalWrapper);
                add({"("});
                result_.tokens.push_back(token);
                result_.tokens.back().kind = Token::Kind::Literal;
                add({")"});
            } else if (!token.isWord()) {
                result_.tokens.push_back(token);
            } else if (isKeyword(token) || keyword) {
                // `struct` would declare a name that Clang must find undeclared.
                if (!token.is("struct") || !isRefused(next) || tokenAt(tokens, index + 1).is("{"))
                    add({keyword.value_or(text)});
            } else if (token.is("indexof") && next.isWord()) {
                addName(text);
                add({"("});
                addCode(tokens.subspan(index++, 1));
                add({")"});
            } else if (token.is("long") && next.is("double")) {
                addRefused("long double", {"kernels cannot use 'long double'"});
                ++index;
            } else if (token.is("using") && next.isWord()) {
                diagnostics_.error(here_,
                                   "this kind of 'using' must stand first in the kernel's body");
                while (index < tokens.size() && !tokens[index].isOneOf({";", "}"})) ++index;
            } else if (!token.isOneOf({"register", "volatile", "inline", "__restrict"}) &&
                       !(token.isOneOf({"mutable", "typename", "thread_local"}) && next.isWord())) {
                addWord(token, text);
            }
        }
    }

    const Resolution* resolutionOf(const Token& word) const {
        const auto found = result_.selection->resolutions.find(word.origin);
        return found == result_.selection->resolutions.end() ? nullptr : &found->second;
    }

    bool isRefused(const Token& word) const {
        return resolutionOf(word) && resolutionOf(word)->refusal;
    }

    void addRefused(std::string_view name, Refusal refusal) {
        result_.refusals[here_] = std::move(refusal);
        addName(name);
    }

    /// `text` is the word, or the integer type that it starts.
    void addWord(const Token& word, const std::string& text) {
        const Resolution* meaning = resolutionOf(word);
        if (!meaning || !word.is(text)) {
            const std::vector<std::string> parts = partsOf(text);
            addName(parts[0].empty() ? unitWrapper : parts[0]);
            return addMembers(std::span(parts).subspan(1));
        }
        if (meaning->refusal) return addRefused(meaning->name, *meaning->refusal);
        if (meaning->hostFunction != SourceLocation::Unknown)
            result_.hostFunctions[here_] = meaning->hostFunction;
        if (meaning->owner != Resolution::Owner::Any) {
            addName(meaning->owner == Resolution::Owner::File ? unitWrapper : builtinsWrapper);
            add({"::"});
        }
        addName(meaning->name);
        addMembers(meaning->members);
    }

    void addMembers(std::span<const std::string> members) {
        for (const std::string& member : members) {
            add({"::"});
            addName(member);
        }
    }

    void addDeclaration(const DeclarationText& declaration) {
        std::vector<Token> tokens;
        int depth = 0;
        for (const Token& token : declaration.forKernels) {
            depth += token.opens() ? 1 : token.closes() ? -1 : 0;
            if (depth > 0 || !token.isOneOf({"static", "extern"})) tokens.push_back(token);
        }
        here_ = tokens[0].location;
        result_.constructors.insert(declaration.constructors.begin(),
                                    declaration.constructors.end());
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

    void addStub(std::string_view name, SourceLocation where, Tokens types, Tokens parameters) {
        here_ = where;
        add({"static", "void"});
        addName(concat(name, stubCount_++));
        add({"("});
        addCode(types);
        if (!types.empty() && !parameters.empty()) add({","});
        addParameters(parameters);
        add({")", "{", "}"});
    }

    void addInstantiation(const KernelText& kernel) {
        const size_t commas = std::ranges::count(kernel.types, ",", &Token::text);
        result_.instantiations[kernel.name().location] = {kernel.qualifiedName,
                                                          kernel.types.empty() ? 0 : commas + 1};
        const bool isAbridged = kernel.parameters.size() == 1 && kernel.parameters[0].is("...");
        addStub(instantiationStub, kernel.name().location, kernel.types,
                isAbridged ? Tokens() : kernel.parameters);
    }

    void addTypeParameters(Tokens types) {
        add({"template", "<"});
        for (size_t name = 1; name < types.size(); name += 3) {
            add({"typename"});
            addCode(types.subspan(name, 1));
            add({name + 1 < types.size() ? "," : ">"});
        }
    }

    void addKernel(const KernelText& kernel) {
        here_ = kernel.head[0].location;
        result_.kernels[kernel.name().location] = &kernel;
        if (kernel.isGeneric()) addTypeParameters(kernel.types);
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
    SourceLocation here_;
    Desugared result_;
    int stubCount_ = 0;
    std::vector<std::pair<const Token*, Tokens>> pushLimits_; ///< Of the current kernel.
};

} // namespace

Desugared desugar(const Selection& selection, SourceLocation start, Diagnostics& diagnostics) {
    return Desugarer(start, diagnostics).run(selection);
}

} // namespace brook::frontend

#include "host/stream_declarations.h"

#include "host/declaration_reader.h"
#include "support/text.h"

#include <algorithm>

namespace brook::host {
namespace {

using frontend::Token;
using frontend::Tokens;

/// `unsigned int4` is not valid C++, so it is rewritten even outside a stream's declaration.
bool isUnsignedVector(const Declaration& declaration) {
    const std::string& name = declaration.builtinType;
    return tokenAt(declaration.type, 0).is("unsigned") &&
           name.find_first_of("234") != std::string::npos;
}

/// Rewrites a declaration that has a stream among its declarators.
class DeclarationRewriter {
public:
    DeclarationRewriter(const Declaration& declaration, Edits& edits)
        : declaration_(declaration), edits_(edits),
          element_(isUnsignedVector(declaration) ? declaration.builtinType
                                                 : spell(declaration.type)) {}

    void rewrite() {
        takeSpecifiers();
        if (!declaration_.body.empty()) nameDefinedType();
        if (declaration_.iter) edits_.replace(*declaration_.iter, "");
        std::string previousType;
        for (const Declarator& declarator : declaration_.declarators) {
            const std::string cppType = cppTypeOf(declarator);
            if (!declarator.comma && declarator.isStream())
                replaceType(cppType);
            else if (declarator.comma && cppType != previousType)
                edits_.replace(*declarator.comma, concat("; ", specifiers_, ' ', cppType, ' '));
            previousType = cppType;
            if (declarator.isStream()) rewriteStream(declarator);
        }
    }

private:
    void takeSpecifiers() {
        for (const Tokens specifiers : {declaration_.specifiers, declaration_.laterSpecifiers}) {
            for (const Token& specifier : specifiers) {
                if (specifier.is("out"))
                    edits_.replace(specifier, "");
                else
                    append(specifiers_, specifier.text, ' ');
                isExtern_ |= specifier.is("extern");
                isTypedef_ |= specifier.is("typedef");
            }
        }
    }

    /// The streams of `struct { ... } a<4>` get a declaration of their own, which needs a name.
    void nameDefinedType() {
        if (declaration_.type.size() > 1) return;
        append(element_, " BrookUnnamed_", tokenAt(declaration_.body, 0).origin);
        edits_.replace(declaration_.type, element_);
    }

    void replaceType(const std::string& cppType) {
        if (declaration_.body.empty()) return edits_.replace(declaration_.type, cppType);
        edits_.remove(declaration_.specifiers);
        edits_.remove(declaration_.laterSpecifiers);
        const Token& last = declaration_.body.back();
        edits_.replace(last, concat(last.text, "; ", specifiers_, cppType, ' '));
    }

    std::string cppTypeOf(const Declarator& declarator) const {
        if (!declarator.isStream()) return element_;
        if (declaration_.iter && declaration_.isParameter) return "const ::brook::iter&";
        if (declaration_.isParameter || declarator.isPointer || !declarator.hasExtents())
            return "::brook::stream";
        if (declaration_.iter) return "::brook::iter";
        return concat("::brook::Stream< ", element_, spell(declarator.bounds), " >");
    }

    bool isIterator(const Declarator& stream) const {
        return declaration_.iter && tokenAt(stream.initializer, 1).is("iter") &&
               tokenAt(stream.initializer, 2).is("(");
    }

    /// Why C++ could not keep what the declarator says; empty if it can.
    std::string faultOf(const Declarator& stream) const {
        if (stream.isPointer || isIterator(stream)) return {};
        const std::string& name = stream.name->text;
        if (isTypedef_ && stream.hasExtents())
            return concat("a typedef cannot hold the extents of a stream; write '", name,
                          "<>', or give each stream its own extents");
        if (tokenAt(stream.initializer, 0).is("{") || tokenAt(stream.initializer, 1).is("{"))
            return concat("stream '", name,
                          "' cannot have an initializer list; give it values with streamRead");
        if (!stream.initializer.empty() && stream.hasExtents() && !declaration_.isParameter)
            return concat("stream '", name,
                          "' has extents, so it cannot have an initializer; write '", name,
                          "<>' to share another stream, or call '", name, ".assign' to copy one");
        return {};
    }

    void rewriteStream(const Declarator& stream) {
        const Tokens angles = stream.angles;
        edits_.remove(stream.bounds);
        if (const std::string fault = faultOf(stream); !fault.empty()) {
            // The host compiler reports it, since only it knows which arm of an #if counts.
            edits_.replace(
                angles,
                concat(" _Pragma(", stringLiteral("GCC error " + stringLiteral(fault)), ") "));
            edits_.remove(stream.initializer);
            return;
        }
        const bool defines = !declaration_.isParameter && !isExtern_ && !stream.isPointer;
        if (!isIterator(stream) && !(defines && stream.hasExtents())) return edits_.remove(angles);
        const std::string maker =
            isIterator(stream) ? concat("::brook::iter::create< ", element_, " >(") : "";
        edits_.remove(stream.attributes);
        edits_.replace(angles.front(),
                       concat(' ', spell(stream.attributes), " = ", maker, "::brook::Shape("));
        edits_.replace(angles.back(), ")");
        if (isIterator(stream)) edits_.replace(stream.initializer.first(3), ",");
    }

    const Declaration& declaration_;
    Edits& edits_;
    std::string element_;
    std::string specifiers_; ///< For each declaration into which this one is split.
    bool isExtern_ = false;
    bool isTypedef_ = false;
};

} // namespace

void rewriteStreamDeclarations(Tokens tokens, Edits& edits) {
    const CppSurvey survey(tokens);
    // The tail of a declaration may read as another one, as `Real a<4>` does after `Traits<T>::`.
    std::set<const Token*> rewritten;
    for (size_t index = 0; index < tokens.size();) {
        const Declaration declaration = readDeclaration(tokens, index, survey);
        index = declaration.resumeAt;
        const auto last =
            std::ranges::find_if(declaration.declarators.rbegin(), declaration.declarators.rend(),
                                 &Declarator::isStream);
        const bool hasStream =
            last != declaration.declarators.rend() &&
            !survey.isInTemplateDeclaration(declaration.type.data() - tokens.data());
        if (hasStream && !rewritten.insert(last->name).second) continue;
        if (isUnsignedVector(declaration)) edits.replace(declaration.type, declaration.builtinType);
        if (hasStream) DeclarationRewriter(declaration, edits).rewrite();
    }
}

} // namespace brook::host

#include "host/rewrite.h"

#include "frontend/scan/selection.h"
#include "host/conditionals.h"
#include "host/entry_points.h"
#include "host/old_c.h"
#include "host/raw_tokens.h"
#include "host/stream_declarations.h"
#include "support/text.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace brook::host {
namespace {

using frontend::SourceFile;
using frontend::Token;
using frontend::Tokens;

std::string lineDirective(int line, const std::string& file) {
    return concat("#line ", line, ' ', stringLiteral(file), '\n');
}

/// Gives the tokens that are left, with a semicolon where each kernel was.
std::vector<Token> removeKernels(const SourceFile& file, const std::vector<Token>& code,
                                 Edits& edits) {
    std::vector<Token> rest;
    auto kernel = file.kernels.begin();
    for (const Token& token : code) {
        while (kernel != file.kernels.end() && kernel->lastToken < token.origin) ++kernel;
        if (kernel == file.kernels.end() || token.origin < kernel->firstToken) {
            rest.push_back(token);
            continue;
        }
        edits.replace(token, "");
        if (token.origin == kernel->lastToken) rest.push_back({Token::Kind::Punctuator, ";"});
    }
    return rest;
}

/// Any kernel that is still in the code stands in an arm of an #if that brcc did not take.
void trapSkippedKernels(Tokens code, Edits& edits) {
    for (size_t index = 0; index < code.size(); ++index)
        if (frontend::kernelHeadAt(code, index))
            edits.replace(
                code[index],
                R"(_Pragma("GCC error \"brcc skipped this kernel; give brcc the same -D and -I options\""))");
}

/// Makes the functions that kernels call use Brook's built-ins on the host too.
void shareBuiltins(const SourceFile& file, Tokens tokens, Edits& edits) {
    for (size_t index = 0; index < tokens.size(); ++index) {
        const size_t offset = tokens[index].origin;
        if (const auto body = file.builtinsOfBodies.find(offset);
            body != file.builtinsOfBodies.end())
            edits.replace(tokens[index], "{" + join(body->second, "", [](const std::string& name) {
                                             return concat(" using ::brook::math::", name, ';');
                                         }));
        const auto name = file.builtinNames.find(offset);
        if (name == file.builtinNames.end()) continue;
        size_t end = index + 1;
        while (tokenAt(tokens, end - 1).is("::") || tokenAt(tokens, end).is("::")) ++end;
        edits.replace(between(tokens, index, std::min(end, tokens.size())), " " + name->second);
    }
}

class Rewriter {
public:
    explicit Rewriter(const frontend::Program& program) : kernelText_(program.kernelText) {
        for (const auto* kernels : {&program.kernels, &program.declaredKernels})
            for (const ir::Kernel& kernel : *kernels)
                objects_[frontend::unqualified(kernel.name)] = objectAliasOf(kernel) + "()";
        for (const frontend::Generic& generic : program.generics)
            objects_[frontend::unqualified(generic.signature.name)] = objectNameOf(generic);
    }

    /// Returns nothing if an included file needs no change.
    std::optional<std::string> rewrite(const SourceFile& file, bool isIncluded) {
        const RawTokens tokens = lexRaw(file.text);
        Edits edits;
        const std::vector<Token> code = removeKernels(file, tokens.code, edits);
        rewriteCode(code, edits);
        shareBuiltins(file, tokens.code, edits);
        giveMainItsType(code, edits);
        shortenBadOctals(code, edits);
        rewriteLineMarkers(tokens, edits);
        guardConditionals(file, tokens, kernelText_, edits);
        std::vector<std::pair<Tokens, const SourceFile*>> plainIncludes;
        for (const Tokens directive : tokens.directives) {
            shareBuiltins(file, directive, edits);
            if (tokenAt(directive, 1).is("define"))
                rewriteCode(directive.subspan(std::min<size_t>(3, directive.size())), edits);
            const auto included =
                std::ranges::find(file.includes, directive[0].origin, &SourceFile::directiveOffset);
            if (included != file.includes.end() && !copyIn(directive, *included, edits))
                plainIncludes.emplace_back(directive, &*included);
        }
        if (isIncluded && edits.isEmpty()) return std::nullopt;
        trapSkippedKernels(code, edits);
        for (const Tokens directive : tokens.directives)
            if (tokenAt(directive, 1).is("pragma") && tokenAt(directive, 2).is("once"))
                edits.remove(directive);
        // Text that is copied into the output is no longer in the folder of the files it includes.
        for (const auto& [directive, included] : plainIncludes)
            if (isIncluded)
                edits.replace(
                    directive,
                    concat("#include \"", std::filesystem::absolute(included->path).string(), '"'));
        return concat(lineDirective(1, file.path), edits.appliedTo(file.text), "\n\n");
    }

private:
    void rewriteCode(Tokens code, Edits& edits) const {
        rewriteStreamDeclarations(code, edits);
        // In this file a kernel is a function, which has no members.
        for (size_t index = 0; index + 2 < code.size(); ++index)
            if (code[index + 1].is(".") &&
                code[index + 2].isOneOf({"domainOffset", "domainSize"}) &&
                objects_.contains(code[index].text))
                edits.replace(code[index], objects_.at(code[index].text));
    }

    bool copyIn(Tokens directive, const SourceFile& included, Edits& edits) {
        const std::string path = std::filesystem::weakly_canonical(included.path);
        if (included.isRepeat) {
            if (copied_.contains(path)) edits.remove(directive);
            return copied_.contains(path);
        }
        const std::optional<std::string> text = rewrite(included, true);
        if (!text) return false;
        copied_.insert(path);
        edits.replace(directive,
                      *text + lineDirective(included.includerLine, included.includerName));
        return true;
    }

    const frontend::KernelTextMap& kernelText_;
    std::map<std::string, std::string> objects_;
    std::set<std::string> copied_;
};

} // namespace

std::string rewriteHostCode(const frontend::Program& program) {
    return concat(program.sharesFunctions ? "#include <brook/core/shared_functions.h>\n" : "",
                  Rewriter(program).rewrite(program.source, false).value_or(""));
}

} // namespace brook::host

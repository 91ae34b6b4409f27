#include "host/generics_listing.h"

#include "host/signatures.h"

#include <llvm/Support/JSON.h>

namespace brook::host {
namespace {

void listParameters(llvm::json::OStream& json, const frontend::Generic& generic) {
    const module::Signature signature = signatureOf(generic.signature);
    for (size_t index = 0; index < signature.parameters.size(); ++index) {
        const module::Parameter& parameter = signature.parameters[index];
        const int open = generic.typeOfParameter[index];
        json.object([&] {
            json.attribute("name", parameter.name);
            json.attribute("kind", static_cast<int>(parameter.kind));
            json.attribute("rank", parameter.rank);
            json.attribute("type", open < 0 ? llvm::json::Value(parameter.type.name) : open);
        });
    }
}

} // namespace

std::string listingOfGenerics(const frontend::Program& program) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    llvm::json::OStream json(stream);
    json.array([&] {
        for (const frontend::Generic& generic : program.templates)
            json.object([&] {
                json.attribute("name", generic.signature.name);
                json.attributeArray("arguments", [&] {
                    for (const bool isInteger : generic.isConstant)
                        json.value(isInteger ? "integer" : "type");
                });
                json.attributeArray("parameters", [&] { listParameters(json, generic); });
            });
    });
    return text + '\n';
}

} // namespace brook::host

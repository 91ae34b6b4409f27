#pragma once

#include "frontend/syntax/syntax.h"

namespace brook::frontend {

/// Whether its type follows from a template's arguments. Only such a call finds the overloads that
/// are declared after the template.
bool isTypeDependent(const syntax::Expression& expression);

} // namespace brook::frontend

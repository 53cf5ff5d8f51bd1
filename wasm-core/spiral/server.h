#pragma once

#include "scheme/server.h"
#include "spiral/params.h"

namespace blindfetch::spiral {

Result<Parameters> choose(const Variant& variant, const Shape& shape);
Result<Costs> describe(const Variant& variant, const Shape& shape, const Parameters& parameters);
Result<std::unique_ptr<Table>> open(const Variant& variant, const Shape& shape,
                                    const Parameters& parameters);

template <const Variant& V>
ServerScheme server_scheme() {
  return {V.name, [](const Shape& shape) { return choose(V, shape); },
          [](const Shape& shape, const Parameters& given) { return describe(V, shape, given); },
          [](const Shape& shape, const Parameters& given) { return open(V, shape, given); }};
}

}  // namespace blindfetch::spiral

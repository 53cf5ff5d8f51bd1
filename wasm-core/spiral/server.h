#pragma once

#include "scheme/split.h"
#include "spiral/params.h"

namespace blindfetch::spiral {

Result<Parameters> choose(const Variant& variant, const Shape& shape);
Result<Costs> describe(const Variant& variant, const Shape& shape, const Parameters& parameters);
Result<std::unique_ptr<Table>> open(const Variant& variant, const Shape& shape,
                                    const Parameters& parameters);
Result<std::unique_ptr<Split>> split(const Variant& variant, const Shape& shape,
                                     const Parameters& parameters, u64 wanted);

// A whole table, or a shard.
std::unique_ptr<Table> open_table(const Params& params);

template <const Variant& V>
ServerScheme server_scheme() {
  return {V.name, [](const Shape& shape) { return choose(V, shape); },
          [](const Shape& shape, const Parameters& given) { return describe(V, shape, given); },
          [](const Shape& shape, const Parameters& given) { return open(V, shape, given); },
          [](const Shape& shape, const Parameters& given, u64 wanted) {
            return split(V, shape, given, wanted);
          }};
}

}  // namespace blindfetch::spiral

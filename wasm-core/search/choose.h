// The parameters that cost the least traffic. Shape::span is as search/server.h says.
#pragma once

#include "search/params.h"

namespace blindfetch::search {

Result<Parameters> choose_scores(const Shape& shape);
Result<Parameters> choose_rows(const Shape& shape);

template <class Params>
Result<Costs> describe(const Shape& shape, const Parameters& parameters) {
  const auto p = Params::validate(shape, parameters);
  if (!p) return p.error();
  return p->costs();
}

}  // namespace blindfetch::search

#pragma once

#include "spiral/params.h"

namespace blindfetch::spiral {

// The cheapest first dimension and gadgets found for a shape, within the failure bound.
Result<Spec> choose_spec(const Shape& shape);

// Costs::work.
double nominal_ms(const Spec& spec, const Geometry& geometry);

}  // namespace blindfetch::spiral

#pragma once

#include "scheme/server.h"

namespace blindfetch::pantheon {

ServerScheme server_scheme();
Result<std::unique_ptr<Split>> split(const Shape& shape, const Parameters& parameters, u64 wanted);

}  // namespace blindfetch::pantheon

#pragma once

#include "scheme/client.h"
#include "spiral/params.h"

namespace blindfetch::spiral {

Result<std::unique_ptr<Client>> open_client(const Variant& variant, const Shape& shape,
                                            const Parameters& parameters);

}  // namespace blindfetch::spiral

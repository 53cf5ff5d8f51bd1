#pragma once

#include "scheme/client.h"

namespace blindfetch::fastpir {

Result<std::unique_ptr<Client>> open_client(const Shape& shape, const Parameters& parameters);

}  // namespace blindfetch::fastpir

#pragma once

#include "scheme/client.h"

namespace blindfetch::whispir {

Result<std::unique_ptr<Client>> open_client(const Shape& shape, const Parameters& parameters);

}  // namespace blindfetch::whispir

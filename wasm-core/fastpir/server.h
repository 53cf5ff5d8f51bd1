#pragma once

#include "scheme/server.h"

namespace blindfetch::fastpir {

ServerScheme server_scheme();

}  // namespace blindfetch::fastpir

#pragma once

#include "scheme/server.h"

namespace blindfetch::packed {

ServerScheme server_scheme();

}  // namespace blindfetch::packed

#pragma once

#include "scheme/server.h"

namespace blindfetch::doublepir {

ServerScheme server_scheme();

}  // namespace blindfetch::doublepir

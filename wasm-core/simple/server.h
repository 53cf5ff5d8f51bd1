#pragma once

#include "scheme/server.h"

namespace blindfetch::simple {

ServerScheme server_scheme();

}  // namespace blindfetch::simple

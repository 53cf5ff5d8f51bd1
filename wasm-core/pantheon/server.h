#pragma once

#include "scheme/server.h"

namespace blindfetch::pantheon {

ServerScheme server_scheme();

}  // namespace blindfetch::pantheon

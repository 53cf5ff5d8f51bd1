#pragma once

#include "scheme/server.h"

namespace blindfetch::spiral {

ServerScheme server_scheme();

}  // namespace blindfetch::spiral

#pragma once

#include "scheme/server.h"

namespace blindfetch::whispir {

ServerScheme server_scheme();

}  // namespace blindfetch::whispir

#pragma once

#include "scheme/server.h"

namespace blindfetch::fastpir {

class Params;

std::unique_ptr<Table> open_table(const Params& params);

ServerScheme server_scheme();

}  // namespace blindfetch::fastpir

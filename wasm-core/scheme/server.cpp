// The register of servers.
#include "scheme/server.h"

#include "doublepir/server.h"
#include "fastpir/server.h"
#include "packed/server.h"
#include "pantheon/server.h"
#include "search/server.h"
#include "simple/server.h"
#include "spiral/server.h"
#include "whispir/server.h"

namespace blindfetch {

Status check_run(const Shape& shape, const Costs& costs, u64 first_row, size_t bytes) {
  const u64 write_unit = costs.write_unit;
  const u64 row_bytes = costs.tag_bytes + shape.row_bytes;
  const u64 count = bytes / row_bytes;
  if (bytes % row_bytes != 0 || first_row > shape.rows || count > shape.rows - first_row ||
      first_row % write_unit != 0 || (count % write_unit != 0 && first_row + count != shape.rows)) {
    return Error{"INVALID_ARGUMENT", "Rows are written in whole, aligned runs within the table."};
  }
  return Done{};
}

std::span<const ServerScheme> server_schemes() {
  static const ServerScheme schemes[] = {spiral::server_scheme<spiral::kPlain>(),
                                         spiral::server_scheme<spiral::kPack>(),
                                         spiral::server_scheme<spiral::kStream>(),
                                         spiral::server_scheme<spiral::kStreamPack>(),
                                         whispir::server_scheme(),
                                         pantheon::server_scheme(),
                                         fastpir::server_scheme(),
                                         packed::server_scheme(),
                                         simple::server_scheme(),
                                         doublepir::server_scheme()};
  return schemes;
}

Result<const ServerScheme*> find_scheme(std::string_view name) {
  // No dataset's records are served by these, so they are not listed.
  static const ServerScheme for_indexes[] = {search::scores_scheme(), search::rows_scheme()};
  for (const ServerScheme& scheme : for_indexes) {
    if (name == scheme.name) return &scheme;
  }
  std::string known;
  for (const ServerScheme& scheme : server_schemes()) {
    if (name == scheme.name) return &scheme;
    known += std::string(", ") + scheme.name;
  }
  return Error{"UNSUPPORTED", "There is no scheme named \"" + std::string(name) +
                                  "\". Use one of: auto" + known + "."};
}

}  // namespace blindfetch

// The register of clients.
#include "scheme/client.h"

#include "doublepir/client.h"
#include "fastpir/client.h"
#include "packed/client.h"
#include "pantheon/client.h"
#include "search/client.h"
#include "simple/client.h"
#include "spiral/client.h"
#include "whispir/client.h"

namespace blindfetch {

Result<std::unique_ptr<Client>> open_client(std::string_view scheme, const Shape& shape,
                                            const Parameters& parameters) {
  for (const spiral::Variant* variant : spiral::kVariants) {
    if (scheme == variant->name) return spiral::open_client(*variant, shape, parameters);
  }
  if (scheme == "whispir") return whispir::open_client(shape, parameters);
  if (scheme == "pantheon") return pantheon::open_client(shape, parameters);
  if (scheme == "fastpir") return fastpir::open_client(shape, parameters);
  if (scheme == "packed") return packed::open_client(shape, parameters);
  if (scheme == "simple") return simple::open_client(shape, parameters);
  if (scheme == "double") return doublepir::open_client(shape, parameters);
  if (scheme == "search-scores") return search::open_scores_client(shape, parameters);
  if (scheme == "search-rows") return search::open_rows_client(shape, parameters);
  return Error{"UNSUPPORTED", "This client has no scheme named \"" + std::string(scheme) +
                                  "\"; a newer release may have it."};
}

}  // namespace blindfetch

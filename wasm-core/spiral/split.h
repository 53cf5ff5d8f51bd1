// A shard is a run of columns. It takes the first folds, which stay within the run. The last ones
// are left to `combine`, with GSW encodings that the first shard passes on. These are the same
// operations as a whole table's, so the reply has the same bytes.
#pragma once

#include "spiral/workspace.h"

namespace blindfetch::spiral {

// The answer of a shard, whose columns have been folded as far as it folds them.
Bytes write_part(const Params& p, const Workspace& work);

}  // namespace blindfetch::spiral

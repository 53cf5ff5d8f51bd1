#!/usr/bin/env bash
# Sets up and builds the addon, the WASM client, the CLI and the web app.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"

set_up "${BUILD_TOOLS[@]}"
build_product

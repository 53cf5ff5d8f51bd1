#!/usr/bin/env bash
# Plays the browser journeys and a tour of the demo data, and saves videos and screenshots.
# Arguments go to `playwright test`.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"

set_up "${BUILD_TOOLS[@]}" curl ca-certificates ffmpeg
need_browser
lend_ffmpeg
build_product
build_demo_data

rm -rf recordings
VIDEOS=$PWD/recordings/videos SCREENSHOTS=$PWD/recordings/screenshots playwright test "$@"
say 'The videos and screenshots are in recordings/'

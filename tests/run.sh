#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest.
set -euo pipefail
# shellcheck source=.ci/bootstrap.sh
source "$(dirname "$0")/../.ci/bootstrap.sh"

need_to_build libgtest-dev redis-server parallel gnuplot-nox zstd python3-jsonschema python3-numpy time \
  dpkg-dev file fonts-noto-core fonts-noto-cjk
build "$root/build" all -DBUILD_TESTING=ON
ctest --test-dir "$root/build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"

#!/usr/bin/env bash
# Usage: tests/run.sh [--quick] [options of ctest]
# Installs what is missing, builds, and runs the tests. --quick leaves out the slow ones.
set -euo pipefail
# shellcheck source=.ci/bootstrap.sh
source "$(dirname "$0")/../.ci/bootstrap.sh"

options=()
for word; do
  if [[ $word == --quick ]]; then options+=(--label-exclude slow); else options+=("$word"); fi
done

# shellcheck disable=SC2119
need_to_test
build "$root/build" all -DBUILD_TESTING=ON
# Several tests mostly wait for a real server, so one more test than there are cores keeps all the cores busy.
ctest --test-dir "$root/build" --parallel "$(($(nproc) + 1))" --output-on-failure --no-tests=error "${options[@]}"

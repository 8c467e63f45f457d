#!/usr/bin/env bash
# Usage: scenarios/run.sh [SCENARIO] [options of `ttlsim run`]
# Installs what is missing, builds, runs a scenario, and draws it into results/NAME, replacing the last
# run of that name.
set -euo pipefail
# shellcheck source=.ci/bootstrap.sh
source "$(dirname "$0")/../.ci/bootstrap.sh"

if [[ ${1:-} == -h || ${1:-} == --help ]]; then
  sed -n '2,4s/^# //p' "$0"
  exit
fi
scenario=twitter-cluster4
if (($#)) && [[ $1 != --* ]]; then
  scenario=$1
  shift
fi
shipped=$root/scenarios/${scenario%.json}.json
[[ -e $scenario || ! -e $shipped ]] || scenario=$shipped
if [[ ! -e $scenario ]]; then
  echo "There is no scenario $scenario. Name a file, or one of those in $root/scenarios." >&2
  exit 2
fi
binaries=${TTLSIM_BUILD:-$root/build}
out=${TTLSIM_RESULTS:-$root/results}/$(basename "$scenario" .json)

# shellcheck disable=SC2119
need_to_build
build "$binaries" schema # The program, and the one other thing that `cmake --install` needs built.
"$binaries/ttlsim" run "$scenario" --out "$out" --overwrite "$@"
echo
"$binaries/ttlsim-plot" "$out"

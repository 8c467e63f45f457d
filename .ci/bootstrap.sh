# shellcheck shell=bash
# Shared by scenarios/run.sh, tests/run.sh and .ci/run: installs what is missing, and builds.

root=$(cd -P "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs those of the named Debian packages that are missing.
need() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. The equivalents of these must be present: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing the missing packages: ${missing[*]}" >&2
  if (($(id -u) != 0)); then
    command -v sudo >/dev/null || {
      echo "That needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    }
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# What ttlsim needs to build and plot, and any further packages that are named.
need_to_build() {
  need g++ make cmake pkgconf libboost-dev libboost-program-options-dev nlohmann-json3-dev libfmt-dev \
    libpcg-cpp-dev libxxhash-dev zlib1g-dev libzstd-dev libhiredis-dev liblua5.4-dev liblzf-dev libisal-dev \
    libcrcutil-dev python3-matplotlib python3-pandas "$@"
}

need_to_test() {
  need_to_build libgtest-dev redis-server parallel gnuplot-nox zstd python3-jsonschema python3-numpy time \
    prometheus dpkg-dev file fonts-noto-core fonts-noto-cjk "$@"
}

# From release 21 clang-tidy skips system headers, and is several times as fast.
export linters=(clang-format-19 clang-tidy-22 flake8 mypy shellcheck)
export with_clang=(-DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_BUILD_TYPE=None -DTTLSIM_MERGE_FOLDERS=ON)

# Turns the output of make into a line for each step, and one every 15 seconds while a step lasts.
show_progress() {
  local line status start=$SECONDS
  while true; do
    status=0
    IFS= read -r -t 15 line || status=$?
    if ((status > 128)); then
      echo "  still building, after $((SECONDS - start)) s"
    elif ((status != 0)); then
      return
    elif [[ $line =~ Building\ CXX.*/([a-z_]+)\.dir/ ]]; then
      echo "  compiling ${BASH_REMATCH[1]}"
    elif [[ $line =~ Linking\ CXX\ executable\ (\.\./)?(.*) ]]; then
      echo "  linking ${BASH_REMATCH[2]}"
    elif [[ ! $line =~ ^\[\ *[0-9]+%\] ]]; then
      echo "$line"
    fi
  done
}

# configure FOLDER [CMAKE OPTION...]
configure() {
  cmake -S "$root" -B "$1" --log-level=WARNING "${@:2}" >/dev/null
}

# build FOLDER TARGET [CMAKE OPTION...]
build() {
  local folder=$1 target=$2
  shift 2
  echo "Building in $folder. The first build takes a minute or more." >&2
  configure "$folder" "$@"
  cmake --build "$folder" --target "$target" --parallel "$(nproc)" | show_progress >&2
}

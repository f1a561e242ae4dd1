# shellcheck shell=bash disable=SC2154 # setup.sh, which is sourced first, sets $root.
# The portable build: a compiler and libraries from conda-forge, which need only an old glibc. It
# makes the archives, and serves systems whose own packages are too old. All of it stays in
# build/portable.

readonly OLDEST_GLIBC=2.28
portable=$root/build/portable

in_version_order() {
  printf '%s\n' "$@" | sort --version-sort --check=quiet
}

# Debian 12 has glibc 2.36, and the oldest compiler and libraries that will do.
system_is_too_old() {
  ! in_version_order 'glibc 2.36' "$(getconf GNU_LIBC_VERSION)"
}

# Says what the portable build lacks on this machine, if anything.
portable_obstacle() {
  if [[ $(uname -m) != x86_64 ]]; then
    echo "an x86-64 processor"
  elif ! command -v apt-get >/dev/null; then
    echo "apt-get, as on Debian and Ubuntu"
  elif ! command -v micromamba >/dev/null && [[ ! -f $portable/libraries/.list ]]; then
    echo "micromamba on the PATH"
  fi
}

# conda-forge has no libcsv, Chart.js or VkFFT. They are a small static library, a script and a
# header, so those of a newer release serve any system. They come from the system's own mirror.
fill_debian() {
  local origin uri release names state=$1/apt
  read -r origin uri < <(
    # shellcheck disable=SC2016 # These are apt's own fields.
    apt-get indextargets --format '$(LABEL) $(REPO_URI)' 'Identifier: Packages' |
      grep -E '^(Debian|Ubuntu) [^ ]+$' | grep -v security
  ) || fail "apt knows no mirror of Debian or Ubuntu: run apt-get update"
  [[ $origin == Debian ]] && release='bookworm main' || release='noble main universe'
  local apt=(apt-get -qq -o APT::Sandbox::User=root)
  mkdir "$1"
  if system_is_too_old; then
    mkdir -p "$state/lists/partial"
    echo "deb $uri $release" >"$state/sources.list"
    apt+=(-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
      -o Dir::State::Lists="$state/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$state")
    "${apt[@]}" update
  fi
  mapfile -t names <"$2"
  (cd "$1" && "${apt[@]}" download "${names[@]}")
  find "$1" -maxdepth 1 -name '*.deb' -exec dpkg --extract {} "$1" \; -delete
  rm -rf "$state"
}

fill_tools() {
  CONDA_OVERRIDE_GLIBC=$OLDEST_GLIBC conda_create "$1" --file "$2" "${@:3}"
}

# They are told that they live at the root, so the OpenCL loader reads /etc/OpenCL/vendors, and
# OpenSSL on another machine reads no settings from a folder that anyone there could make.
fill_libraries() {
  local package
  fill_tools "$1" "$2" --relocate-prefix /
  mkdir -p "$1/licenses"
  sed -n 's/^ *"extracted_package_dir": "\(.*\)",$/\1/p' "$1"/conda-meta/*.json |
    while read -r package; do
      [[ ! -d $package/info/licenses ]] || cp -r "$package/info/licenses" "$1/licenses/${package##*/}"
    done
  cp -r "$1"/share/licenses/* "$1/licenses"
}

fill_cpu() {
  fill_tools "$@"
}

# provide_portable PART... fills each folder that is missing or whose list has changed.
provide_portable() {
  local part list
  mkdir -p "$portable"
  (
    flock 9
    for part in "$@"; do
      list=$root/scripts/packages/portable-$part.txt
      cmp --silent "$list" "$portable/$part/.list" && continue
      echo "Fetching the portable build's $part into $portable/$part"
      rm -rf "${portable:?}/$part"
      [[ $part == cpu ]] || rm -rf "$portable/program"
      "fill_$part" "$portable/$part" "$list"
      cp "$list" "$portable/$part/.list"
    done
  ) 9>"$portable/.lock" >&2 </dev/null
}

# Turns build_target to the portable build.
use_portable_build() {
  provide_portable debian tools libraries
  # shellcheck disable=SC2034 # build_target reads them.
  build=$portable/program toolchain=(-Wno-author --toolchain "$root/cmake/portable.cmake")
  build_path=$portable/libraries/bin:$portable/tools/bin:$build_path
}

# For a system with no PoCL, since the one that it offers may not know a newer processor. It comes
# beside the system's drivers. A list of them must name NVIDIA's too, in case no ICD file does.
use_portable_cpu_driver() {
  [[ ! -e /etc/OpenCL/vendors/pocl.icd ]] || return 0
  install_packages linker
  provide_portable cpu
  # With its default way of running work-groups, the bounded engine fails its self-test.
  export POCL_WORK_GROUP_METHOD=${POCL_WORK_GROUP_METHOD:-cbs}
  export OCL_ICD_FILENAMES=${OCL_ICD_FILENAMES:-libnvidia-opencl.so.1}
  OCL_ICD_FILENAMES+=:$(<"$portable/cpu/etc/OpenCL/vendors/pocl.icd")
}

#!/bin/sh
# Builds the Python package around a compiler for amd64 or arm64: wheel.sh VERSION ARCH COMPILER DIR
set -eu
root=$(dirname "$0")/..
"$root/scripts/setup.sh" python >&2
case $2 in
  amd64) machine=x86_64 ;;
  arm64) machine=aarch64 ;;
esac

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$root/python/gpu2cpu" "$root/python/pyproject.toml" "$root/LICENSE" "$work"
cp "$root/docs/python.md" "$work/README.md"
install -D "$3" "$work/gpu2cpu/bin/gpu2cpu"
# What `git describe` adds to a tag is a local version to Python.
echo "$1" | sed -E '/\+/!s/-([0-9]+-g|dirty)/+\1/' >"$work/VERSION"

python=$root/bin/python/bin/python
"$python" -m pip wheel --quiet --no-index --no-deps --no-build-isolation --wheel-dir "$work/out" "$work"
# The compiler is a static program, and the package has no extension module.
"$python" -m wheel tags --remove --platform-tag "manylinux_2_17_$machine" "$work"/out/*.whl >/dev/null
mv "$work"/out/*.whl "$4"

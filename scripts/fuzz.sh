#!/bin/sh
# Runs each of the module's fuzz targets for the given time, such as 10m.
set -eu
for package in $(go list ./...); do
  for target in $(go test -list '^Fuzz' "$package" | grep '^Fuzz'); do
    go test -run '^$' -fuzz "^$target\$" -fuzztime "$1" "$package"
  done
done

#!/usr/bin/env bash
# Runs a test program's SmallRuns under Oclgrind, and fails on anything that it reports.
set -euo pipefail
log=$(mktemp)
trap 'rm -f "$log"' EXIT

EXPECTED_PLATFORM=Oclgrind oclgrind --check-api --data-races --uniform-writes --log "$log" \
  "$1" --gtest_filter='SmallRuns.*'
if [[ -s $log ]]; then
  head -n 60 "$log"
  exit 1
fi

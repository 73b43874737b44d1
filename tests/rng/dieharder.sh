#!/usr/bin/env bash
# dieharder.sh RNG_WORDS ENGINE TEST...: each dieharder test must pass, or for the biased engine must fail.
set -eu
words=$1
engine=$2
shift 2

for test in "$@"; do
  report=$("$words" "$engine" | dieharder -g 200 -d "$test" | grep -E 'PASSED|WEAK|FAILED')
  echo "$report"
  if [[ $engine == biased ]]; then [[ $report == *FAILED* ]]; else [[ $report != *FAILED* ]]; fi
done

#!/usr/bin/env bash
# cadge-bench runs each library whose module was built, on cadge and on its own threads. A run fails
# unless the other kind of threads gives the same output.
set -euo pipefail

status=77 # Automake's skip
for library in fftw jxl; do
    [[ -f bench/run-$library.so ]] || continue
    rows=$(bench/cadge-bench compare --format csv --schedulers cadge,own-threads --workers 2 \
        --repeat 1 "$library") || { echo "$rows" && exit 1; }
    grep -q "^$library/nested.*,cadge,2,ok," <<<"$rows"
    grep -q "^$library/nested.*,own-threads,2,ok," <<<"$rows"
    status=0
done
exit "$status"

#!/bin/bash
# The second half of ./run demo: compares the collectors, then draws a live heap.
set -euo pipefail
cd "$(dirname "$0")/.."
out=results/demo

# An earlier demo that ran to its end is kept beside the new one; one that was cut short resumes.
if [ -e $out/report.html ] || { [ -e $out ] && [ build/lib/petri/sources.sha256 -nt $out/lock.ini ]; }; then
  mv --backup=numbered -T $out $out.earlier
fi

sed -n '/^; /!q; s/^; //p' experiments/demo.ini
echo
build/bin/petri experiment experiments/demo.ini --out $out >/dev/null
build/bin/petri run configs/graphs/objects.ini graph.file=$out/heap.svg >/dev/null
echo "The picture of a live heap is $out/heap.svg" >&2
build/bin/petri run configs/collectors/g1.ini replay.file=$out/g1.html >/dev/null
build/bin/petri run configs/collectors/cms.ini replay.file=$out/replay.html replay.beside=$out/g1.html >/dev/null
echo "A replay of CMS beside G1 is $out/replay.html" >&2

# The tables and the findings come last, where they stay on the screen.
echo
build/bin/petri report $out 2>/dev/null

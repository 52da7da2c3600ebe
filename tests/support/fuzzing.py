"""Builds and runs libFuzzer targets, for ./run soak."""

import os
from pathlib import Path
from typing import Sequence

import harness

SECONDS = int(os.environ.get("PETRI_FUZZ_SECONDS", "600"))


def fuzz(name: str, sources: Sequence[Path], seeds: Sequence[Path], packages: Sequence[str] = (),
         flags: Sequence[harness.Argument] = ()) -> str:
    """Returns what went wrong, or nothing. The sources, which define LLVMFuzzerTestOneInput, are
    instrumented; what they lack comes from libpetri. Inputs are kept in build/fuzz/."""
    program = harness.BUILD / "fuzz" / name
    corpus = program.with_suffix(".corpus")
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed.read_bytes())

    libraries = harness.run("pkg-config", "--cflags", "--libs", "glib-2.0", *packages).stdout
    result = harness.run(
        "clang", "-O1", "-g", "-w", "-D_GNU_SOURCE", "-fsanitize=fuzzer,address,undefined",
        "-fno-sanitize-recover=all", "-Icore/include", "-Icore", "-Iplugins/include", *flags,
        *sources, "-o", program, "-Lbuild/lib", "-lpetri", "-Wl,-rpath,$ORIGIN/../lib",
        *libraries.split(), "-lm", cwd=harness.ROOT)
    if result.returncode == 0:
        result = harness.run(program, f"-max_total_time={SECONDS}", "-timeout=10",
                             "-rss_limit_mb=1024", "-seed=1", corpus, cwd=program.parent,
                             env={"G_SLICE": "always-malloc", "G_DEBUG": "fatal-warnings"},
                             timeout=SECONDS + 120)
    return result.stderr[-6000:] if result.returncode != 0 else ""

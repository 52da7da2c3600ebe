"""Classic races, put into the shipped collectors by making one file's atomic operation plain."""

from pathlib import Path
from typing import NamedTuple

import harness

SWAP = "__atomic_compare_exchange_n"

# What a careless author might write instead of each atomic operation.
BLIND_STORE = f"{SWAP}(place, expected, value, ...)=(*(place) = (value), 1)"
TEST_THEN_STORE = """(place, expected, value, ...)=({{ \
    __auto_type found = *(volatile __typeof__ (*(place)) *) (place); \
    int is_equal = found == *(expected); \
    if (is_equal) *(place) = {}; else *(expected) = found; \
    is_equal; }})"""
PLAIN_SWAP = SWAP + TEST_THEN_STORE.format("(value)")
PLAIN_C11_SWAP = "__atomic_compare_exchange" + TEST_THEN_STORE.format("*(value)")
PLAIN_OR = """__atomic_fetch_or(place, bits, ...)=({ \
    __auto_type found = *(place); *(place) = found | (bits); found; })"""


class Race(NamedTuple):
    collector: str
    text: str  # finds the file, in the collector or else in the toolkit
    macro: str


RACES = {
    "healing-by-a-plain-store": Race("shenandoah", f"{SWAP} (access->slot", BLIND_STORE),
    "copying-an-object-twice": Race("shenandoah", f"{SWAP} (&object->header", PLAIN_SWAP),
    "updating-over-a-store": Race("shenandoah", f"{SWAP} (slot", PLAIN_SWAP),
    "bumping-a-shared-top": Race("shenandoah", f"{SWAP} (&region->top", PLAIN_SWAP),
    "a-racy-logging-bit": Race("lxr", "petri_barrier_log_slot (", PLAIN_OR),
    "taking-a-range-twice": Race("lxr", "atomic_compare_exchange_weak (&nursery", PLAIN_C11_SWAP),
}


def list_sources(folder: str) -> list[Path]:
    return sorted((harness.ROOT / "gc-plugins" / folder).rglob("*.c"))


def find_source(race: Race) -> Path:
    for source in list_sources(race.collector) + list_sources("toolkit"):
        if race.text in source.read_text():
            return source
    raise AssertionError(f"{race.collector} no longer has {race.text!r}")


def build(name: str, folder: Path) -> Path:
    """Returns the collector with that race. It keeps its name, and so its settings."""
    race = RACES[name]
    source = find_source(race)
    objects = [harness.BUILD / f"objects/{race.collector}/{each.relative_to(harness.ROOT)}.o"
               for each in list_sources(race.collector) if each != source]
    plugin = folder / name / f"{race.collector}.so"
    plugin.parent.mkdir(parents=True, exist_ok=True)
    result = harness.run(
        "gcc", "-std=gnu11", "-O2", "-g", "-w", "-shared", "-fPIC", "-fvisibility=hidden",
        "-D_GNU_SOURCE", "-fno-strict-aliasing", f"-D{race.macro}", f"-I{harness.BUILD}/include",
        "-o", plugin, source, *objects, harness.BUILD / "lib/libpetri-toolkit.a", "-lm",
        *harness.run("pkg-config", "--cflags", "--libs", "glib-2.0").stdout.split())
    assert result.returncode == 0, result.stderr
    return plugin

"""The bundled workloads, at their small size."""

import configparser
from dataclasses import dataclass

import harness


@dataclass
class Workload:
    name: str
    command: list[str]  # what follows the VM's options
    checksum: str


def describe(section: configparser.SectionProxy) -> Workload:
    path = harness.class_path(harness.BUILD / "lib/petri" / section["class-path"],
                              section.get("libraries", ""))
    checksums = dict(pair.split("=") for pair in section["checksums"].split())
    return Workload(section.name, ["-cp", path, section["main"], "small", "1"], checksums["small"])


def read() -> list[Workload]:
    file = configparser.ConfigParser()
    file.read(harness.ROOT / "experiments/workloads/workloads.ini")
    return [describe(file[name]) for name in file.sections() if "checksums" in file[name]]

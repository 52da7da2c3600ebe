"""Makes an installed tree independent of its machine, for `scons dist`."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

# Every Linux has these, and the JDK must find the system's own.
EVERYWHERE = re.compile(r"lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+|z)\.so")
SYSTEM_JARS = "/usr/share/java"
# Graphviz loads these from the folder graphviz/ beside libgvc, as the index there tells it.
GRAPHVIZ_PLUGINS = r"^libgvplugin_(?:core|dot_layout|pango)\.so\S*"

FIRST_JAVA = """\
#!/bin/sh
# link-jdks puts the JDK's own launcher in this script's place.
java=$(readlink -f "$0")
"${java%/*}/../../lib/petri/link-jdks" --once && exec "$java" "$@"
"""


def ask(*command: Any) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def list_libraries(binaries: list[Path], home: Path) -> set[Path]:
    """Those that the binaries load, directly or not, and that must be carried."""
    paths = map(Path, re.findall(r"=> (/.*) \(0x", ask("ldd", *binaries)))
    return {path for path in paths
            if not EVERYWHERE.match(path.name) and not path.resolve().is_relative_to(home)}


def carry_graphviz_index(home: Path) -> list[Path]:
    """Returns the plugins that it names."""
    folder = Path(ask("pkg-config", "--variable=libdir", "libgvc").strip(), "graphviz")
    index = max(folder.glob("config*"))
    entries = re.findall(rf"({GRAPHVIZ_PLUGINS})(.*?^}}\n)", index.read_text(), re.M | re.S)
    (home / "lib/graphviz").mkdir()
    (home / "lib/graphviz" / index.name).write_text("".join(map("".join, entries)))
    return [folder / name for name, _ in entries]


def carry_jars(home: Path) -> list[Path]:
    """Those that the workloads and configs name. They then name the copies."""
    folder, jars = home / "lib/petri/java", set()
    for config in home.rglob("*.ini"):
        text = config.read_text()
        jars.update(re.findall(rf"{SYSTEM_JARS}/[\w.-]+\.jar", text))
        config.write_text(text.replace(SYSTEM_JARS, os.path.relpath(folder, config.parent)))
    folder.mkdir()
    for jar in jars:
        shutil.copy(jar, folder)
    return [Path(jar) for jar in jars]


def carry_licences(libraries: list[Path], folder: Path) -> None:
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    owners = ask("dpkg-query", "--search", *(f"*/{path.resolve().name}" for path in libraries))
    packages = sorted(set(re.findall(r"^[^:\s]+:?\w*(?=: /)", owners, re.M)))
    (folder / "sources.txt").write_text(
        ask("dpkg-query", "--show", "-f", "${source:Package} ${source:Version}\n", *packages))
    for name in (package.split(":")[0] for package in packages):
        shutil.copy(f"/usr/share/doc/{name}/copyright", folder / name)


def make_portable(home: Path, binaries: list[Path]) -> None:
    plugins = carry_graphviz_index(home)
    libraries = list_libraries([*binaries, *plugins], home.resolve())
    for paths, folder in [(libraries, "lib"), (plugins, "lib/graphviz")]:
        for path in paths:
            copy = shutil.copy(path, home / folder)
            ask("patchelf", "--set-rpath", "$ORIGIN" if folder == "lib" else "$ORIGIN/..", copy)
    carry_licences([*libraries, *plugins, *carry_jars(home)], home / "share/licences")

    java = home / "jdk/bin/java"
    java.parent.mkdir()
    java.write_text(FIRST_JAVA)
    java.chmod(0o755)

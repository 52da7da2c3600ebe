"""`scons install`, `deb` and `dist`. The build folder already has the shape of an installation."""

import gzip
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import jdk
import petri_dist

ROOT = Path(__file__).resolve().parent.parent
BUILT = ["bin/*", "lib/lib*.so", "lib/petri", "lib/pkgconfig", "include", "share", "jdk/lib/server",
         *(f"lib/libpetri-{helper}.a" for helper in ["toolkit", "live-heap", "object-events"])]
SHARED = ["README.md", "docs", "configs", "experiments/*.ini"]

PACKAGE_HOME = "usr/lib/petri"
PACKAGE_LINKS = {"usr/bin/petri": "bin/petri", "usr/bin/petri-java": "jdk/bin/java",
                 "usr/share/doc/petri/manual": "share/petri/docs",
                 "usr/share/bash-completion/completions/petri":
                 "share/bash-completion/completions/petri"}
ANY_JDK = " | ".join(f"openjdk-{version}-jdk-headless" for version in jdk.VERSIONS)

# The JDKs are laid out on the user's machine, and again whenever one comes or goes.
PACKAGE_SCRIPTS = {
    "triggers": "interest-noawait /usr/lib/jvm\n",
    "postinst": f"""\
#!/bin/sh
env -u JAVA_HOME /{PACKAGE_HOME}/lib/petri/link-jdks || [ "$1" = triggered ]
""",
    "prerm": f"""\
#!/bin/sh
set -e
cd /{PACKAGE_HOME}
rm -rf jdk-[0-9][0-9] jdk/bin jdk/lib/jvm.cfg jdk/lib/.lock
find jdk -type l -delete
"""}
CONTROL = """\
Package: petri
Version: {version}
Architecture: amd64
Maintainer: Petri <root@localhost>
Section: devel
Priority: optional
Installed-Size: {kilobytes}
Depends: {dependencies}
Suggests: slurm-client
Description: Java virtual machine for research and teaching
 Petri runs the OpenJDK class library. Its garbage collectors, allocators,
 class-loader policies, engines and observers are plugins that a config file
 chooses, and the petri command runs and reproduces experiments on them.
"""


def read_version() -> str:
    header = (ROOT / "core/include/petri/vm.h").read_text()
    return str(re.findall(r'PETRI_VERSION "(.*)"', header)[0])


def list_packages(purpose: str) -> list[str]:
    lines = [line.split() for line in (ROOT / "packages.txt").read_text().splitlines()]
    return [package for words in lines if words[:1] == [purpose] for package in words[1:]]


def replace_file(source: str, target: str) -> None:
    """Unlinks first, so that a Petri that is running keeps the files it has mapped."""
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    Path(target).unlink(missing_ok=True)
    shutil.copy(source, target)


def copy_matches(source: Path, patterns: list[str], target: Path) -> None:
    for path in (path for pattern in patterns for path in source.glob(pattern)):
        copy = target / path.relative_to(source)
        if path.is_dir():
            shutil.copytree(path, copy, copy_function=replace_file, dirs_exist_ok=True,
                            ignore=shutil.ignore_patterns("SConscript"))
        else:
            replace_file(str(path), str(copy))


def copy_tree(build: Path, prefix: Path) -> None:
    copy_matches(build, BUILT, prefix)
    copy_matches(ROOT, SHARED, prefix / "share/petri")


def install(build: Path, jdks: list[Path], prefix: Path) -> None:
    copy_tree(build, prefix)
    jdk.write_overlays(jdks, prefix)


def strip_binaries(home: Path) -> list[Path]:
    binaries = [home / "bin/petri", *home.glob("lib/**/*.so"), home / "jdk/lib/server/libjvm.so"]
    subprocess.run(["strip", "--strip-debug", *binaries], check=True)
    return binaries


def find_library_packages(stage: Path, binaries: list[Path]) -> list[str]:
    (stage.parent / "control").write_text("")
    answer = subprocess.run(
        ["dpkg-shlibdeps", "-O", "--warnings=0", *binaries],
        cwd=stage.parent.parent, check=True, stdout=subprocess.PIPE, text=True)
    return answer.stdout.strip().removeprefix("shlibs:Depends=").split(", ")


def link_into_system(stage: Path, home: Path) -> None:
    files = {
        "usr/share/man/man1/petri.1.gz":
        gzip.compress((home / "share/man/man1/petri.1").read_bytes(), mtime=0),
        "usr/share/pkgconfig/petri.pc": (home / "lib/pkgconfig/petri.pc").read_bytes().replace(
            b"${pcfiledir}/../..", b"/" + PACKAGE_HOME.encode())}
    for name in [*files, *PACKAGE_LINKS]:
        (stage / name).parent.mkdir(parents=True, exist_ok=True)
    for name, contents in files.items():
        (stage / name).write_bytes(contents)
    for name, target in PACKAGE_LINKS.items():
        (stage / name).symlink_to("../" * name.count("/") + f"{PACKAGE_HOME}/{target}")


def write_package(build: Path, package: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="petri-deb-") as scratch:
        stage = Path(scratch, "debian/petri")
        home = stage / PACKAGE_HOME
        copy_tree(build, home)
        link_into_system(stage, home)
        (stage / "DEBIAN").mkdir()
        for name, text in PACKAGE_SCRIPTS.items():
            (stage / "DEBIAN" / name).write_text(text)
            (stage / "DEBIAN" / name).chmod(0o755 if text.startswith("#!") else 0o644)
        dependencies = [*find_library_packages(stage, strip_binaries(home)), ANY_JDK,
                        *list_packages("compile"), *list_packages("use")]
        size = sum(path.lstat().st_size for path in stage.rglob("*"))
        (stage / "DEBIAN/control").write_text(CONTROL.format(
            version=read_version(), kilobytes=size // 1024, dependencies=", ".join(dependencies)))
        subprocess.run(["chmod", "-R", "u=rwX,go=rX", stage], check=True)
        subprocess.run(["dpkg-deb", "--root-owner-group", "-Zgzip", "--build", stage, package],
                       check=True)


def write_archive(build: Path, archive: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="petri-dist-") as scratch:
        home = Path(scratch, f"petri-{read_version()}")
        copy_tree(build, home)
        petri_dist.make_portable(home, strip_binaries(home))
        subprocess.run(["tar", "--owner=0", "--group=0", "--mode=u=rwX,go=rX", "-czf", archive,
                        "-C", scratch, home.name], check=True)


def add_targets(env: Any, prefix: str) -> None:
    build, jdks = Path(env.Dir("$BUILD").abspath), [Path(home) for home in env["JDKS"]]
    target = Path(env.GetLaunchDir(), Path(prefix).expanduser())
    package = build / f"petri_{read_version()}_amd64.deb"
    archive = build / f"petri-{read_version()}-linux-x86_64.tar.gz"
    actions = {"install": lambda **unused: install(build, jdks, target),
               "deb": lambda **unused: write_package(build, package),
               "dist": lambda **unused: write_archive(build, archive)}
    for name, action in actions.items():
        env.AlwaysBuild(
            env.Alias(name, env.Alias("products"), env.Action(action, f"Making {name}")))

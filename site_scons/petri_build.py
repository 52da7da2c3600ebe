"""The kinds of product that Petri is built from. SConstruct describes how to call them."""

import functools
import hashlib
import os
import subprocess
from pathlib import Path
from typing import Any, Optional, Sequence

from SCons.Action import Action
from SCons.Errors import UserError
from SCons.Script import COMMAND_LINE_TARGETS, DefaultEnvironment, SetOption

import jdk

COMPILE_FLAGS = [
    "-std=gnu11", "-O2", "-g", "-pipe", "-pthread", "-fPIC", "-D_GNU_SOURCE",
    "-fno-semantic-interposition", "-ftls-model=initial-exec", "-fno-strict-aliasing",
    "-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter", "-Wno-missing-field-initializers",
]
LINK_FLAGS = ["-pthread", "-Wl,--as-needed", "-Wl,-O1", "-Wl,-z,noexecstack"]
LIBRARY_LINK_FLAGS = ["-Wl,-Bsymbolic-functions", "-Wl,-z,defs"]
PUBLIC_HEADERS = ["#core/include", "#plugins/include", "#gc-plugins/toolkit/include"]
# So that every JDK can run the classes, whichever compiled them.
OLDEST_JAVA = ["-source", "17", "-target", "17", "-Xlint:-options"]
PASSED_VARIABLES = ["PATH", "HOME", "TMPDIR", "CPATH", "LIBRARY_PATH", "LD_LIBRARY_PATH"]
HIDDEN = "-fvisibility=hidden"


@functools.cache
def package_flags(package: str) -> Optional[list[str]]:
    """None if the package is not installed."""
    query = subprocess.run(["pkg-config", "--cflags", "--libs", package],
                           capture_output=True, text=True)
    return query.stdout.split() if query.returncode == 0 else None


def refuse_product(env: Any, file: Any, package: str, group: str) -> Any:
    """Every SConscript is read whatever is built, so only building this product may fail."""
    command = "./run test" if group == "tests" else "./run build"
    message = f"$TARGET needs the library {package}, which is missing: {command} installs it"
    return env.Command(file, [], Action(lambda target, source, env: 1, message))


def find_sources(env: Any, sources: Sequence[Any], patterns: Sequence[str]) -> list[Any]:
    files = []
    for source in env.Flatten(sources):
        path = Path(env.Entry(source).abspath)
        if path.is_dir():
            found = sorted(file for pattern in patterns for file in path.rglob(pattern))
            files += [env.File(str(file)) for file in found]
        else:
            files.append(env.File(source))
    return files


def name_product(env: Any, name: str, product: Any, needs: Sequence[str], group: str) -> Any:
    env.Alias(name, [product, *(env.Alias(other) for other in needs)])
    env.Alias(group, env.Alias(name))
    return product


def list_flags(packages: Sequence[str]) -> list[str]:
    return [flag for package in ["glib-2.0", *packages] for flag in package_flags(package) or []]


def compile_objects(env: Any, name: str, sources: Sequence[Any], packages: Sequence[str] = (),
                    includes: Sequence[str] = (), flags: Sequence[str] = (HIDDEN,)) -> list[Any]:
    """Compiles sources into a folder of their own."""
    compiling = {
        "CPPPATH": [env.Dir(folder) for folder in [".", *includes, *PUBLIC_HEADERS]],
        "CCFLAGS": [*env["CCFLAGS"], *flags, *("-isystem" + flag[2:] for flag in
                                               list_flags(packages) if flag.startswith("-I"))],
    }
    objects = [env.Object(f"$BUILD/objects/{name}/{source.path}.o", source, **compiling)[0]
               for source in find_sources(env, sources, ["*.c", "*.S"])]
    for compiled in objects:
        compiled.attributes.shared = True
    return objects


def link_product(
    env: Any, builder: str, name: str, target: str, own_flags: Sequence[str],
    sources: Sequence[Any] = (".",), uses: Sequence[str] = (), packages: Sequence[str] = (),
    libraries: Sequence[str] = (), includes: Sequence[str] = (), needs: Sequence[str] = (),
    flags: Sequence[str] = (), link_flags: Sequence[str] = (), group: str = "products",
    objects: Sequence[Any] = (),
) -> Any:
    """Compiles sources, and links them and any other objects with a builder."""
    file = env.File(f"$BUILD/{target}")
    missing = [package for package in ["glib-2.0", *packages] if package_flags(package) is None]
    if missing:
        return name_product(env, name, refuse_product(env, file, missing[0], group), needs, group)

    external = list_flags(packages)
    objects = [*compile_objects(env, name, sources, packages, includes, [*own_flags, *flags]),
               *objects]
    folders = [flag[2:] for flag in external if flag.startswith("-L")]
    to_libraries = os.path.relpath(env.Dir("$BUILD/lib").abspath, file.dir.abspath)
    product = getattr(env, builder)(
        file, objects, SHLIBPREFIX="",
        LIBS=[*("petri" if helper == "core" else f"petri-{helper}" for helper in uses),
              *(flag[2:] for flag in external if flag.startswith("-l")), *libraries, "m"],
        LIBPATH=[*env["LIBPATH"], *folders],
        RPATH=[env.Literal(f"\\$$ORIGIN/{to_libraries}"), *folders],
        LINKFLAGS=[*env["LINKFLAGS"], *link_flags])
    return name_product(env, name, product, needs, group)


def core(env: Any, folder: str) -> Any:
    return link_product(env, "SharedLibrary", "core", "lib/libpetri.so", [], [folder],
                        includes=[folder])


def plugin(env: Any, name: str, *sources: Any, **options: Any) -> Any:
    return link_product(env, "SharedLibrary", name, f"lib/petri/plugins/{name}.so", [HIDDEN],
                        *sources, **options)


def static_helper(env: Any, name: str, *sources: Any, **options: Any) -> Any:
    return link_product(env, "StaticLibrary", name, f"lib/libpetri-{name}.a", [HIDDEN],
                        *sources, **options)


def shared_helper(env: Any, name: str, *sources: Any, **options: Any) -> Any:
    return link_product(env, "SharedLibrary", name, f"lib/libpetri-{name}.so", [],
                        *sources, **options)


def test_suite(env: Any, name: str, sources: Sequence[Any] = (".",), uses: Sequence[str] = (),
               packages: Sequence[str] = (), **options: Any) -> Any:
    return link_product(env, "Program", f"test-{name}", f"tests/{name}", ["-Itests/support"],
                        [sources, "#tests/support/suite.c"], uses, [*packages, "cunit"],
                        group="tests", **options)


def java_archive(env: Any, name: str, sources: Any, flags: Sequence[str] = (),
                 resources: Sequence[Any] = ()) -> Any:
    """A resource is named in the jar as it is from the SConscript's folder."""
    here = env.Dir(".")
    archive = env.Command(
        f"$BUILD/lib/petri/{name}.jar", find_sources(env, [sources], ["*.java"]),
        [Action("rm -rf $CLASSES && $JAVAC -J-XX:TieredStopAtLevel=1 -encoding UTF-8 "
                "$JAVA_FLAGS -d $CLASSES $SOURCES", "Compiling the classes of $TARGET"),
         Action("$JAR --create --no-compress --date=2000-01-01T00:00:00Z --file $TARGET "
                "-C $CLASSES . $RESOURCES", "Archiving $TARGET")],
        CLASSES=env.Dir(f"$BUILD/objects/{name}.classes"),
        JAVA_FLAGS=[*flags] if "--release" in flags else [*OLDEST_JAVA, *flags],
        RESOURCES=[word for file in resources for word in ("-C", here.path, here.rel_path(file))])
    env.Depends(archive, resources)
    env.Alias("products", env.Alias(f"{name}.jar", archive))
    return archive


def write_hash(target: Any, source: Any, env: Any) -> None:
    digest = hashlib.sha256()
    for file in source:
        digest.update(file.path.encode() + b"\0" + hashlib.sha256(file.get_contents()).digest())
    Path(target[0].abspath).write_text(digest.hexdigest() + "\n")


def source_hash(env: Any, sources: Sequence[str]) -> Any:
    """What lock.ini identifies this Petri by, however it was compiled."""
    patterns = ["*.[chS]", "*.def", "*.inc", "*.java", "*.ini", "*.js", "*.xsl", "*.template"]
    file = env.Command("$BUILD/lib/petri/sources.sha256", find_sources(env, sources, patterns),
                       Action(write_hash, "Hashing the sources"))
    return env.Alias("source-hash", file)


def overlays(env: Any) -> Any:
    """jdk/ for the default JDK, and jdk-NN/ for each version."""
    homes, build = [Path(home) for home in env["JDKS"]], Path(env.Dir("$BUILD").abspath)
    files = env.Command(
        ["$BUILD/jdk/bin/java", "$BUILD/jdk/lib/jvm.cfg"],
        [*(str(home / "release") for home in homes), env.Value(env["JDKS"]), "#tools/link-jdks"],
        Action(lambda target, source, env: jdk.write_overlays(homes, build),
               "Laying out the JDKs"))
    env.Alias("products", env.Alias("jdk", [
        files, env.InstallAs("$BUILD/lib/petri/link-jdks", "#tools/link-jdks")]))
    return files


def remove_stale_products(env: Any) -> None:
    """Plugins and suites are found by listing a folder, so one that lost its sources must go."""
    for folder in ["lib/petri/plugins", "tests"]:
        for path in Path(env.Dir(f"$BUILD/{folder}").abspath).glob("*"):
            if path.is_file() and not env.File(str(path)).has_builder():
                path.unlink()


def create_environment(sanitizer: str, named_jdks: str) -> Any:
    try:
        homes = jdk.find([Path(name) for name in named_jdks.split(":") if name], Path("build"))
    except jdk.Unusable as problem:
        raise UserError(problem) from None
    home = homes[0]
    env = DefaultEnvironment(
        tools=["gcc", "gnulink", "ar", "as", "textfile"],
        ENV={name: value for name, value in os.environ.items()
             if name in PASSED_VARIABLES or name.startswith("CCACHE_")},
        BUILD=f"#build/sanitize-{sanitizer.replace(',', '-')}" if sanitizer else "#build",
        JDK=str(home), JDKS=[str(each) for each in homes], IMPLICIT_COMMAND_DEPENDENCIES=False)
    env.Replace(
        JAVAC=env.File(str(home / "bin/javac")), JAR=env.File(str(home / "bin/jar")),
        CCFLAGS=[*COMPILE_FLAGS, "-isystem", env.Dir(str(home / "include")),
                 "-isystem", env.Dir(str(home / "include/linux"))],
        ASPPFLAGS="$CCFLAGS", LINKFLAGS=LINK_FLAGS, LIBPATH=["$BUILD/lib"],
        CCCOMSTR="Compiling $SOURCE", ASPPCOMSTR="Assembling $SOURCE", ARCOMSTR="Archiving $TARGET",
        RANLIBCOMSTR="Indexing $TARGET", LINKCOMSTR="Linking $TARGET",
        INSTALLSTR="Copying $TARGET", SHLINKCOMSTR="Linking $TARGET")
    env.Append(SHLINKFLAGS=LIBRARY_LINK_FLAGS)

    if sanitizer:
        checks = [f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all", "-fno-omit-frame-pointer"]
        # ThreadSanitizer cannot model fences, but those are in code that it never runs.
        env.Append(CCFLAGS=[*checks, "-Wno-tsan"], LINKFLAGS=checks)

    env.Decider("content-timestamp")
    env.SConsignFile(env.File("$BUILD/signatures").abspath)
    SetOption("num_jobs", len(os.sched_getaffinity(0)))
    if "compile-commands" in COMMAND_LINE_TARGETS:
        env.Tool("compilation_db")
        env.Alias("compile-commands", env.CompilationDatabase("#build/compile_commands.json"))

    for name, method in [("Product", link_product), ("Core", core), ("Plugin", plugin),
                         ("StaticHelper", static_helper), ("SharedHelper", shared_helper),
                         ("TestSuite", test_suite), ("JavaArchive", java_archive),
                         ("Objects", compile_objects), ("Overlay", overlays),
                         ("SourceHash", source_hash)]:
        env.AddMethod(method, name)
    return env

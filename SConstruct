"""Builds Petri into build/.

  scons                    everything but the tests
  scons NAME               one product: core, jdk, petri, a plugin, a library, a jar or a suite
  scons tests              the CUnit suites, in build/tests/
  scons install PREFIX=... a relocatable installation; `scons deb` makes a package in build/
  scons dist               an archive in build/ that also carries the libraries
  scons JDKS=DIR:DIR       also run on these JDKs, as build/jdk-21 or the like
  scons SANITIZE=address   the same under a sanitiser, in build/sanitize-address/

Every SConscript in the folders below is read. It starts with Import("env") and then calls:

  env.Plugin("serial", uses=["toolkit"])   build/lib/petri/plugins/serial.so
  env.StaticHelper("toolkit")              build/lib/libpetri-toolkit.a
  env.SharedHelper("interpretation")       build/lib/libpetri-interpretation.so
  env.TestSuite("cards", ["cards.c"])      build/tests/cards (scons test-cards); see suite.h
  env.JavaArchive("loaders", "java")       build/lib/petri/loaders.jar, from the sources in java/

All but the last take these arguments after the name:

  sources     files, and folders to search at any depth; default: the SConscript's folder
  uses        "core" and the names of helpers, to link against
  packages    pkg-config packages besides GLib
  libraries   system libraries that have no package
  includes    header folders besides the SConscript's own and the public ones
  needs       the names of products that it loads at run time
  objects     what env.Objects(name, sources) has compiled for several products
  flags, link_flags
"""

from pathlib import Path

import petri_build
import petri_install

FOLDERS = ["core", "gc-plugins", "loader-plugins", "plugins", "experiments", "tests", "docs",
           "configs"]

env = petri_build.create_environment(ARGUMENTS.get("SANITIZE", ""), ARGUMENTS.get("JDKS", ""))
Export("env")

env.Core("#core")
env.Overlay()
env.SourceHash(["core", Glob("*plugins"), "experiments/workloads"])
for folder in FOLDERS:
    SConscript(sorted(str(path) for path in Path(folder).rglob("SConscript")))

petri_build.remove_stale_products(env)
petri_install.add_targets(env, ARGUMENTS.get("PREFIX", "/usr/local"))
Default(Alias("products"))

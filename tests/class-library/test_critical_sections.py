"""A JNI critical section holds back collections, and nothing else."""

from pathlib import Path

import harness

HERE = Path(__file__).parent
EXPECTED = """the collection waits: true
the holder is in hold
1 1
""" + "no write was lost: true\n" * 3


class CriticalSectionTest(harness.TestCase):
    def test_only_the_thread_that_collects_waits(self):
        for option in ["heap.collector=serial", "heap.collector=g1", "heap.collector=cms",
                       "heap.collector=semispace", "heap.collector=shenandoah",
                       "heap.collector=lxr", "vm.deterministic=true"]:
            with self.subTest(option):
                result = self.command(
                    harness.JAVA, "-Xmx32m", f"-XX:{option}",
                    "-cp", harness.compile_java(HERE / "CriticalSections.java"), "CriticalSections",
                    harness.BUILD / "test-plugins/libjnicritical.so", timeout=60)
                self.assertEqual(result.stdout, EXPECTED)

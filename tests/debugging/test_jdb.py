"""What a user of a debugger does, through the JDK's own jdb and libjdwp."""

import re
import time
from pathlib import Path

import harness

from debuggee import AGENT, find_home
from jdb import Jdb

LEDGER = Path(__file__).with_name("Ledger.java")
LINES = {found[1]: number for number, line in enumerate(LEDGER.read_text().splitlines(), 1)
         if (found := re.search(r"// (\w+)$", line))}
EAGER = ["-XX:compiler.threshold=100", "-XX:compiler.background=false", "-XX:compiler.only=Ledger*"]


def at(method, line):
    """How jdb says where a thread has stopped."""
    return rf"Ledger\.{method}\(\), line={LINES[line]} "


class JdbTest(harness.TestCase):
    def debug(self, home, collector, *arguments):
        classes = harness.compile_java(LEDGER, options=["--release", "17"])
        jdb = Jdb(self, home, home / "bin/java", AGENT, "-Xmx16m", *EAGER,
                  f"-XX:heap.collector={collector}", "-XX:compiler.print=true", "-cp", classes,
                  "Ledger", *arguments)
        self.change_compiled_frames(jdb)
        self.step_through_compiled_methods(jdb)
        self.suspend_one_thread(jdb)
        self.catch_an_exception(jdb)
        self.watch_a_field(jdb)
        self.swap_a_method(jdb)
        output = jdb.finish()

        printed = [line for line in output.splitlines() if "Ledger::" not in line]
        self.assertCountEqual(printed[:4], [f"Ada {29_999 * 90 + 1000 - 7}", "313925",
                                            str(90 + 29_999 * 50), "the ticker was interrupted"])
        self.check_what_stayed_compiled(output.partition("\nAda ")[0])

    def check_what_stayed_compiled(self, log):
        """The breakpoint in audit () kept out that method alone. The one in post () cost its code
        and that of the loop which had inlined it, and stepping through fee () cost nothing."""
        self.assertEqual(set(re.findall(r"::(\w+) .* with inlining", log)),
                         {"fee", "post", "postAll"})
        self.assertEqual(sorted(re.findall(r"::(\w+) .*not entrant: (\w+)", log)),
                         [("post", "debugged"), ("postAll", "debugged")])

    def change_compiled_frames(self, jdb):
        jdb.ask(f"stop at Ledger:{LINES['audit']}", "Deferring")
        jdb.ask("run", "Breakpoint hit.*" + at("audit", "audit"))
        jdb.ask(f"clear Ledger:{LINES['audit']}", "Removed")
        jdb.ask("where", r"\[1\] Ledger.audit .*\[2\] Ledger.postAll .*\[3\] Ledger.work ")
        jdb.ask("print java.lang.System.gc()", "void value")
        jdb.ask("up")
        jdb.ask("locals", 'note = "plain"\namount = 100\nunused = 2.5\nround = 29998\n')
        jdb.ask("set amount = 500", "= 500\n")
        jdb.ask("set note = account.owner", '= "Ada"\n')
        jdb.ask("print java.lang.System.gc()", "void value")
        jdb.ask("print note.concat(account.owner).length() + Ledger.fee(amount)", "= 56\n")

    def step_through_compiled_methods(self, jdb):
        jdb.ask("stop in Ledger.post", "Set breakpoint")
        jdb.ask("cont", "Breakpoint hit.*" + at("post", "post"))
        jdb.ask("clear Ledger.post", "Removed")
        jdb.ask("step", "Step completed.*" + at("fee", "fee"))
        jdb.ask("print amount", "= 500\n")
        jdb.ask("pop")
        jdb.ask("step", "Step completed.*" + at("fee", "fee"))
        jdb.ask("set amount = 70", "= 70\n")
        jdb.ask("step up", "Step completed.*" + at("post", "post"))
        jdb.ask("next", "Step completed.*" + at("post", "credit"))
        jdb.ask("set amount = 1000", "= 1000\n")
        jdb.ask("locals", "charged = 7\n")

    def suspend_one_thread(self, jdb):
        """The ticker's garbage has collections come while the other thread stands still."""
        def read_ticks():
            return int(jdb.ask("print Ledger.ticks", r"= (\d+)\n")[1])

        jdb.ask(f"stop at Ledger:{LINES['report']}", "Set breakpoint")
        jdb.ask("cont", "Breakpoint hit.*" + at("work", "report"))
        self.ticker = jdb.ask("threads", r"Thread\)(\w+) +ticker")[1]
        goal = read_ticks() + 300
        jdb.ask(f"resume {self.ticker}")
        jdb.await_value("Ledger.ticks", lambda value: int(value) >= goal)
        jdb.ask(f"suspend {self.ticker}")
        ticks = read_ticks()
        jdb.ask("where all", r"ticker:.*Ledger\.tick ")
        jdb.ask("dump account", 'owner: "Ada"')
        self.assertEqual(read_ticks(), ticks)

    def catch_an_exception(self, jdb):
        jdb.ask("catch java.lang.ArithmeticException", "Set all")
        jdb.ask("cont", f"ArithmeticException .to be caught at: {at('shareAll', 'catch')}"
                        f".*{at('share', 'share')}")
        jdb.ask("locals", "amount = 30000\npeople = 0\n")

    def watch_a_field(self, jdb):
        jdb.ask("watch all Ledger$Account.balance", "Set watch modification")
        jdb.ask("cont", r"is 2700903, will be 0: .*" + at("work", "reset"))
        jdb.ask("cont", "access encountered.*" + at("post", "credit"))
        jdb.ask("cont", r"is 0, will be 90: .*" + at("post", "credit"))
        jdb.ask("unwatch all Ledger$Account.balance", "Removed.*Removed")

    def swap_a_method(self, jdb):
        changed = self.write("Ledger.java", LEDGER.read_text().replace("/ 10;", "/ 2;"))
        classes = harness.compile_java(changed, options=["--release", "17"])
        jdb.ask(f"redefine Ledger {classes}/Ledger.class")
        jdb.ask("print Ledger.fee(100)", "= 50\n")
        jdb.ask(f"interrupt {self.ticker}")

    def test_under_a_moving_collector(self):
        self.debug(harness.BUILD / "jdk", "semispace")

    def test_under_a_concurrent_collector(self):
        self.debug(harness.BUILD / "jdk", "shenandoah")

    def test_a_virtual_thread_on_21(self):
        self.debug(find_home(self, 21), "g1", "virtual")

    def test_a_virtual_thread_on_25(self):
        self.debug(find_home(self, 25), "serial", "virtual")

    @harness.soak_only
    def test_under_the_other_collectors(self):
        for collector in ["parallel", "cms", "g1", "lxr", "immix", "mark-compact", "handles"]:
            with self.subTest(collector):
                self.debug(harness.BUILD / "jdk", collector)


class ExtremesTest(harness.TestCase):
    def check(self, *options):
        home = harness.BUILD / "jdk"
        classes = harness.compile_java(LEDGER.with_name("Extremes.java"))
        jdb = Jdb(self, home, harness.JAVA, AGENT, "-Xmx8m", *options, "-cp", classes, "Extremes")
        jdb.ask("catch java.lang.VirtualMachineError", "Set all")
        jdb.ask("run", r"StackOverflowError .to be caught at: Extremes\.overflow.*descend")
        jdb.ask("step", r"Step completed.*Extremes\.overflow")
        jdb.ask("cont", r"OutOfMemoryError .to be caught at: Extremes\.exhaust.*bci.*bci")

        self.suspend_in(jdb, "spin")
        jdb.ask("threadlocks", "Owned monitor: instance of java.lang.StringBuilder")
        jdb.ask("stop in java.lang.Integer.bitCount", "Set breakpoint")
        jdb.ask("cont", "Breakpoint hit.*bitCount")
        jdb.ask("clear java.lang.Integer.bitCount", "Removed")
        jdb.ask("up")
        jdb.ask("set limit = 0", "= 0\n")

        self.suspend_in(jdb, "hang")
        jdb.ask("kill 1 reason", "killed")
        self.assertEqual(jdb.finish(), "overflowed\nexhausted\nfreed\nkilled\n")

    def suspend_in(self, jdb, method):
        """Once its loop has gone round for long enough to be compiled."""
        def run_a_little():
            jdb.tell("cont")
            time.sleep(0.05)
            jdb.tell("suspend")
            jdb.ask("thread 1")

        jdb.await_value("Extremes.busyIn", lambda value: value == f'"{method}"', run_a_little)

    def test_compiled(self):
        self.check("-XX:compiler.background=false")

    def test_interpreted(self):
        self.check("-XX:vm.engine=interpreter")

    def test_a_deterministic_run_refuses_a_debugger(self):
        result = self.java("-XX:vm.deterministic=true", AGENT, "-version", status=1)
        self.assertIn("a debugger would change a deterministic run", result.stdout + result.stderr)


class ManualTest(harness.TestCase):
    def follow(self, page, *command):
        """jdb must answer as the page shows."""
        text = (harness.ROOT / "docs" / page).read_text()
        exchanges = re.findall(r"^main\[1\] (.+)\n((?:(?!main\[1\]|```).*\n)*)", text, re.M)
        self.assertIn("run", dict(exchanges))
        jdb = Jdb(self, harness.BUILD / "jdk", *command)
        for typed, shown in exchanges:
            jdb.ask(typed, ".*".join(map(re.escape, re.split(r"\s*(?:\.\.\.|\n)\s*", shown))))
        return jdb

    def test_the_first_example(self):
        classes = harness.compile_java(LEDGER, options=["--release", "17"])
        self.follow("debugging-java.md", harness.JAVA, AGENT, "-cp", classes, "Ledger")

    def test_the_lesson(self):
        jdb = self.follow("lessons/breaking-delegation.md", harness.PETRI, "run",
                          harness.ROOT / "configs/loaders/jdbc-context-loader.ini",
                          "loader-trace.file=trace.txt", f"program.options={AGENT}")
        self.assertIn("connected to H2", jdb.finish())


class ShellTest(harness.TestCase):
    def check(self, version):
        """jshell debugs a second VM. It swaps a changed method in, and keeps the variables."""
        script = self.write("job.jsh", """
            int base = 40
            int plus() { return base + 1; }
            int first = plus()
            int plus() { return base + 2; }
            System.out.println(first + " " + plus() + " " + System.getProperty("java.vm.name"))
            /exit
            """)
        result = self.command(find_home(self, version) / "bin/jshell",
                              "-J-Djava.util.prefs.userRoot=.", script)
        self.assertRegex(result.stdout, "^41 42 Petri")

    def test_on_17(self):
        self.check(17)

    def test_on_21(self):
        self.check(21)

    def test_on_25(self):
        self.check(25)

"""The loader policies, their configs, and the trace."""

import json
import shutil
import signal
import subprocess
import xml.etree.ElementTree
from pathlib import Path

import harness

HERE = Path(__file__).parent
CONFIGS = harness.ROOT / "configs/loaders"


class LoadersTest(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.classes = harness.compile_java(*sorted(HERE.glob("*.java")))

    def run_config(self, config, *settings):
        """Returns the program's lines, and the trace's records."""
        result = self.petri("run", CONFIGS / config, "loader-trace.file=trace.jsonl", *settings)
        records = [json.loads(line) for line in self.read("trace.jsonl").splitlines()]
        return result.stdout.splitlines(), records

    def first(self, records, event, name):
        return next(each for each in records if (each["event"], each["name"]) == (event, name))

    def route(self, request):
        return [f"{hop['action']} {hop['loader']}" + ("!" if "broken" in hop else "")
                for hop in request["hops"]]

    def definers(self, records, name):
        return [each["defining_loader"] for each in records
                if (each["event"], each["name"]) == ("define", name)]


class ReadyConfigsTest(LoadersTest):
    def test_parent_delegation(self):
        lines, records = self.run_config("parent-delegation.ini")
        self.assertEqual(lines, ["org.h2.Driver is defined by common",
                                 "java.sql.Driver is defined by platform"])
        request = self.first(records, "class", "org.h2.Driver")
        self.assertEqual(self.route(request), ["ask web", "ask common", "ask app", "ask platform",
                                               "ask boot", "search app", "search common"])
        self.assertRegex(request["caller"], r"^demo\.WhoDefines\.main:\d+$")
        self.assertEqual(Path(request["source"]), (harness.JARS / "h2.jar").resolve())

    def test_one_line_breaks_parent_delegation(self):
        lines, records = self.run_config("parent-delegation.ini", "loader.web.policy=child-first")
        self.assertEqual(lines[0], "org.h2.Driver is defined by web")
        self.assertEqual(self.route(self.first(records, "class", "org.h2.Driver")),
                         ["ask web", "search web!"])

    def test_driver_manager_uses_the_context_loader(self):
        lines, records = self.run_config("jdbc-context-loader.ini")
        self.assertEqual(lines, ["connected to H2, with the driver of web"])
        lookup = self.first(records, "resource", "META-INF/services/java.sql.Driver")
        self.assertEqual((lookup["context_loader"], lookup["defining_loader"]), ("web", "web"))
        self.assertIn("java.sql.DriverManager", lookup["caller"])
        self.assertIn("reaches down", self.first(records, "service", "java.sql.Driver")["broken"])
        self.assertEqual([each.get("broken") for each in records
                          if "superinterface" in each.get("reason", "")], [None])

    def draw(self, config, *settings):
        """Returns each box's label by its loader, or "caller", and the arrows that are hops."""
        self.petri("run", CONFIGS / config, "loader-trace.file=t.dot", *settings)
        graph = json.loads(self.command("dot", "-Tdot_json", "t.dot").stdout)
        names = [node.get("loader") or "caller" for node in graph["objects"]]
        self.assertEqual(len(names) - names.count("caller"), len(set(names) - {"caller"}))
        return (dict(zip(names, (node["label"] for node in graph["objects"]))),
                {(names[edge["tail"]], names[edge["head"]], edge["hops"], bool(edge.get("broken")))
                 for edge in graph["edges"] if edge.get("hops")})

    def test_the_jdbc_picture_is_one_jump_down_whatever_else_is_traced(self):
        for classes in "java.sql.Driver org.h2.Driver", "org.h2.*", "*":
            boxes, hops = self.draw("jdbc-context-loader.ini", f"loader-trace.classes={classes}")
            self.assertEqual(hops, {("caller", "web", "1", True), ("web", "app", "2", False),
                                    ("app", "platform", "3", False),
                                    ("platform", "boot", "4", False)})
            self.assertIn('DriverManager, a class of "platform"', boxes["caller"])
            self.assertIn("defines org.h2.Driver", boxes["web"])
            self.assertEqual({name for name in boxes if "not found" in boxes[name]},
                             {"app", "platform", "boot"})

    def test_felixs_bundle_asks_its_sibling(self):
        boxes, hops = self.draw("felix.ini")
        self.assertIn(("orders", "billing", "2", True), hops)
        self.assertIn("defines billing.Invoice", boxes["billing"])

    def test_driver_manager_scans_once(self):
        lines, records = self.run_config("jdbc-too-late.ini")
        self.assertEqual(lines, ["No suitable driver found for jdbc:h2:mem:"])
        skipped, = [each for each in records if "earlier_scan" in each]
        self.assertEqual((skipped["earlier_scan"], skipped["context_loader"]), ("app", "web"))
        self.assertRegex(skipped["caller"], r"^demo\.Connect\.main")

    def test_no_suitable_driver(self):
        lines, records = self.run_config("jdbc-no-driver.ini")
        self.assertEqual(lines, ["No suitable driver found for jdbc:h2:mem:"])
        lookup = self.first(records, "service", "java.sql.Driver")
        self.assertEqual((lookup["context_loader"], lookup["found"]), ("app", False))

    def test_two_copies_of_a_driver(self):
        lines, records = self.run_config("two-drivers.ini")
        self.assertEqual([line.split()[-1] for line in lines], ["shop", "blog"])
        self.assertEqual(self.definers(records, "org.h2.Driver"), ["shop", "blog"])

    def test_cannot_cast(self):
        lines, records = self.run_config("cannot-cast.ini")
        self.assertIn("org.h2.Driver cannot be cast to class org.h2.Driver", lines[1])
        cast = self.first(records, "cast-failed", "org.h2.Driver")
        self.assertEqual((cast["defining_loader"], cast["other_defining_loader"]), ("blog", "shop"))

    def test_hot_reload(self):
        lines, records = self.run_config("hot-reload.ini")
        self.assertEqual(lines, ["Hello from version 1", "Hello from version 2"])
        self.assertEqual([each["event"] for each in records],
                         ["class", "define", "verify", "prepare", "initialise", "unload"] * 2)

    def test_leak_through_driver_manager(self):
        config = CONFIGS / "driver-leak.ini"
        self.assertIn("OutOfMemoryError: Metaspace", self.petri("run", config).stdout)
        mended = self.petri("run", config, f"program.arguments={harness.JARS}/h2.jar deregister")
        self.assertNotIn("OutOfMemoryError", mended.stdout)
        self.assertIn("1000 deployments", mended.stdout)

    def test_peers_in_a_cycle(self):
        lines, records = self.run_config("peers.ini")
        self.assertEqual(lines, ["an invoice from billing for an order from orders"])
        self.assertEqual(self.route(self.first(records, "class", "billing.Invoice"))[:2],
                         ["ask orders", "ask billing!"])

    def test_context_bridge(self):
        lines, records = self.run_config("context-bridge.ini")
        self.assertEqual(lines[1], "org.h2.Driver is defined by web")
        self.assertIn("ask web!", self.route(self.first(records, "class", "org.h2.Driver")))
        result = self.petri("run", CONFIGS / "context-bridge.ini",
                            "loader.shared.policy=parent-first", status=1)
        self.assertIn("ClassNotFoundException: org.h2.Driver", result.stderr)

    def test_extension_chain(self):
        lines, _ = self.run_config("extension-chain.ini")
        self.assertEqual([line.split()[-1] for line in lines], ["app", "ext", "boot"])

    def test_life_cycle(self):
        _, records = self.run_config("life-cycle.ini")
        self.assertEqual([each["reason"] for each in records if each["event"] == "initialise"],
                         ["a subclass", "getstatic"])


class PoliciesTest(LoadersTest):
    def find_resource(self, name, *settings):
        for folder in ("up", "down", "side"):
            self.write(f"{folder}/{name}", folder)
        config = self.write("c.ini", f"""[program]
class-path = {self.classes}
main = Resources
arguments = {name}
loader = down
[loader up]
path = up
[loader down]
parent = up
path = down
imports = shared.*
[loader side]
path = side
exports = shared.*
""")
        return self.petri("run", config, *settings).stdout

    def test_resources_follow_the_policy(self):
        for name, policy, expected in [
                ("a/b.txt", "parent-first", "up up down"),
                ("a/b.txt", "child-first", "down down up"),
                ("javax/b.txt", "child-first", "up up down"),
                ("java/b.txt", "child-first", "up up down"),
                ("a/b.txt", "peer", "down down up"),
                ("shared/deep/b.txt", "peer", "side side"),
                ("META-INF/services/shared.Api", "peer", "side side down up")]:
            with self.subTest(name=name, policy=policy):
                self.assertEqual(self.find_resource(name, f"loader.down.policy={policy}"),
                                 expected + " from app")

    def test_a_bridge_reaches_down_for_resources(self):
        self.assertEqual(self.find_resource("b.txt", "loader.up.policy=context-bridge"),
                         "up up down from app")

    def test_java_classes_cannot_be_replaced(self):
        (self.folder / "fake/java/sql").mkdir(parents=True)
        shutil.copy(self.classes / "Resources.class", self.folder / "fake/java/sql/Driver.class")
        for policy in ("child-first", "peer"):
            lines, _ = self.run_config(
                "parent-delegation.ini", f"loader.web.policy={policy}", "loader.web.parent=boot",
                f"loader.web.path=fake:{CONFIGS}/jars/demo.jar",
                "program.arguments=java.sql.Driver")
            self.assertEqual(lines, ["java.sql.Driver is defined by platform"])

    def test_threads_agree_in_a_cycle_of_peers(self):
        for seed in range(5):
            result = self.petri(
                "run", CONFIGS / "peers.ini", "program.main=RacingPeers", "vm.deterministic=true",
                f"vm.seed={seed}", "program.context-loader=billing",
                f"loader.orders.path={self.classes}:{CONFIGS}/jars/orders.jar")
            self.assertEqual(result.stdout, "true\n")

    def test_mistakes_are_refused_with_file_and_line(self):
        for text, line, words in [
                ("[loader a]\npolicy = child-frist", 4, "child-first"),
                ("[loader a]\nparent = b", 4, "no loader called b"),
                ("[loader a]\nparent = b\n[loader b]\nparent = a", 6, "a -> b -> a"),
                ("[loader a]\nparent = a", 4, "a -> a"),
                ("[loader a]\npath = absent.jar", 4, "absent.jar does not exist"),
                ("[loader a]\npath = absent/*", 4, "absent"),
                ("[loader boot]\npath = .", 4, "the JDK's own"),
                ("loader = web", 3, "no loader called web"),
                ("context-loader = web", 3, "no loader called web"),
                ("[loader-trace]\nfile = absent/trace.txt", 4, "cannot write")]:
            with self.subTest(text=text):
                self.write("bad.ini", f"[program]\nmain = Resources\n{text}\n")
                result = self.java("-XX:Config=bad.ini", "Resources", status=1)
                self.assertRegex(result.stderr, rf"^\S*bad\.ini:{line}: .*{words}")
                self.assertRegex(self.petri("run", "bad.ini", status=2).stderr,
                                 rf"bad\.ini:{line}: ")


class TraceTest(LoadersTest):
    def trace(self, file, classes="OwnLoader*"):
        self.java(f"-XX:loader-trace.file={file}", f"-XX:loader-trace.classes={classes}",
                  "-cp", self.classes, "OwnLoader")
        return self.read(file)

    def test_covers_a_programs_own_loader(self):
        records = [json.loads(line) for line in self.trace("t.jsonl").splitlines()]
        self.assertEqual(self.route(self.first(records, "class", "OwnLoader$Client")), ["ask own!"])
        clash = self.first(records, "constraint-violated", "OwnLoader$Token")
        self.assertEqual({clash["defining_loader"], clash["other_defining_loader"]}, {"own", "app"})
        self.assertEqual(self.first(records, "cast-failed", "OwnLoader$Token")["defining_loader"],
                         "own")
        missing = self.first(records, "class", 'OwnLoader "&<b>\\\nAbsent')
        self.assertFalse(missing["found"])
        self.assertEqual([place for hop in missing["hops"] for place in hop.get("searched", [])],
                         [f"{self.classes}/"])

    def test_text_is_a_tree(self):
        text = self.trace("t.txt")
        self.assertIn("\n  1. own is asked\n    2. app is asked\n      3. platform is asked", text)
        self.assertIn('class OwnLoader "&<b>\\?Absent: asked of own', text)

    def test_pictures_keep_names_as_text(self):
        self.assertIn("A loader constraint was violated", self.trace("t.dot"))
        picture = xml.etree.ElementTree.fromstring(self.trace("t.svg", "*Absent").encode())
        self.assertIn('wants class OwnLoader "&<b>\\', list(picture.itertext()))

    def test_a_violated_constraint_is_not_a_missing_class(self):
        result = self.java("-XX:loader-trace.classes=TwoVersions$Money", "-cp", self.classes,
                           "TwoVersions")
        self.assertTrue(result.stdout.endswith(", parent loader 'app')\n"), result.stdout)
        self.assertIn("=> fails with a violated loader constraint", result.stderr)
        self.assertNotIn("not found", result.stderr)

    def test_nor_is_a_damaged_one(self):
        self.write("bad/Bad.class", "not a class at all")
        result = self.java("-XX:loader-trace.classes=Bad", "-cp", "bad", "Bad", status=1)
        self.assertIn("=> fails with java.lang.ClassFormatError", result.stderr)

    def test_a_thread_dump_shows_a_wait_for_an_initialiser(self):
        with subprocess.Popen([harness.JAVA, "-cp", self.classes, "InitDeadlock"], text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            waits, thread, dumps = {}, None, 0
            for line in process.stdout:
                thread = line.split('"')[1] if line.startswith('"') else thread
                if "- waiting on the Class initialization monitor for " in line:
                    waits[thread] = line.split()[-1]
                if len(waits) == 2 or dumps == 1000:
                    break
                if line.startswith(("begun", "Full thread dump")):
                    dumps += 1
                    process.send_signal(signal.SIGQUIT)
            process.kill()
        self.assertEqual(waits, {"first": "InitDeadlock$B", "second": "InitDeadlock$A"})

    def test_a_whole_run_can_be_traced(self):
        _, records = self.run_config("jdbc-context-loader.ini", "loader-trace.classes=*")
        self.assertEqual(self.definers(records, "java.lang.Object"), ["boot"])
        self.assertEqual(self.definers(records, "org.h2.jdbc.JdbcConnection"), ["web"])

    def test_verbose_class(self):
        result = self.java("-verbose:class", "-cp", self.classes, "OwnLoader")
        self.assertRegex(result.stdout, r"\[class,load *\] OwnLoader source: file:")

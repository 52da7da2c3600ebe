"""Programs from Debian do a real job on Petri and on HotSpot, and must give the same result."""

import shutil
from pathlib import Path

import harness

SHOP = """package shop;

/** A {@link Comparable} dish. */
public record Dish(String name, int price) implements Comparable<Dish> {
    /** @return the order by price */
    @Override public int compareTo(Dish other) { return Integer.compare(price, other.price); }

    public static void main(String[] args) {
        System.out.println(java.util.stream.Stream.of(new Dish("agar", 3), new Dish("broth", 2))
            .sorted().toList());
    }
}
"""
PAGE = """<root xmlns="http://www.w3.org/1999/XSL/Format">
<layout-master-set><simple-page-master master-name="a"><region-body/></simple-page-master>
</layout-master-set><page-sequence master-reference="a"><flow flow-name="xsl-region-body">
{}</flow></page-sequence></root>"""


def jars(*names):
    return harness.class_path(*(harness.JARS / f"{name}.jar" for name in names))


def jars_in(folder):
    return harness.class_path(*sorted(Path(folder).glob("*.jar")))


@harness.soak_only
class OtherProgramsTest(harness.TestCase):
    def check(self, expected, *commands, files=()):
        """Each command is a JDK tool and its arguments. They write only below out/."""
        results = []
        for jdk in [harness.SYSTEM_JDK, harness.BUILD / "jdk"]:
            (self.folder / "out").mkdir()
            printed = [self.command(jdk / "bin" / tool, *arguments).stdout
                       for tool, *arguments in commands]
            results.append((printed, [(self.folder / "out" / name).read_bytes() for name in files]))
            shutil.rmtree(self.folder / "out")
        self.assertEqual(results[0], results[1])
        self.assertIn(expected, str(results[1]))

    def test_ant(self):
        self.write("src/shop/Dish.java", SHOP)
        self.write("build.xml", """<project default="all"><target name="all">
            <javac srcdir="src" destdir="out" includeantruntime="false"/>
            <jar destfile="out/shop.jar" basedir="out"/>
            <java classname="shop.Dish" classpath="out/shop.jar" fork="true" output="out/said"/>
            </target></project>""")
        self.check("broth", ["java", "-cp", jars("ant-launcher"), "-Dant.home=/usr/share/ant",
                             "org.apache.tools.ant.launch.Launcher", "-silent"],
                   files=["said", "shop/Dish.class"])

    def test_maven(self):
        self.write("src/main/java/shop/Dish.java", SHOP)
        self.write("pom.xml", """<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId>
            <artifactId>shop</artifactId><version>1</version>
            <build><directory>out</directory></build>
            <properties><maven.compiler.release>17</maven.compiler.release></properties>
            </project>""")
        self.command("cp", "--recursive", "--symbolic-link", "/usr/share/maven-repo", "repository")
        plugin = "org/apache/maven/plugins/maven-compiler-plugin"
        version = max(path.name for path in (self.folder / "repository" / plugin).glob("3.[0-9]*"))
        self.check("compareTo",
                   ["java", "-cp", jars("plexus-classworlds"), "-Dmaven.home=/usr/share/maven",
                    "-Dclassworlds.conf=/usr/share/maven/bin/m2.conf",
                    "-Dmaven.multiModuleProjectDirectory=.", "-Dmaven.repo.local=repository",
                    "org.codehaus.plexus.classworlds.launcher.Launcher", "--offline", "--quiet",
                    f"org.apache.maven.plugins:maven-compiler-plugin:{version}:compile"],
                   files=["classes/shop/Dish.class"])

    def test_groovy(self):
        self.write("job.groovy", """
            class Dish { String name; def methodMissing(String what, args) { "$name can $what" } }
            println((1..2000).collect { it * it }.findAll { it % 7 == 1 }.sum())
            println groovy.json.JsonOutput.toJson([said: new Dish(name: 'agar').grow()])""")
        self.check("agar can grow", ["java", "-cp", jars_in("/usr/share/groovy/lib"),
                                     "groovy.ui.GroovyMain", "job.groovy"])

    def test_scala(self):
        self.write("Job.scala", """object Job extends App {
            lazy val fibs: Stream[BigInt] = BigInt(0) #:: fibs.scanLeft(BigInt(1))(_ + _)
            println(fibs(90), (1 to 1000).par.map(_ * 2).sum) }""")
        scala = jars("scala-compiler", "scala-library", "scala-reflect")
        self.check("1001000", ["java", "-cp", scala, "scala.tools.nsc.Main", "-usejavacp",
                               "-nobootcp", "-d", "out", "Job.scala"],
                   ["java", "-cp", scala + ":out", "Job"], files=["Job$.class"])

    def test_clojure(self):
        self.check("499500", ["java", "-cp", jars("clojure"), "clojure.main", "-e", """
            (let [total (ref 0)] (dorun (pmap #(dosync (alter total + %)) (range 1000)))
              (println @total) (shutdown-agents))"""])

    def test_jython(self):
        job = "import json, re; print json.dumps(map(len, re.split(',', 'ab,cde')))"
        self.check("[2, 3]", ["java", "-cp", jars("jython"), "-Dpython.home=/usr/share/jython",
                              "-Dpython.cachedir.skip=true", "org.python.util.jython", "-B", "-c",
                              job])

    def test_antlr(self):
        self.write("Sum.g4", "grammar Sum; e: e '*' e | e '+' e | N; N: [0-9]+; S: ' ' -> skip;")
        self.check("SumParser", ["java", "-cp", jars("antlr4", "antlr4-runtime", "antlr3-runtime",
                                                     "stringtemplate4", "treelayout"),
                                 "org.antlr.v4.Tool", "-o", "out", "Sum.g4"],
                   files=["SumParser.java", "SumLexer.java"])

    def test_fop_and_pdfbox(self):
        self.write("page.fo", PAGE.format("".join(f"<block>Dish {n}</block>" for n in range(200))))
        pdfbox = jars("pdfbox2", "pdfbox2-tools", "fontbox2", "commons-logging")
        fop = jars("fop", "commons-io", "commons-logging", "xmlgraphics-commons", "batik-all",
                   "xml-apis-ext", "fontbox2")
        home = "-Duser.home=out"
        self.check("Dish 199",
                   ["java", home, "-cp", fop, "org.apache.fop.cli.Main", "page.fo", "out/a.pdf"],
                   ["java", home, "-cp", pdfbox, "org.apache.pdfbox.tools.ExtractText",
                    "out/a.pdf"],
                   ["java", home, "-cp", pdfbox, "org.apache.pdfbox.tools.PDFToImage",
                    "-format", "png", "-endPage", "1", "out/a.pdf"], files=["a.txt", "a1.png"])

    def test_saxon(self):
        self.check("1 4 9", ["java", "-cp", jars("Saxon-HE"), "net.sf.saxon.Query",
                             "-qs:<a>{for $n in 1 to 50 return $n * $n}</a>"])

    def test_plantuml(self):
        self.write("talk.puml", "@startuml\nHeap -> Collector: full\n@enduml\n")
        self.check("PNG", ["java", "-Djava.awt.headless=true", "-jar",
                           "/usr/share/plantuml/plantuml.jar", "-nometadata",
                           "-o", "out", "talk.puml"],
                   files=["talk.png"])

    def test_jshell(self):
        self.write("job.jsh", "int twice(int n) { return 2 * n; }\n"
                              "System.out.println(twice(21))\n/exit\n")
        self.check("42", ["jshell", "--execution", "local",
                          "-J-Djava.util.prefs.userRoot=out", "job.jsh"])

    def test_the_jdks_tools(self):
        self.write("src/shop/Dish.java", SHOP)
        self.write("src/module-info.java", "module shop { exports shop; }")
        self.check("order by price",
                   ["java", "src/shop/Dish.java"],
                   ["javac", "-d", "out/shop", "src/module-info.java", "src/shop/Dish.java"],
                   ["jar", "cfe", "out/shop.jar", "shop.Dish", "-C", "out/shop", "."],
                   ["java", "--module-path", "out/shop.jar", "--module", "shop"],
                   ["javap", "-c", "-p", "out/shop/shop/Dish.class"], ["jdeps", "out/shop.jar"],
                   ["keytool", "-genkeypair", "-keyalg", "EC", "-keystore", "out/keys",
                    "-storepass", "for-a-test", "-dname", "CN=dish"],
                   ["javadoc", "-quiet", "-notimestamp", "-d", "out", "-sourcepath", "src",
                    "shop/shop"],
                   files=["shop/shop/Dish.html"])

    def test_native_libraries(self):
        self.write("Job.java", """import com.sun.jna.*; import java.sql.*;
            public class Job {
              public interface Order extends Callback { int compare(Pointer a, Pointer b); }
              public interface C extends Library { void qsort(int[] a, long n, long s, Order o); }
              public static void main(String[] args) throws Exception {
                int[] values = {3, 1, 2};
                Native.load("c", C.class).qsort(values, 3, 4, (a, b) -> a.getInt(0) - b.getInt(0));
                ResultSet row = DriverManager.getConnection("jdbc:sqlite::memory:")
                    .createStatement().executeQuery("select upper('agar')");
                System.out.println(java.util.Arrays.toString(values) + row.getString(1));
              } }""")
        libraries = jars("jna", "xerial-sqlite-jdbc")
        self.check("[1, 2, 3]AGAR", ["javac", "-cp", libraries, "-d", "out", "Job.java"],
                   ["java", "-cp", libraries + ":out", "Job"])

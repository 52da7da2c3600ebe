"""Who may attach, and what Petri trusts and leaves in /tmp."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import unittest

import harness
from running import HERE, Subject, get_counters_folder

# Users with no name and no other use, so that their folders in /tmp are the test's own.
OWNER = 3_000_000 + 2 * os.getpid()
STRANGER = OWNER + 1


@contextlib.contextmanager
def acting_as(user, group):
    os.setegid(group)
    os.seteuid(user)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(0)


def read_thread_dump(subject):
    subject.process.send_signal(signal.SIGQUIT)
    subject.read()
    return subject.read()


class SwitchTest(harness.TestCase):
    def test_attach_can_be_disabled(self):
        subject = Subject(self, "-XX:+DisableAttachMechanism")
        self.assertEqual(subject.read_counters()["sun.rt.jvmCapabilities"][0], "0")
        self.write(f".attach_pid{subject.pid}", "")
        self.assertRegex(read_thread_dump(subject), "^Full thread dump")
        self.assertFalse(subject.socket.exists())

    def test_counters_can_be_disabled(self):
        for option in ["-XX:-UsePerfData", "-XX:+PerfDisableSharedMem"]:
            subject = Subject(self, option)
            self.assertFalse(subject.file.exists())
            self.assertIn("Petri", subject.jcmd("VM.version"))

    def test_without_signals_the_socket_is_there_from_the_start(self):
        self.assertTrue(Subject(self, "-Xrs").socket.is_socket())

    def test_a_parent_that_blocks_the_signal_is_no_obstacle(self):
        former = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGQUIT])
        self.addCleanup(signal.pthread_sigmask, signal.SIG_SETMASK, former)
        self.assertIn("Petri", Subject(self).jcmd("VM.version"))

    def test_a_link_is_no_request(self):
        subject = Subject(self)
        (self.folder / f".attach_pid{subject.pid}").symlink_to(self.write("mine", ""))
        self.assertRegex(read_thread_dump(subject), "^Full thread dump")

    def test_a_socket_that_was_removed_comes_back(self):
        subject = Subject(self)
        subject.open_socket()
        subject.socket.unlink()
        self.assertIn("Petri", subject.jcmd("VM.version"))


@unittest.skipUnless(os.geteuid() == 0, "only root can be other users")
class UserTest(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.folder.chmod(0o777)
        self.classes = shutil.copytree(
            harness.compile_java(HERE / "Subject.java", HERE / "Console.java"), self.folder / "c")
        self.counters = get_counters_folder(OWNER)
        self.addCleanup(self.command, "rm", "-rf", self.counters)
        if subprocess.run(["test", "-x", harness.JAVA], user=OWNER, group=OWNER).returncode != 0:
            self.skipTest("other users cannot read the build")

    def start(self):
        return Subject(self, user=OWNER, classes=self.classes)

    def test_the_files_of_a_killed_vm_go_and_those_of_a_live_one_stay(self):
        killed, alive = self.start(), self.start()
        killed.open_socket()
        killed.process.kill()
        killed.end()
        self.assertTrue(killed.file.exists() and killed.socket.exists())
        self.start().end()
        self.assertEqual(list(self.counters.iterdir()), [alive.file])
        self.assertFalse(killed.socket.exists())

    def test_an_untrustworthy_folder_is_left_alone(self):
        elsewhere = self.folder / "elsewhere"
        elsewhere.mkdir()
        os.chown(elsewhere, OWNER, OWNER)
        (elsewhere / "2147483647").touch()
        self.counters.symlink_to(elsewhere)
        os.lchown(self.counters, OWNER, OWNER)
        self.start()
        self.assertEqual(os.listdir(elsewhere), ["2147483647"])

        self.counters.unlink()
        for user in [OWNER, STRANGER]:
            self.counters.mkdir()
            self.counters.chmod(0o777)
            os.chown(self.counters, user, user)
            self.start()
            self.counters.rmdir()

    def test_only_the_owner_and_root_may_attach(self):
        subject = self.start()
        os.chown(self.write(f".attach_pid{subject.pid}", ""), STRANGER, STRANGER)
        self.assertRegex(read_thread_dump(subject), "^Full thread dump")
        (self.folder / f".attach_pid{subject.pid}").unlink()

        self.assertIn("Petri", subject.jcmd("VM.version"))
        self.assertEqual([path.stat().st_mode & 0o777 for path in [subject.socket, subject.file]],
                         [0o600, 0o600])
        subject.socket.chmod(0o666)
        for user, group, may in [(OWNER, OWNER, True), (STRANGER, OWNER, False),
                                 (OWNER, STRANGER, False)]:
            with socket.socket(socket.AF_UNIX) as client:
                with acting_as(user, group):
                    client.connect(str(subject.socket))
                try:
                    client.sendall(b"1\0jcmd\0help\0\0\0")
                    reply = client.recv(1)
                except ConnectionError:
                    reply = b""
                self.assertEqual(reply, b"0" if may else b"")

"""Headless Chromium, driven over the pipes of its DevTools protocol."""

import base64
import fcntl
import json
import os
import subprocess
from pathlib import Path
from typing import Any

KEY_CODES = {"Tab": 9, "Enter": 13, " ": 32, "End": 35, "Home": 36, "ArrowLeft": 37,
             "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    """One tab, the size of a slide. It notes each exception and each request."""

    def __init__(self, profile: Path) -> None:
        (its_input, self.output), (own_input, its_output) = os.pipe(), os.pipe()
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (its_input, its_output)]
        self.process = subprocess.Popen(
            ["bash", "-c", f'exec "$@" 3<&{ends[0]} 4>&{ends[1]}', "-", "timeout", "280",
             "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe",
             "--disable-background-networking", "--disable-component-update", "--no-first-run",
             "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={profile}"],
            pass_fds=ends, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for end in (its_input, its_output, *ends):
            os.close(end)
        self.input, self.unread = own_input, b""
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=1280, height=720,
                  deviceScaleFactor=1, mobile=False)

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            more = os.read(self.input, 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method: str, **parameters: Any) -> Any:
        message = {"id": 1, "method": method, "params": parameters, **self.session}
        os.write(self.output, json.dumps(message).encode() + b"\0")
        while "id" not in (answer := self.receive()):
            pass
        assert "result" in answer, answer
        return answer["result"]

    def list_events(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, page: Path) -> None:
        self.events.clear()
        self.call("Page.navigate", url=page.as_uri())
        while not self.list_events("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def read(self, selector: str) -> Any:
        """The visible text of each match."""
        return self.evaluate(f"[...document.querySelectorAll({selector!r})]"
                             ".filter(each => each.checkVisibility({visibilityProperty: true}))"
                             ".map(each => each.textContent)")

    def await_text(self, selector: str, text: str) -> None:
        self.evaluate(f"""new Promise(done => {{ const timer = setInterval(() =>
            document.querySelector({selector!r})?.textContent.includes({text!r})
            && done(clearInterval(timer)), 20) }})""")

    def press(self, *keys: str) -> None:
        for key in keys:
            text = {"Enter": "\r", " ": " "}.get(key, "")
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key,
                          windowsVirtualKeyCode=KEY_CODES[key], text=text * (kind == "keyDown"))

    def choose_file(self, selector: str, file: Path) -> None:
        found = self.call("Runtime.evaluate", expression=f"document.querySelector({selector!r})")
        self.call("DOM.setFileInputFiles", files=[str(file)], objectId=found["result"]["objectId"])

    def save_screenshot(self, file: Path) -> None:
        file.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def close(self) -> None:
        self.session = {}
        self.call("Browser.close")
        self.process.wait()
        os.close(self.input)
        os.close(self.output)

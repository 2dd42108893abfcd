"""The real engine process, spoken to line by line."""

import os
import queue
import subprocess
import threading

from support import PLYWISE

PATIENCE = 240  # seconds: enough to compile on a busy machine


class Conversation:
    def __init__(self, **environment):
        self.process = subprocess.Popen(
            PLYWISE,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, **environment},
        )
        self._lines = queue.SimpleQueue()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._listener.join()
        self.process.stdin.close()
        self.process.stdout.close()

    def send(self, *commands, encoding="utf-8"):
        self.process.stdin.write("".join(f"{each}\n" for each in commands).encode(encoding))
        self.process.stdin.flush()

    def until(self, start):
        """The lines up to and including the next that begins with `start`."""
        lines = []
        while not lines or not lines[-1].startswith(start):
            line = self._lines.get(timeout=PATIENCE)
            assert line is not None, f"the engine ended after {lines}"
            assert "Traceback" not in line and "internal error" not in line, line
            lines.append(line)
        return lines

    def ask(self, *commands, until):
        self.send(*commands)
        return self.until(until)

    def _listen(self):
        for line in self.process.stdout:
            self._lines.put(line.decode().rstrip("\r\n"))
        self._lines.put(None)

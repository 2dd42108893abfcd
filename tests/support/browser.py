"""Opening a page in headless Chromium."""

import html
import json
import os
import re
import subprocess

from support import installed_program


def reported_by(page):
    """The JSON that the page's scripts leave in its title."""
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update", "--dump-dom"]
    flags += ["--allow-file-access-from-files", "--virtual-time-budget=10000"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = [installed_program("chromium"), *flags, f"--user-data-dir={page.parent / 'profile'}"]
    shown = subprocess.run([*command, page.as_uri()], capture_output=True, timeout=240).stdout
    return json.loads(html.unescape(re.search("<title>(.*)</title>", shown.decode())[1]))

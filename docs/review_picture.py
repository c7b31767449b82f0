#!/usr/bin/env python3
"""Print an SVG of what `review --watch` really shows when an agent's call is held. The argument is the program."""

import html
import json
import os
import pty
import re
import subprocess
import sys
import tempfile
import termios
from pathlib import Path

COLUMNS = 80
SET_UP = """
git init -q -b checkout-flow; mkdir src notes; echo one > src/cart.js; git add .
git -c user.name=ada -c user.email=ada@example.com commit -qm First
echo two >> src/cart.js; seq 9000 > notes/prices.csv; echo plan > notes/plan.md
"$0" hook install --user claude --yes
"""
COLOURS = {"2": "#8b949e", "31": "#ff7b72", "32": "#7ee787", "33": "#e3b341", "36": "#79c0ff"}


def capture(program: str, project: Path) -> str:
    env = {"PATH": os.environ["PATH"], "HOME": str(project.parent), "RSTACK_USER": "ada", "TERM": "xterm"}
    subprocess.run(["sh", "-ec", SET_UP, program], cwd=project, env=env, check=True, capture_output=True)
    transcript = project.parent / "transcript.jsonl"
    transcript.write_text(json.dumps({"type": "user", "message": {"content": "Undo your last attempt"}}) + "\n")
    call = {"command": "git reset --hard && git clean -fd"}
    session = {"session_id": "7c1e04b2", "transcript_path": str(transcript)}
    payload = json.dumps({"cwd": str(project), "tool_name": "Bash", "tool_input": call, **session})

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (30, COLUMNS))
    review = subprocess.Popen(
        [program, "review", "--watch"], cwd=project, env=env, stdin=terminal, stdout=terminal, stderr=terminal
    )
    shown = read_until(screen, b"Ctrl-C stops")
    hook = subprocess.Popen(
        [program, "hook", "run", "claude", "--user"], env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    assert hook.stdin is not None
    hook.stdin.write(payload)
    hook.stdin.close()
    shown += read_until(screen, b"caller waits): ")
    for process in (review, hook):
        process.kill()
    return "\x1b[1m$ rstackctl review --watch\x1b[0m\n" + shown.decode()


def read_until(screen: int, end: bytes) -> bytes:
    shown = b""
    while end not in shown:
        shown += os.read(screen, 4096)
    return shown


def spans(line: str) -> str:
    drawn, style = "", ""
    for index, part in enumerate(re.split(r"\x1b\[(\d+)m", line)):
        if index % 2 == 0:
            drawn += f"<tspan{style}>{html.escape(part)}</tspan>" if part else ""
        elif part == "0":
            style = ""
        else:
            style += ' font-weight="bold"' if part == "1" else f' fill="{COLOURS[part]}"'
    return drawn


def picture(shown: str) -> str:
    lines = re.sub(r"[\r\x07]|\x1b\[2K", "", shown).split("\n")
    width, height = COLUMNS * 8.5 + 32, len(lines) * 19 + 24
    rows = [f'<text x="16" y="{26 + 19 * row}" xml:space="preserve">{spans(line)}</text>' for row, line in enumerate(lines)]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}"'
            ' font-family="Menlo, Consolas, \'DejaVu Sans Mono\', monospace" font-size="14" fill="#e6edf3">',
            '<rect width="100%" height="100%" rx="8" fill="#0d1117"/>',
            *rows,
            "</svg>",
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home).resolve() / "shop"
        folder.mkdir()
        print(picture(capture(os.path.abspath(sys.argv[1]), folder).replace(str(folder.parent), "/home/ada")))

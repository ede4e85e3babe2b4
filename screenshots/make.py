#!/usr/bin/env python3
"""Remake the pictures in this folder from the real program.

Needs tmux, the DejaVu and Noto CJK fonts, and `pip install pillow pyte`.
"""
import subprocess
import tempfile
import time
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).resolve().parent
CELL = (10, 21)
MARGIN = 14
COLOURS = "default red green brown blue magenta cyan brightblack".split()
DARK = ("#16181d", "#d5d8de #f0717a #94c879 #e5c07b #6cb0f3 #c98be0 #56c2ce #7b8394".split())
LIGHT = ("#fcfcfa", "#24292f #c72530 #1a7f37 #946400 #0b5fd0 #8a46c9 #11747f #767d88".split())
# tmux may report the sixteen colours by their xterm values.
XTERM = dict(zip("cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd 7f7f7f".split(), COLOURS[1:]))
# Lines as (up, down, left, right), drawn so that neighbouring cells join.
LINES = {"─": "lr", "│": "ud", "├": "udr", "┤": "udl", "╭": "dr", "╮": "dl", "╰": "ur", "╯": "ul", "└": "ur"}

# Each picture: its name, the keys that lead to it from the one before, and a text that shows it is ready.
SCENES = [
    ("tiers", [], "interrupted session"),
    ("review", ["2", "a", "a", "k", "k"], "2 approved"),
    ("write", ["w"], "After"),
    ("budget", ["Enter", "3"], "estimated"),
    ("next", ["4", "Enter", "Enter", "Enter"], "is missing"),
    ("health", ["5", "j"], "Findings"),
    ("history", ["6"], "Operation 1"),
    ("search", ["/", *"when does the courier come"], "14:15"),
]


def font(name):
    return ImageFont.truetype(str(next(Path("/usr/share/fonts").rglob(name))), 16)


def render(text, columns, rows, theme=DARK):
    """A picture of a screen that `tmux capture-pane -e` printed."""
    screen = pyte.Screen(columns, rows)
    pyte.Stream(screen).feed(text.rstrip("\n").replace("\n", "\r\n"))
    regular, bold = font("DejaVuSansMono.ttf"), font("DejaVuSansMono-Bold.ttf")
    symbols, wide = font("DejaVuSans.ttf"), font("NotoSansCJK-Regular.ttc")
    background, palette = theme[0], dict(zip(COLOURS, theme[1]))
    image = Image.new("RGB", (columns * CELL[0] + 2 * MARGIN, rows * CELL[1] + 2 * MARGIN), background)
    draw = ImageDraw.Draw(image)
    for row in range(rows):
        for column in range(columns):
            cell = screen.buffer[row][column]
            x, y = MARGIN + column * CELL[0], MARGIN + row * CELL[1]
            right, bottom, middle = x + CELL[0] - 1, y + CELL[1] - 1, (x + CELL[0] // 2, y + CELL[1] // 2)
            colour, glyph = palette.get(XTERM.get(cell.fg, cell.fg), palette["default"]), cell.data
            if cell.reverse:
                draw.rectangle((x, y, right, bottom), fill=colour)
                colour = background
            if glyph == "✅":  # The fonts have no emoji.
                glyph, colour = "✔", palette["green"]
            if glyph in LINES:
                ends = {"u": (middle[0], y), "d": (middle[0], bottom), "l": (x, middle[1]), "r": (right, middle[1])}
                for end in LINES[glyph]:
                    draw.line((middle, ends[end]), fill=colour)
            elif glyph and glyph in "▏▎▍▌▋▊▉█":
                inset = 0 if glyph == "▌" and screen.buffer[row][column - 1].data != "█" else 4
                width = CELL[0] * ("▏▎▍▌▋▊▉█".index(glyph) + 1) // 8
                draw.rectangle((x, y + inset, x + max(width - 1, 0), bottom - inset), fill=colour)
            elif glyph.strip():
                face = wide if glyph >= "\u3000" else symbols if "\u2800" <= glyph <= "\u28ff" else bold if cell.bold else regular
                draw.text((x, y + 16), glyph, font=face, fill=colour, anchor="ls")
            if cell.underscore:
                draw.line((x, bottom - 2, right, bottom - 2), fill=colour)
    return image


def take_pictures(binary, home, columns, rows, theme, scenes):
    def tmux(*arguments):
        return subprocess.run(["tmux", "-u", "-S", f"{home}/tmux", *arguments], check=True, capture_output=True, text=True).stdout

    environment = [f"HOME={home}", "TERM=xterm-256color", "TZ=UTC", "MEMTEND_NOW=2026-04-20T12:00:00Z"]
    tmux("-f", "/dev/null", "new-session", "-d", "-x", str(columns), "-y", str(rows), "env", "-i", *environment, binary, "demo")
    for name, keys, sign in scenes:
        for key in keys:
            tmux("send-keys", key)
        deadline = time.time() + 30
        while sign not in tmux("capture-pane", "-p"):
            assert time.time() < deadline, f"{name} never showed {sign!r}"
            time.sleep(0.05)
        time.sleep(1)  # Highlighting arrives a moment after the text.
        render(tmux("capture-pane", "-p", "-e"), columns, rows, theme).quantize(128).save(HERE / f"{name}.png", optimize=True)
    tmux("kill-server")


if __name__ == "__main__":
    subprocess.run(["cargo", "build", "--release"], cwd=HERE.parent, check=True)
    memtend = str(HERE.parent / "target/release/memtend")
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        take_pictures(memtend, first, 120, 32, DARK, SCENES)
        take_pictures(memtend, second, 80, 24, LIGHT, [("small-light", ["2"], "Why:")])

"""Works the real window as an operator would: by keys, and by what is written on it."""

import contextlib
import gc
import time
import tkinter as tk
from dataclasses import replace
from tkinter import ttk

from station.window import start
from station.window.app import App
from station.window.widgets import theme
from station.window.widgets.controls import Tip

CONTROLS = (ttk.Button, ttk.Radiobutton, ttk.Entry, ttk.Scale, ttk.Treeview, tk.Text)


@contextlib.contextmanager
def opened(*plans, site=None, desk=None):
    """At its smallest size, where it must still be whole."""
    driver = Driver(App())
    try:
        driver.root.geometry("{}x{}".format(*map(theme.px, theme.SMALLEST)))
        start.begin_reading(driver.app, desk) if desk else start.begin(driver.app, plans, site)
        driver.settle()
        yield driver
    finally:
        driver.app.close()
        vars(driver).clear()
        gc.collect()  # Tk must be freed by this thread, and not by one that a later test starts


class Driver:
    def __init__(self, app):
        self.app, self.root, self.context, self.session = app, app.root, app.context, app.session

    def remember(self, **changes):
        self.session.preferences.remember(replace(self.session.settings, **changes))

    def run(self, seconds):
        self.root.after(round(1000 * seconds), self.root.quit)
        self.root.mainloop()

    def until(self, condition, limit_s=180):
        deadline = time.monotonic() + limit_s
        while not condition():
            assert time.monotonic() < deadline, f"Still waiting, with this on the screen:\n{self.text()}"
            self.run(0.03)

    def settle(self):
        self.run(0.03)
        self.until(lambda: not self.session.background.pending)
        self.run(0.03)  # what came of it is drawn at the next tick
        self.root.update_idletasks()
        assert "unexpected" not in self.session.messages.now.text

    def see(self, text):
        self.until(lambda: text in self.text())

    def press(self, *keys):
        for key in keys:
            self._send(key)
            self.settle()

    def type(self, text):
        """Replaces what the focused field holds."""
        self.settle()  # Tk gives the focus only to what is already on the screen
        self.until(lambda: isinstance(self.root.focus_lastfor(), ttk.Entry), 20)
        field = self.root.focus_lastfor()
        field.delete(0, "end")
        field.insert(0, text)
        self._send("KeyRelease-End")
        self.settle()

    def fill(self, **typed):
        """Types into the form's fields, each named by the start of its title, and answers it."""
        self.until(lambda: self.context.form and self.context.form.card.winfo_viewable())
        for name, text in typed.items():
            next(
                field for title, field in self.context.form.fields.items() if title.startswith(name)
            ).focus_set()
            self.type(text)
        self.press("Return")

    def choose(self, title, within=None):
        """Tab to the button that says `title`, and press it."""
        for _ in range(80):
            focused = self.root.focus_lastfor()
            is_button = isinstance(focused, ttk.Button | ttk.Radiobutton)
            if is_button and focused.cget("text").startswith(title) and (not within or focused in within):
                return self.press("space" if self.context.form else "Return")
            self._send("Tab")
        raise AssertionError(f"Tab does not reach {title!r}:\n{self.text()}")

    def widgets(self, parent=None):
        """All that are laid out, even where there was no room to show them."""
        for child in (parent or self.root).winfo_children():
            if not isinstance(child, tk.Toplevel) and child.winfo_manager():
                yield child
                yield from self.widgets(child)

    def text(self):
        words = []
        for widget in self.widgets():
            if isinstance(widget, ttk.Label | ttk.Button | ttk.Radiobutton):
                words.append(str(widget.cget("text")))
            elif isinstance(widget, tk.Canvas):
                words += [widget.itemcget(i, "text") for i in widget.find_all() if widget.type(i) == "text"]
            elif isinstance(widget, tk.Text):
                words.append(widget.get("1.0", "end"))
            elif isinstance(widget, ttk.Treeview):
                words += [" | ".join(widget.item(row, "values")) for row in widget.get_children()]
        return "\n".join(filter(None, words))

    def faults(self):
        """Controls with no tooltip or out of Tab's reach, and words that are cut off."""
        self.settle()
        reached, widget = set(), self.root.tk_focusNext()
        while widget not in reached:
            reached.add(widget)
            widget = widget.tk_focusNext()
        faults = []
        for widget in self.widgets():
            worded = isinstance(widget, ttk.Label | ttk.Button | ttk.Radiobutton)
            name = widget.cget("text") if worded else widget
            if isinstance(widget, CONTROLS):
                if not any(isinstance(child, Tip) and child.msg for child in widget.winfo_children()):
                    faults.append(f"{name}: no tooltip")
                if widget not in reached and not (
                    isinstance(widget, ttk.Widget) and widget.instate(["disabled"])
                ):
                    faults.append(f"{name}: out of reach")
            if worded and name and not self._whole(widget):
                faults.append(f"{name}: cut off")
        return faults

    def _whole(self, widget):
        body = self.root
        right = widget.winfo_rootx() + widget.winfo_reqwidth() - body.winfo_rootx()
        bottom = widget.winfo_rooty() + widget.winfo_reqheight() - body.winfo_rooty()
        return (
            widget.winfo_viewable()
            and widget.winfo_reqwidth() <= widget.winfo_width()
            and widget.winfo_reqheight() <= widget.winfo_height()
            and right <= body.winfo_width()
            and bottom <= body.winfo_height()
        )

    def _send(self, key):
        def has_focus():
            """The window may move it meanwhile, and a new form gets it only once it is on the screen."""
            focused, form = self.root.focus_lastfor(), self.context.form
            if form and not str(focused).startswith(str(form)):
                return False
            if self.root.focus_get() is not focused:
                focused.focus_force()
            return self.root.focus_get() is focused

        self.until(has_focus, 20)
        focused = self.root.focus_lastfor()
        focused.event_generate(f"<{key}>" if "Key" in key or "-" in key else f"<Key-{key}>")

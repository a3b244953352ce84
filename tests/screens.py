"""A page as a player sees it: the buttons that it offers, found in its HTML and not in the program's state."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

# These elements have no end tag.
VOID_TAGS = ("input", "img", "meta", "link", "br")


@dataclass
class Button:
    """`kind` is "link", "form" or "camera". `fields` is what a form sends, apart from what the player must fill in."""

    kind: str
    url: str
    is_main: bool
    in_menu: bool
    fields: dict = field(default_factory=dict)
    label: str = ""
    # The id of the button's form.
    form: str | None = None


class Screen(HTMLParser):
    def __init__(self, address, html):
        super().__init__()
        self.address, self.html, self.buttons = address, html, []
        self._open, self._forms, self._labelled = [], {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        element = {"tag": tag, "hidden_fields": {}, **dict(attributes)}
        around = [*self._open, element]
        is_main = any("primary" in part.get("class", "").split() or "data-main" in part for part in around)
        in_menu = any(part.get("id") == "menu" for part in around)
        form = next((part for part in reversed(around) if part["tag"] == "form"), None)
        form = self._forms.get(element.get("form"), form)
        if tag == "form" and "id" in element:
            self._forms[element["id"]] = element
        elif tag == "input" and element.get("type") == "hidden":
            form["hidden_fields"][element["name"]] = element["value"]
        elif tag == "input" and "capture" in element:
            self.buttons.append(Button("camera", element["data-upload"], is_main, in_menu))
        elif tag == "a" and "href" in element:
            self._add(Button("link", element["href"], is_main, in_menu))
        elif tag == "button" and form and element.get("type") != "button":
            fields = form["hidden_fields"] | ({element["name"]: element["value"]} if "name" in element else {})
            self._add(Button("form", form["action"], is_main, in_menu, fields, form=form.get("id")))
        if tag not in VOID_TAGS:
            self._open.append(element)

    def _add(self, button):
        self.buttons.append(button)
        self._labelled = button

    def handle_endtag(self, tag):
        if tag in ("a", "button"):
            self._labelled = None
        if tag not in VOID_TAGS:
            self._open.pop()

    def handle_data(self, data):
        if self._labelled:
            self._labelled.label = f"{self._labelled.label} {data}".strip()

    @property
    def main(self):
        """The main button, or the several cells or answers of which the player is to tap one."""
        return [button for button in self.buttons if button.is_main]

    def offers(self, text):
        """The first button whose label or address has this text."""
        return next((button for button in self.buttons if text in button.label or text in button.url), None)

    def has(self, element_id):
        return f'id="{element_id}"' in self.html

    @property
    def scene(self):
        """What is on the screen with the menu closed, apart from a countdown that differs at each visit."""
        return re.sub(r'data-pause="\d+"', "", self.html.partition('<div id="scene"')[2])

    @property
    def words(self):
        return " ".join(re.sub(r"<[^>]*>", " ", self.scene).split())

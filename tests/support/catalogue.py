"""Finds the marked messages in the source. To start or update a language: python -m tests.support.catalogue CODE"""

import ast
import sys
from pathlib import Path

from babel.messages import Catalog, pofile
from babel.messages.extract import extract_from_file

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "core" / "locale"
# For each marking function: which of its arguments is the context, and which are the texts.
MARKERS = {"_": (None, [0]), "N_": (None, [0]), "ngettext": (None, [0, 1]), "Plural": (None, [0, 1])}
MARKERS |= {"pgettext": (0, [1]), "InContext": (0, [1])}


def source_files(pattern):
    """The page of rules in the manual is generated, and its script has some headings of its own."""
    folders = (ROOT / layer for layer in ("cli", "core", "notation"))
    script = [ROOT / "tests/support/rules_page.py"] if pattern == "*.py" else []
    return sorted(path for folder in folders for path in folder.rglob(pattern)) + script


def marked_in_python(path):
    """Babel's own extractor loses a marked text that stands inside the arguments of another."""
    source = path.read_text("utf-8")
    lines = ["", "", *source.splitlines()]
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and (marker := MARKERS.get(getattr(call.func, "id", None))):
            context, places = marker
            literals = [getattr(argument, "value", None) for argument in call.args]
            if all(isinstance(literals[place], str) for place in places):
                above = lines[call.lineno].strip()
                comments = [above.removeprefix("# ")] if above.startswith("# Translators:") else []
                yield tuple(literals[place] for place in places), None if context is None else literals[0], comments


def marked_in_template(path):
    for _line, text, comments, context in extract_from_file("jinja2.ext:babel_extract", path):
        yield (text,) if isinstance(text, str) else tuple(filter(None, text)), context, comments


def extract():
    template = Catalog()
    for pattern, marked in (("*.py", marked_in_python), ("*.html", marked_in_template)):
        for path in source_files(pattern):
            for texts, context, comments in marked(path):
                place = [(path.relative_to(ROOT).as_posix(), None)]
                text = texts if len(texts) > 1 else texts[0]
                template.add(text, locations=place, auto_comments=comments, context=context)
    return template


def read_catalogue(code):
    path = FOLDER / f"{code}.po"
    if not path.exists():
        return Catalog(locale=code, project="kifu", fuzzy=False, header_comment="")
    with path.open("rb") as file:
        return pofile.read_po(file)


def write_catalogue(code, catalogue):
    catalogue.version, catalogue.msgid_bugs_address, catalogue.last_translator = "", "none", "model-made"
    catalogue.language_team, catalogue.revision_date = "none", catalogue.creation_date
    for message in catalogue:
        message.flags -= {"python-format", "python-brace-format"}  # tests/test_translations.py checks the arguments
    with (FOLDER / f"{code}.po").open("wb") as file:
        pofile.write_po(file, catalogue, width=120, sort_by_file=True, ignore_obsolete=True, include_lineno=False)


def updated_catalogue(code):
    catalogue = read_catalogue(code)
    catalogue.update(extract(), no_fuzzy_matching=True, update_creation_date=False)
    return catalogue


if __name__ == "__main__":
    write_catalogue(sys.argv[1], updated_catalogue(sys.argv[1]))

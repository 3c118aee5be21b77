"""Makes and inspects workbooks for tests."""

import zipfile

import openpyxl


def save_workbook(path, sheets, change=None):
    """Saves sheets that are given as {name: rows}. `change` may edit the workbook first."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(path)
    return path


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def save_parts(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def edit_part(path, name, old, new):
    parts = parts_of(path)
    assert old in parts[name]
    save_parts(path, parts | {name: parts[name].replace(old, new)})


def values_of(path, sheet=-1):
    return [list(row) for row in openpyxl.load_workbook(path).worksheets[sheet].values]

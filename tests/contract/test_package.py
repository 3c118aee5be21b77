import pydoc

import kifu


def test_help_describes_every_public_name():
    text = pydoc.render_doc(kifu, renderer=pydoc.plaintext)
    assert [name for name in kifu.__all__ if f"class {name}" not in text and f"    {name}(" not in text] == []

"""Text, SVG, HTML and CSV from values. Nothing here uses the terminal."""

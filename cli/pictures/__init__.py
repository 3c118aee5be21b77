"""Positions as SVG, games as a web page, and reports with plots. Only Python draws; the page just shows its parts."""

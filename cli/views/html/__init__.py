"""Web pages. Only Python draws; a page just shows the parts."""

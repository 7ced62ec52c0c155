"""Results for people: in the terminal, as a spreadsheet and as a page."""

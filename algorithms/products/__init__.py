"""What is made with a model: maps, sheets, sections, validation and reports."""

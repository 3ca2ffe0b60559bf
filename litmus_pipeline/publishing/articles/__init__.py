"""Articles: their Markdown, the references in it, and the record as it stood on a reference's date."""

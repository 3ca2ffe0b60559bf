"""Reading the files that users write: settings, tables and texts."""

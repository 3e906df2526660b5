"""Scripts that build the data files that the package ships. See README.md here."""

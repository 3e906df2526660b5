"""Finding an index's writes, and handing them out at a safe pace."""

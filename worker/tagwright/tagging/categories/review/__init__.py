"""Getting better from what people review and correct."""

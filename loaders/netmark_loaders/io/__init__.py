"""Open, decompress and decode a source, and split its text into cells."""

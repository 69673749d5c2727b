"""One module for each command: read the inputs, compute, and write the result."""

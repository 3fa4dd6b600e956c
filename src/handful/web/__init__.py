"""The page and its HTTP interface. Each route calls the library, and does nothing else."""

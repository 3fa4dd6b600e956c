"""A pile of unlabelled photos: which to label next, and sorting the rest into folders."""

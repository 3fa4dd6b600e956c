"""A user's model: fitting it, judging it, correcting it and exporting it."""

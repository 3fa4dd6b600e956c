"""A folder whose photos are being sorted, and a model that follows it."""

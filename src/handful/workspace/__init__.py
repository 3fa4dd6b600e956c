"""A folder of class folders that is being edited, and a model that follows it."""

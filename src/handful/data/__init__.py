"""Pictures, folders, zips, label tables, splits and augmentation."""

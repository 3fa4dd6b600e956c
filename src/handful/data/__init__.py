"""Image files, class folders, splits and augmentation."""

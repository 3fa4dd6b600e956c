"""How far to trust a model: look-alike photos, folds, calibration, rejection, the assessment."""

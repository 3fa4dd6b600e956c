"""From photos to features, on ONNX Runtime."""

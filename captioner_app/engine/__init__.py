"""Runs any bundle through ONNX Runtime."""

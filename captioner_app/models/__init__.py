"""The bundle format, the model store, and the builder of the default model."""

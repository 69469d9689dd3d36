"""The simple problems: families of one level, on which the encoders are pretrained."""

"""Pretrained encoders and word vectors."""

"""Pretrained networks, which turn a text or a photo into embeddings."""

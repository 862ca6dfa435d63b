"""Pictures that a pretrained network reads."""

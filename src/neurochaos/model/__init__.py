"""Learn and answer, with trust. Nothing here imports scikit-learn."""

"""Series and spectra."""

"""Turn stimuli, and the neurons' responses to them, into class scores."""

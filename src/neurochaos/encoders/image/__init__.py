"""Pictures of one object, framed alike."""

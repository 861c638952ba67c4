"""The promise, checked before every write from the file, the edit and the result alone.

Nothing here knows how the result was made: a fault in the aligner or the model must not be able to vouch for itself.
"""

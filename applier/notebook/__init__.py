"""Jupyter notebooks: an edit of their code goes into their cells."""

"""Merge cases made of real commits, restated as a careful writer would write them."""

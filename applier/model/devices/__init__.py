"""What each kind of processor needs to run the model fast."""

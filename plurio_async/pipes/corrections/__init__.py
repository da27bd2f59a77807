"""An editor's corrections, which replace raw values before the pipes read them."""

"""Run the rules over a source and apply their edits."""

"""Known programs on a GPU or an emulator, for `hipport doctor --test`."""

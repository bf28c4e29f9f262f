"""A port for both vendors. The rules decide as for any port; this serves their edits by headers, or guards them."""

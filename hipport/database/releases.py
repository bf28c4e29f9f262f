"""The major releases of ROCm that hipport is tested on."""

RELEASES = {6: (6, 4), 7: (7, 2)}
"""Each with the version whose headers the mappings are proved against."""

DEFAULT_RELEASE = 6
OLDEST_ROCM = min(RELEASES.values())

"""Colours, the same in every figure and on the report's page.

Both palettes stay distinct under the common colour-vision deficiencies. Neither repeats: a colour
means one cluster or one group, and the rest are grey.
"""

# Okabe and Ito's colours that show as thin lines on white, and four more.
CLUSTERS = (
    *("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7"),
    *("#56b4e9", "#4b2991", "#8c3b12", "#88cc66", "#9b7bf0"),
)
# Paul Tol's muted colours, and three more.
GROUPS = (
    *("#332288", "#88ccee", "#cc6677", "#ddcc77", "#117733", "#aa4499"),
    *("#44aa99", "#882255", "#999933", "#1b1b1b", "#eebb33", "#6677ee"),
)

INK = "#1f2328"
MUTED = "#656d76"
BRANCH = "#868e97"  # above the cut
MINOR = "#3d444d"  # clusters without a colour of their own
OTHER = "#c3c8ce"
GRID = "#e9ecef"


def cluster_colour(cluster: int, beyond: str = MINOR) -> str:
    """The colour of a cluster, counted from 1. 0 stands for what lies above the cut."""
    if cluster == 0:
        return BRANCH
    return CLUSTERS[cluster - 1] if cluster <= len(CLUSTERS) else beyond

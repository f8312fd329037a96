"""Names that stay with clusters from one run to the next, and what has changed between them."""

from collections import Counter, defaultdict

import numpy as np

from dendroseq.cuts.clustering import Change, History
from dendroseq.reading.dataset import Records
from dendroseq.reading.previous import Earlier


def follow(records: Records, clusters: np.ndarray, earlier: Earlier) -> tuple[np.ndarray, History]:
    """`clusters` has each record's number, or 0. Gives each cluster's name, cluster 1 first."""
    before = list(map(earlier.name_of, records.ids, records.headers(), strict=True))
    shared = Counter(pair for pair in zip(before, clusters.tolist(), strict=True) if all(pair))
    sources, pieces = defaultdict(list), defaultdict(list)
    # The most records first; among equals, the older name and the larger cluster.
    for name, cluster in sorted(shared, key=lambda pair: (-shared[pair], pair)):
        sources[cluster].append(name)
        pieces[name].append(cluster)

    sizes, highest = np.bincount(clusters).tolist(), earlier.highest
    sizes_before, changes = earlier.sizes, []
    for cluster in range(1, len(sizes)):
        came_from = sources[cluster]
        name = next((name for name in came_from if pieces[name][0] == cluster), 0)
        if not name:
            name = highest = highest + 1
        count = sum(sizes_before[source] for source in came_from)
        if len(came_from) != 1:
            change = "merged" if came_from else "new"
        elif len(pieces[came_from[0]]) > 1:
            change = "split"
        elif sizes[cluster] < count:
            change = "shrank"
        else:
            change = "same" if shared[name, cluster] == sizes[cluster] else "grew"
        changes.append(Change(name, change, sorted(came_from), count, sizes[cluster]))
    names = np.array([change.name for change in changes])
    gone = sorted(sizes_before.keys() - pieces.keys())
    changes += [Change(name, "gone", [name], sizes_before[name], 0) for name in gone]
    return names, History(changes, highest)

"""Joining small sets of rows, so that no figure of a review tells of an individual."""

from dataclasses import replace

import numpy as np

from ...data.arrays import Indices, Integers
from ..audit_result import Audit, Proxy

FEWEST = 5
"""The fewest rows that a figure may be about."""


def pooled_runs(counts: Integers) -> Indices:
    """For each line, its pool. A pool is a run of neighbours with `FEWEST` rows or more."""
    pools = np.zeros(len(counts), np.intp)
    pool = 0
    held = 0
    left = int(counts.sum())
    for line, count in enumerate(counts.tolist()):
        if held >= FEWEST and left >= FEWEST:
            pool += 1
            held = 0
        pools[line] = pool
        held += count
        left -= count
    return pools


def pooled_rare(counts: Integers) -> list[Indices]:
    """Each set alone, and last the rare ones together. If those are still few, one more joins."""
    is_rare = (counts > 0) & (counts < FEWEST)
    common = np.flatnonzero(counts >= FEWEST)
    if 0 < counts[is_rare].sum() < FEWEST and len(common):
        is_rare[common[counts[common].argmin()]] = True
    pools = [np.array([position]) for position in common if not is_rare[position]]
    return [*pools, np.flatnonzero(is_rare)] if is_rare.any() else pools


def pooled_audit(audit: Audit) -> Audit:
    """The audit with its rare groups joined and unnamed, and with nothing on single rows."""
    pools = pooled_rare(audit.rows)
    if len(pools) < 2:
        raise ValueError(
            f"an audit in a review needs two groups of at least {FEWEST} rows, and {audit.by!r} "
            "does not make them. Merge its values, or pass more rows."
        )
    names = []
    for pool in pools:
        named = [audit.groups[group] for group in pool if audit.rows[group] >= FEWEST]
        if not named:
            names.append(f"a rare value of {audit.by}")
        else:
            names.append(named[0] if len(pool) == 1 else f"{named[0]} or a rare value")

    def pooled(proxy: Proxy) -> Proxy:
        if proxy.points is None:
            return proxy
        means = [np.average(proxy.points[pool], weights=audit.rows[pool]) for pool in pools]
        return replace(proxy, points=np.array(means))

    return replace(
        audit,
        groups=names,
        counts=np.array([audit.counts[pool].sum(axis=0) for pool in pools]),
        proxies=audit.proxies and list(map(pooled, audit.proxies)),
        # Sorted, they keep their number and lose their rows.
        flips=None if audit.flips is None else np.sort(audit.flips),
        # The message of a refusal may quote a cell.
        refusal="",
        fewest_labelled=FEWEST,
    )

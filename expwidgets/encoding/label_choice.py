"""Which feature a column of labels becomes: its categories, and the pool of rare ones."""

import warnings
from collections import Counter
from dataclasses import replace

import numpy as np

from ..data.arrays import Mask
from ..data.categorical import Categorical, digest
from ..data.cells import folded, match_key
from ..data.wording import listing
from .choices import Choice, dropped
from .column_profile import Profile
from .text_columns import refuse_disguises, respelled

MAX_CATEGORIES = 64
# A category is rare below this share of the rows, unless it has this many.
RARE_SHARE, NEVER_RARE = 0.01, 50
# Nor is it rare with this many, if that is half of what the column's average label has.
FEWEST_REPEATS = 5
# A column is open if labels that were seen once fill this share of its rows.
OPEN_SHARE = 0.01


def choose_for_labels(profile: Profile, droppable: bool, pools_new_labels: bool) -> Choice:
    notes = []
    if not profile.declared:
        refuse_disguises(profile)
        spellings = len(profile.values)
        profile = respelled(profile)
        if spellings > len(profile.values):
            notes.append(
                f"merged {spellings - len(profile.values):,} other spelling(s) of its labels"
            )
    labels = profile.values
    is_common = _common(profile)
    kept = tuple(labels[is_common])
    rare = labels[~is_common].tolist()
    if droppable and not profile.gaps:
        if len(labels) == 1:
            return dropped(profile.name, "is constant")
        if not kept and not profile.declared:
            return dropped(
                profile.name,
                f"looks like an id or free text: none of its {len(labels):,} labels is common",
            )
    feature = Categorical(profile.name, kept, other=bool(rare), missing=profile.gaps > 0)
    if rare:
        is_open = pools_new_labels or not kept or _keeps_meeting_labels(profile)
        feature = _with_pool(feature, rare, is_open)
        notes.append(f"pooled {len(rare):,} of its {len(labels):,} categories as rare")
    _warn_of_twins(feature, rare)
    fallback = feature.value_of(labels[profile.counts.argmax()])
    return Choice(feature, ", and ".join(notes), fallback)


def _common(profile: Profile) -> Mask:
    counts = profile.counts
    total = counts.sum() + profile.gaps
    usual = max(FEWEST_REPEATS, counts.mean() / 2)
    is_common = (counts >= min(RARE_SHARE * total, NEVER_RARE, usual)) & ~profile.private
    if total >= 10:
        # A label of one row teaches nothing.
        is_common &= counts > 1
    ranked = np.argsort(-counts, kind="stable")
    surplus = ranked[is_common[ranked]][MAX_CATEGORIES:]
    if len(surplus):
        is_common[surplus] = False
        warnings.warn(
            f"column {profile.name!r} has more than {MAX_CATEGORIES} common labels, the limit. "
            f"The other {len(surplus):,}, in {counts[surplus].sum() / total:.0%} of the rows, are "
            "pooled as (other). To use them, merge labels or split the column.",
            stacklevel=6,
        )
    return is_common


def _keeps_meeting_labels(profile: Profile) -> bool:
    """The share of labels seen once estimates the chance that the next row has a new one."""
    seen_once = np.count_nonzero(profile.rows == 1)
    return bool(seen_once > 1 and seen_once >= OPEN_SHARE * (profile.total_rows - profile.gaps))


def _with_pool(feature: Categorical, rare: list[str], is_open: bool) -> Categorical:
    """The feature with the digests that it needs to recognise these labels."""
    keys = {match_key(label) for label in rare} if feature.categories else set()
    if is_open:
        keys &= {match_key(label) for label in feature.categories}
    if not keys:
        return feature
    # The salt comes from the labels, so that the same rows give the same model.
    salt = digest("", "\n".join([str(feature.name), *feature.categories, *sorted(keys)]))
    digests = tuple(sorted(digest(salt, key) for key in keys))
    return replace(feature, is_open=is_open, pooled=digests, salt=salt)


def _warn_of_twins(feature: Categorical, rare: list[str]) -> None:
    words = {folded(label) for label in feature.categories}
    if not words:
        return
    alike = [label for label in (*feature.categories, *rare) if folded(label) in words]
    spellings = Counter(map(folded, alike))
    twins = sorted(label for label in alike if spellings[folded(label)] > 1)
    if twins:
        warnings.warn(
            f"column {feature.name!r} has labels that differ only in letter case "
            f"({listing(twins)}). They stay apart. If they are the same, spell them alike.",
            stacklevel=6,
        )

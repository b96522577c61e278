"""SQL that gives each label its digest, so that a query knows pooled labels without listing them.

DuckDB and PostgreSQL each have a function for SHA-256, under different names, and SQLite has none.
The query that runs on all three works it out from the standard, FIPS 180-4.
"""

import textwrap
from collections.abc import Sequence

from .sql_text import literal, step

BUILT_IN_SHA256 = {
    "duckdb": "sha256(salt || key)",
    "postgresql": "encode(sha256(convert_to(salt || key, 'UTF8')), 'hex')",
}

_PRINTABLE = "".join(map(chr, range(32, 127)))
_WORD = 2**32 - 1
_PRIMES = [n for n in range(2, 312) if all(n % divisor for divisor in range(2, n))]
_INITIAL_STATE = [int(prime ** (1 / 2) % 1 * 2**32) for prime in _PRIMES[:8]]
_ROUND_CONSTANTS = [int(prime ** (1 / 3) % 1 * 2**32) for prime in _PRIMES]


def digest_steps(salted_cells: Sequence[tuple[str, str]], dialect: str | None) -> list[str]:
    """The tables up to `ew_digests`, for columns that are each given with their salt."""
    selects = (
        f"SELECT DISTINCT {literal(salt)} AS salt, key FROM ew_keys\n"
        f"    WHERE cell IN (SELECT CAST({cell} AS TEXT) FROM ew_rows AS r)"
        for salt, cell in salted_cells
    )
    comment = "Rare labels are known only by their salted SHA-256, so the query names none."
    salted = step("ew_salted AS MATERIALIZED", "  " + "\n  UNION ".join(selects), comment)
    if dialect is None:
        return [salted, *_sha256_steps()]
    query = (
        f"  SELECT salt, key, substr({BUILT_IN_SHA256[dialect]}, 1, 16) AS digest FROM ew_salted"
    )
    return [salted, step("ew_digests AS MATERIALIZED", query)]


def _rotated(word: str, bits: int) -> str:
    return f"(({word} >> {bits}) | ({word} << {32 - bits}))"


def _majority(x: str, y: str, z: str) -> str:
    return f"(({x} & {y}) | ({z} & ({x} | {y})))"


def _xor(x: str, y: str, z: str) -> str:
    """The databases share no operator for it."""
    return f"{x} + {y} + {z} - 2 * {_majority(x, y, z)}"


def _wrapped(sql: str) -> str:
    return textwrap.fill(sql, 100, initial_indent="  ", subsequent_indent="    ")


def _rounds() -> str:
    """The 64 rounds. `w15` is the round's word of the schedule, and `w0` to `w14` came before."""
    sum_a = _xor(*(_rotated("a", bits) for bits in (2, 13, 22)))
    sum_e = _xor(*(_rotated("e", bits) for bits in (6, 11, 25)))
    sigma_0 = _xor(_rotated("w1", 7), _rotated("w1", 18), "(w1 >> 3)")
    sigma_1 = _xor(_rotated("w14", 17), _rotated("w14", 19), "(w14 >> 10)")
    mixed = f"h + {sum_e} + ((e & f) | (({_WORD} - e) & g)) + k + w15"
    state = [f"CAST({word} AS BIGINT)" for word in _INITIAL_STATE]
    first = ["salt", "key", "0", *state, *["word * 0"] * 15, "word"]
    later = [
        "s.salt, s.key, s.i + 1",
        f"({mixed} + {sum_a} + {_majority('a', 'b', 'c')}) & {_WORD}, a, b, c",
        f"({mixed} + d) & {_WORD}, e, f, g",
        *(f"w{i}" for i in range(1, 16)),
        f"coalesce(word, (w0 + {sigma_0} + w9 + {sigma_1}) & {_WORD})",
    ]
    return "\n".join(
        [
            _wrapped(f"SELECT {', '.join(first)} FROM ew_block WHERE i = 0"),
            "  UNION ALL",
            _wrapped(f"SELECT {', '.join(later)}"),
            "  FROM ew_rounds AS s JOIN ew_constants AS n ON n.i = s.i",
            "  LEFT JOIN ew_block AS m ON m.salt = s.salt AND m.key = s.key AND m.i = s.i + 1",
        ]
    )


def _sha256_steps() -> list[str]:
    """SHA-256 of the keys that fit one block with their salt, and are printable ASCII."""
    constants = _wrapped(
        "VALUES " + ", ".join(f"({i},{k})" for i, k in enumerate(_ROUND_CONSTANTS))
    )
    block = f"""
  SELECT salt, key, n.i >> 2 AS i, CAST(sum(CAST(CASE
      WHEN n.i < size
        THEN 127 - length(ltrim(ascii, replace(ascii, substr(salt || key, n.i + 1, 1), '')))
      WHEN n.i = size THEN 128 WHEN n.i = 62 THEN size >> 5 WHEN n.i = 63 THEN size * 8 % 256
      ELSE 0 END AS BIGINT) << (24 - n.i % 4 * 8)) AS BIGINT) AS word
  FROM (
    SELECT *, length(salt || key) AS size,
      CAST({literal(_PRINTABLE)} AS TEXT) AS ascii
    FROM ew_salted
  ) AS sized CROSS JOIN ew_constants AS n
  WHERE size < 56 AND ltrim(key, ascii) = ''
  GROUP BY salt, key, n.i >> 2"""
    digits = " || ".join(
        f"substr('0123456789abcdef', CAST(({word} >> {shift}) & 15 AS INTEGER) + 1, 1)"
        for word in "ab"
        for shift in range(28, -1, -4)
    )
    digests = f"""
{_wrapped(f"SELECT salt, key, {digits} AS digest")}
  FROM (
    SELECT salt, key, a + {_INITIAL_STATE[0]} AS a, b + {_INITIAL_STATE[1]} AS b
    FROM ew_rounds WHERE i = 64
  ) AS finished"""
    schedule = ", ".join(f"w{i}" for i in range(16))
    comment = "From here to ew_digests is SHA-256. With dialect=, it is one call of the database's."
    return [
        step("ew_constants (i, k) AS", constants, comment),
        step("ew_block AS MATERIALIZED", block),
        step(f"ew_rounds (salt, key, i, a, b, c, d, e, f, g, h,\n  {schedule}) AS", _rounds()),
        step("ew_digests AS MATERIALIZED", digests),
    ]

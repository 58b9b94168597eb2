"""The build cache: which stored results still hold. docs/reruns.md describes it for users.

``freeze`` starts a run with a ``snapshot`` of the config and the ``fingerprints`` of the code, from
which each job gets its key. A finished job writes one of the ``receipts``: its key, its outputs'
checksums, and the files and ``packages`` that ``tracing`` saw it use. The ``checks`` compare one
receipt with the present. With them, ``staleness`` decides which jobs run, and ``reuse`` finds cache
hits, for which jobs of one key wait on ``locks``.
"""

"""Which stored results still hold: fingerprints, receipts and freshness."""

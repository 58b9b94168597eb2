"""Finding and ranking candidate labels for PhraseDiscovery."""

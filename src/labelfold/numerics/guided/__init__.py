"""The search of GuidedDiscovery."""

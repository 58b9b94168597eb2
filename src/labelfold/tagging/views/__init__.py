"""What a person sees of a tagging job."""

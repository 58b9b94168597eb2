from .encoder import FeatureEncoder as FeatureEncoder

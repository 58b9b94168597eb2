from .embedder import SentenceEmbedder as SentenceEmbedder
from .encoder import FeatureEncoder as FeatureEncoder
from .terms import TermVectorizer as TermVectorizer

from .embedder import SentenceEmbedder as SentenceEmbedder
from .encoder import FeatureEncoder as FeatureEncoder
from .terms import TermVectorizer as TermVectorizer
from .text_rows import Texts as Texts

from .entries import CATALOG as CATALOG
